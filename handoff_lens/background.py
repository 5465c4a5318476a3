"""Work that can be given up on."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

ResultT = TypeVar("ResultT")


class Job(Future[ResultT]):
    """Runs a function on a thread that exit does not wait for, as it would for a pool's."""

    def __init__(self, work: Callable[[], ResultT]) -> None:
        super().__init__()
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def interrupt(self) -> None:
        """End an endless loop, which would keep a core busy. A blocked call cannot be ended."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))

    def _run(self, work: Callable[[], ResultT]) -> None:
        try:
            self.set_result(work())
        except BaseException as error:
            self.set_exception(error)
