"""Checks and writes the files that commands make, so that no command destroys a user's data.

An option that names an output has `Output` as its type. `check_outputs` then sees it before the
command starts, and the command writes it with `write_outputs`.
"""

import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal
from uuid import uuid4

from ..core.errors import InputError
from ..importers import find_file, read_conversations
from ..locations import files_in
from ..policy import Policy, PolicyError
from ..sets.export import MARK, exported_files

OutputKind = Literal["report", "policy", "export"]

_CALL_LOG_START = re.compile(rb'\W*\{.*"request"', re.DOTALL)
_START_BYTES = 4096


@dataclass(frozen=True)
class Output:
    """A path on the command line that the command will write. An export is a folder."""

    name: str
    kind: OutputKind = "report"

    @property
    def path(self) -> Path:
        return Path(self.name)

    def files(self) -> list[Path]:
        if self.kind == "export":
            return [self.path / name for name in exported_files(Policy())]
        return [self.path]


def check_outputs(options: Namespace) -> None:
    """Raise InputError if an output cannot be written, or would replace what must stay."""
    taken: set[object] = set()
    for output in (value for value in vars(options).values() if isinstance(value, Output)):
        with _writing(output.path):
            files = [path for path in output.files() if not _is_device(path)]
            for path in files:
                _check_writable(path, may_add_folders=output.kind == "export")
                identity = _identity(path) or os.path.realpath(path)
                if identity in taken:
                    raise InputError(f"{path}: two outputs name this file.")
                taken.add(identity)
            if existing := [path for path in files if path.exists()]:
                _check_replaceable(output, existing, options)


def write_outputs(texts: Mapping[Path, str]) -> None:
    """Write every file or none: each goes beside its place, and is renamed once all are there."""
    with ExitStack() as leftovers:
        renames = []
        for path, text in texts.items():
            data = text.encode("utf-8", "replace")
            with _writing(path):
                if _is_device(path):
                    path.write_bytes(data)
                else:
                    target = Path(os.path.realpath(path))
                    renames.append((_write_beside(target, data, leftovers), target))
        for part, target in renames:
            with _writing(target):
                part.replace(target)


def _check_writable(path: Path, *, may_add_folders: bool) -> None:
    target = Path(os.path.realpath(path))
    if target.exists():
        # This fails on a folder and on a read-only file, and changes nothing.
        target.open("ab").close()
    folder = target.parent
    while may_add_folders and not folder.exists():
        folder = folder.parent
    TemporaryFile(dir=folder).close()


def _check_replaceable(output: Output, existing: list[Path], options: Namespace) -> None:
    inputs = _input_identities(options)
    for path in existing:
        if _identity(path) in inputs:
            raise InputError(
                f"{path}: the {output.kind} would overwrite its own input. "
                "Name a file that the command does not read."
            )
    first = existing[0]
    if output.kind == "export":
        init = output.path / "__init__.py"
        if not (init.is_file() and MARK in init.read_text("utf-8", "replace")):
            raise InputError(f"{first} is there already, and is no export. Name a new folder.")
    elif first.stat().st_size == 0:
        return
    elif _holds_conversations(first):
        raise InputError(f"{first} is a call log or holds conversations. Name another file.")
    elif output.kind == "report" and _holds_policy(first):
        raise InputError(f"{first} holds a policy. Name another file.")
    if output.kind != "report" and not options.force:
        raise InputError(f"{output.name} exists. Pass --force to replace it.")


def _input_identities(options: Namespace) -> set[object]:
    """Every file that the command reads: conversations, the policy, and the user's filters."""
    given = vars(options)
    names = [*options.files, given.get("file"), given.get("policy"), given.get("against")]
    for spec in [*options.app_custom, *given.get("custom", [])]:
        # A filter's source is a file, or a module that may be in the current folder.
        for part in spec.split(":")[:-1]:
            names += [part, f"{part.replace('.', '/')}.py"]
    identities: set[object] = set()
    for name in filter(None, names):
        # An input that is missing gets its own message when the command reads it.
        with suppress(InputError, OSError):
            sources = [sys.stdin.fileno()] if name == "-" else files_in(find_file(name))
            identities.update(map(_identity, sources))
    return identities


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same for every name of one file, be it a symbolic link or a hard link."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino


def _holds_conversations(path: Path) -> bool:
    # The first bytes also tell a log that is too large or too damaged to be read.
    with path.open("rb") as file:
        if _CALL_LOG_START.match(file.read(_START_BYTES)):
            return True
    with suppress(InputError):
        for entry in read_conversations(path):
            with suppress(InputError):
                entry.load()
                return True
    return False


def _holds_policy(path: Path) -> bool:
    try:
        return bool(Policy.load(path).agents)
    except PolicyError:
        return False


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which is written directly since it holds nothing to lose."""
    return path.exists() and not (path.is_file() or path.is_dir())


def _write_beside(target: Path, data: bytes, leftovers: ExitStack) -> Path:
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir()
            leftovers.callback(_remove_if_empty, folder)
    part = target.with_name(f".{uuid4().hex}.part")
    part.touch()
    leftovers.callback(part.unlink, missing_ok=True)
    if target.exists():
        shutil.copymode(target, part)
    part.write_bytes(data)
    return part


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
