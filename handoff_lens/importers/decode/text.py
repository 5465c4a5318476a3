"""Bytes to text, however the file was saved. chardet tells the encoding and the file's type."""

import chardet

from ...core.errors import InputError

# Among all the code pages, a guess from a few accents is often wrong.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_EXPORT = "Unpack it if it is an archive, or export the conversation as JSON or JSON Lines."


def decode(data: bytes) -> str:
    """Text with plain line ends and no byte-order mark."""
    encoding = encoding_of(data)
    if b"\0" in data and not is_wide(encoding):
        raise InputError(f"this is not a text file. {_EXPORT}")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte {error.start} is not valid {encoding.upper()}. Save the file again as UTF-8."
        ) from None
    # Any bytes pass for Windows-1252, and one damaged byte of UTF-8 would garble all the rest.
    if encoding == "cp1252" and not data.decode("utf-8", "ignore").isascii():
        raise InputError("some bytes are UTF-8 and some are not. Save the file again as UTF-8.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """The name of a codec. Raises InputError for a known type of file that is not text."""
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    file_type = found["mime_type"]
    if found["encoding"] is None and file_type != "application/octet-stream":
        raise InputError(f"this is a file of type {file_type}, which is not supported. {_EXPORT}")
    # Text with a terminal's colour codes, or with the zeros that a crash leaves, gets no name.
    return found["encoding"] or "utf-8"


def is_wide(encoding: str) -> bool:
    """Whether even a plain letter takes several bytes, some of which are zero."""
    return encoding.startswith(("utf-16", "utf-32"))
