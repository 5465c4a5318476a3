"""Installs the project as a user would, outside the checkout, and checks what they get.

Each argument is another Python, on which the wheel is also installed and runs a comparison.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from playwright.sync_api import expect

from handoff_lens import compare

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
        for number, python in enumerate(sys.argv[1:]):
            _check_comparison(_install(wheel, python, folder / f"venv-{number}"), folder)
            print(f"The wheel runs every mode on {_run(python, '--version').strip()}.")
        programs = _install(wheel, sys.executable, folder / "venv")
        _check_recipes(programs, folder)
        _check_app(programs, folder)
        print("The wheel installs and runs.")
        _run(programs / "pip", "uninstall", "-q", "-y", "handoff-lens")
        _run(programs / "pip", "install", "-q", f"git+{ROOT.resolve().as_uri()}")
        _check_app(programs, folder)
        print("The git URL installs and runs.")


def _install(wheel: Path, python: str, environment: Path) -> Path:
    """Install the wheel in a new virtual environment, and give the folder of its programs."""
    _run(python, "-m", "venv", environment)
    programs = environment / "bin"
    _run(programs / "pip", "install", "-q", "-c", ROOT / "requirements.txt", wheel)
    return programs


def _check_comparison(programs: Path, folder: Path) -> None:
    """Every mode must send what it sends on the Python that the tests ran on."""
    arguments = ("compare", "cracked-blender", "--modes", "all", "--json")
    printed = _run(programs / "handoff-lens", *arguments, cwd=folder)
    expected = compare("cracked-blender", "all").to_dict()["runs"]
    for run, tested in zip(json.loads(printed)["runs"], expected, strict=True):
        if run["error"] or _bodies(run) != _bodies(tested):
            raise SystemExit(f"{run['mode']} differs: {run['error'] or 'it sent other requests.'}")


def _bodies(run: dict[str, Any]) -> list[Any]:
    return [request["body"] for request in run["requests"]]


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
