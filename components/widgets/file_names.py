"""Names for the files that a visitor downloads."""

import re
import unicodedata

# File systems allow 255 bytes, and one character can take four.
_LONGEST = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def file_name(title: str, ending: str) -> str:
    """A name that any system accepts: "Cracked blender" and "yaml" give cracked-blender.yaml."""
    # Letters, numbers and marks, since many scripts write their vowels as marks.
    plain = "".join(
        character if unicodedata.category(character)[0] in "LNM" else " "
        for character in unicodedata.normalize("NFKC", title).lower()
    )
    stem = "-".join(plain.split())[:_LONGEST].rstrip("-") or "conversation"
    if _WINDOWS_DEVICE.fullmatch(stem):
        stem += "-conversation"
    return f"{stem}.{ending}"
