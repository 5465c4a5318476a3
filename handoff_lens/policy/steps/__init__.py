"""One step for each rule. A new rule takes a file here, and its key and place in `rules.py`."""
