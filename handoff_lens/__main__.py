"""`python -m handoff_lens`."""

from .cli import main

raise SystemExit(main())
