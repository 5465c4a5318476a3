"""Loads what the first page needs while the server would otherwise wait for the browser."""

import gc
import sys
import time
from threading import Thread

# Loading the frameworks makes millions of objects that never die, and by default the collector
# would go over them again and again.
_COLLECT_AFTER = 50_000
# Loading holds the interpreter, so the server gets this long to send the page first.
_SERVING_SECONDS = 0.2
_GIVE_UP_SECONDS = 30


def warm_up() -> None:
    gc.set_threshold(_COLLECT_AFTER)
    Thread(target=_load, name="warm-up", daemon=True).start()


def _load() -> None:
    if not _server_is_up():
        return
    time.sleep(_SERVING_SECONDS)
    from ..analysis.prices import price_of
    from ..run import DEFAULT_MODEL
    from ..text.tokenizer import count_text

    price_of(DEFAULT_MODEL)
    count_text("", DEFAULT_MODEL)


def _server_is_up() -> bool:
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while time.monotonic() < deadline:
        runtime = sys.modules.get("streamlit.runtime")
        if getattr(runtime, "exists", lambda: False)():
            return True
        time.sleep(0.02)
    return False
