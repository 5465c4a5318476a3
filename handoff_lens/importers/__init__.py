"""Files in, scenarios out."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError, unknown
from ..scenario import Scenario
from .fixtures import fixture_paths
from .native import validate
from .text import decode
from .yaml_text import read_yaml


def load_scenario(source: str | PathLike[str]) -> Scenario:
    """Load a file, or a fixture by its name. Raises InputError with the cause."""
    path = _find(source)
    try:
        return read_scenario(read_file(path))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def read_scenario(data: bytes | str) -> Scenario:
    text = decode(data)
    if not text.strip():
        raise InputError("the file is empty.")
    return validate(_parse(text), text)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.") from None


def _find(source: str | PathLike[str]) -> Path:
    path, fixtures = Path(source), fixture_paths()
    if str(source) in fixtures and not path.is_file():
        return fixtures[str(source)]
    if not path.exists():
        raise InputError(f"{source}: no such file, and {unknown('fixture', path.stem, fixtures)}")
    return path


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return read_yaml(text)
