"""A file's bytes as they come, unpacked if it is gzipped."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ...core import limits
from ...core.errors import InputError
from .values import SPLIT_IT, sendable, size_of

Source = bytes | str | Path | BinaryIO
Progress = Callable[[float], None]

_CHUNK = 1 << 18
_GZIP = b"\x1f\x8b"


class Stream(io.RawIOBase):
    """Bytes that can be looked at before they are read, even if they come from a pipe."""

    def __init__(self, read: Callable[[int], bytes], count: Callable[[int], None]) -> None:
        self._read, self._count = read, count
        self._ahead = bytearray()
        self._total = 0
        self.broken = False
        """Whether the bytes ended early, because the gzip around them is cut off or damaged."""

    def start(self, size: int) -> bytes:
        """The first bytes, which are still there to be read."""
        while len(self._ahead) < size and (chunk := self._next()):
            self._ahead += chunk
        return bytes(memoryview(self._ahead)[:size])

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.start(len(buffer))
        del self._ahead[: len(chunk)]
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def _next(self) -> bytes:
        try:
            chunk = b"" if self.broken else self._read(_CHUNK)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.broken = True
            return b""
        except OSError as error:
            raise unreadable(error) from None
        self._total += len(chunk)
        self._count(self._total)
        return chunk


@contextmanager
def opened(source: Source, progress: Progress | None = None) -> Iterator[Stream]:
    """`progress` gets the share of the file that has been read, where its size is known."""
    with ExitStack() as stack:
        file, size = _open(source, stack)
        check_size(size)
        told = -1

        def count(total: int) -> None:
            nonlocal told
            check_size(total)
            percent = min(100 * total // size, 100) if size else 0
            if progress and percent > told:
                told = percent
                progress(percent / 100)

        stream = Stream(file.read, count)
        if stream.start(len(_GZIP)) == _GZIP:
            # Unlike `read`, `read1` gives all that comes before a cut.
            stream = Stream(stack.enter_context(gzip.open(stream)).read1, check_size)
        yield stream


def check_size(size: int) -> None:
    if size > limits.LOG_BYTES:
        raise InputError(
            f"the file is over the limit of {size_of(limits.LOG_BYTES)}, unpacked. {SPLIT_IT}"
        )


def unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read: {error.strerror}.")


def _open(source: Source, stack: ExitStack) -> tuple[BinaryIO, int]:
    """The file and its size, which is 0 if it is not known."""
    data = sendable(source).encode() if isinstance(source, str) else source
    if isinstance(data, bytes | bytearray):
        return io.BytesIO(data), len(data)
    if not isinstance(data, Path):
        return data, 0
    try:
        file = stack.enter_context(data.open("rb"))
    except OSError as error:
        raise unreadable(error) from None
    return file, os.fstat(file.fileno()).st_size
