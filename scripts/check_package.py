"""Installs the project as a user would, outside the checkout, and checks what they get."""

import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from .browser import ROOT, chromium, serve, settle

_APP_FILES = ("app.py", "components", "pages", "fixtures", ".streamlit/config.toml")
_MUST_NOT_LOAD = {
    "history_tool": {"streamlit", "langgraph", "langchain_core"},
    "create_query_handoff_tool": {"streamlit", "agents"},
    "record": {"streamlit", "langgraph", "agents"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT)
        wheel = next(folder.glob("*.whl"))
        _check_files(wheel)
        venv.create(folder / "venv", with_pip=True)
        programs = folder / "venv" / "bin"
        _run(programs / "pip", "install", "-q", "-c", ROOT / "requirements.txt", wheel)
        _check_recipes(programs, folder)
        _check_app(programs, folder)
        print("The wheel installs and runs.")
        _run(programs / "pip", "uninstall", "-q", "-y", "handoff-lens")
        _run(programs / "pip", "install", "-q", f"git+{ROOT.resolve().as_uri()}")
        _check_app(programs, folder)
        print("The git URL installs and runs.")


def _check_files(wheel: Path) -> None:
    """Hatch copies the app's folders whole, so a stray file in one would ship."""
    tracked = _run("git", "ls-files", "handoff_lens", *_APP_FILES, cwd=ROOT).splitlines()
    wanted = {n if n.startswith("handoff_lens/") else f"handoff_lens/web-app/{n}" for n in tracked}
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    if shipped != wanted:
        raise SystemExit(f"The wheel and the repository differ in: {sorted(shipped ^ wanted)}")


def _check_recipes(programs: Path, folder: Path) -> None:
    for recipe, strangers in _MUST_NOT_LOAD.items():
        code = f"import sys; from handoff_lens.recipes import {recipe}; print(*sys.modules)"
        if loaded := strangers & set(_run(programs / "python", "-c", code, cwd=folder).split()):
            raise SystemExit(f"Importing {recipe} loads {sorted(loaded)}.")


def _check_app(programs: Path, folder: Path) -> None:
    with serve([str(programs / "handoff-lens")], cwd=folder) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        settle(page, ".hl-board")
        expect(page.locator(".hl-header")).to_have_count(4)
        expect(page.locator(".stApp")).to_have_css("background-color", "rgb(248, 250, 252)")
        page.goto(f"{address}/conversations")
        settle(page, ".hl-about")
        expect(page.locator(".hl-about")).to_have_count(len(list(ROOT.glob("fixtures/*.yaml"))))


def _run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    main()
