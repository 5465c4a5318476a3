"""Bytes to text, however the file was saved."""

import codecs

from ...core.errors import InputError

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def decode(data: bytes) -> str:
    """Text with plain line ends and no byte-order mark."""
    text = _decode_bytes(data)
    if "\0" in text:
        raise _not_text()
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode_bytes(data: bytes) -> str:
    encoding = guess_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        # Windows editors save in their own code page. With any real UTF-8 in the file, though,
        # the bad byte is damage, and reading it all as cp1252 would garble the rest.
        if encoding == "utf-8" and data.decode("utf-8", "ignore").isascii():
            return data.decode("cp1252", "replace")
        if encoding == "utf-8" and b"\0" in data:
            raise _not_text() from None
        raise InputError(
            f"byte {error.start} is not valid {encoding.upper()}. Save the file again as UTF-8."
        ) from None


def _not_text() -> InputError:
    return InputError("this is not a text file. Export the conversation as JSON or JSON Lines.")


def guess_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # A crash can leave a run of zeros in a file, and that is no sign of UTF-16.
    zeros = (data[:1] == b"\0", data[1:2] == b"\0")
    return {(True, False): "utf-16-be", (False, True): "utf-16-le"}.get(zeros, "utf-8")
