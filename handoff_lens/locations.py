"""Where the app and the fixtures are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def app_folder() -> Path:
    """Where `app.py` and `fixtures/` are: inside an installed wheel, or at a checkout's root."""
    installed = _PACKAGE / "web-app"
    return installed if installed.is_dir() else _PACKAGE.parent


def fixture_paths() -> dict[str, Path]:
    """Each fixture's file, by name."""
    return {path.stem: path for path in sorted((app_folder() / "fixtures").glob("*.yaml"))}
