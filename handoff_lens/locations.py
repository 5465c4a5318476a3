"""Where the app, the fixtures, a user's data and a folder's files are."""

import os
from pathlib import Path

from platformdirs.unix import Unix

from .core import limits
from .core.errors import InputError

FOLDER_VARIABLE = "HANDOFF_LENS_DATA"
_PACKAGE = Path(__file__).parent
# SQLite keeps these beside a database, and reads them with it.
_SIDE_FILES = ("-wal", "-shm", "-journal")


def app_folder() -> Path:
    """Where `app.py` and `fixtures/` are: inside an installed wheel, or at a checkout's root."""
    installed = _PACKAGE / "web-app"
    return installed if installed.is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    """Where a user's work and answers are kept. Not among the caches, which people delete."""
    # The same place on every system, since work has been saved there.
    return Path(os.environ.get(FOLDER_VARIABLE) or Unix("handoff-lens").user_data_path)


def fixture_paths() -> dict[str, Path]:
    """Each fixture's file, by name."""
    return {path.stem: path for path in sorted((app_folder() / "fixtures").glob("*.yaml"))}


def files_in(path: Path) -> list[Path]:
    """A file itself, or the files at any depth of a folder that are not hidden."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    found: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        beside = {name + ending for name in names for ending in _SIDE_FILES}
        own = sorted(set(names) - beside)
        visible = (Path(folder, name) for name in own if not name.startswith("."))
        found += filter(Path.is_file, visible)
        if len(found) > limits.FOLDER_FILES:
            break
    return found[: limits.FOLDER_FILES + 1]


def folder_files(folder: Path) -> list[Path]:
    """The files of a folder that the user named. Raises InputError for none, or too many."""
    files = files_in(folder)
    if len(files) > limits.FOLDER_FILES:
        raise InputError(
            f"{folder}: the folder is over the limit of {limits.FOLDER_FILES:,} files. "
            "Name its subfolders one at a time."
        )
    if not files:
        raise InputError(f"{folder}: the folder has no files.")
    return files
