"""Starts the Streamlit app."""

import os
import socket
from pathlib import Path

from ..core.errors import InputError
from ..locations import app_folder, fixture_paths, folder_files
from .warm_up import warm_up

CUSTOM_VARIABLE = "HANDOFF_LENS_CUSTOM"
FILES_VARIABLE = "HANDOFF_LENS_FILES"
_LOOPBACK = "127.0.0.1"


def launch(port: int | None, custom: list[str], files: list[str]) -> int:
    """Filters and files are tried here first, so that a mistake shows in the terminal."""
    if custom:
        from ..modes.custom import custom_modes

        custom_modes(custom)
        os.environ[CUSTOM_VARIABLE] = "\n".join(custom)
    if files:
        os.environ[FILES_VARIABLE] = os.pathsep.join(str(_checked(name)) for name in files)
    arguments = ["run", str(app_folder() / "app.py")]
    if port is not None:
        _check_port(port)
        arguments.append(f"--server.port={port}")
    warm_up()
    from streamlit.web.cli import main as streamlit

    streamlit(arguments, prog_name="streamlit", standalone_mode=False)
    return 0


def _checked(name: str) -> Path:
    from ..importers import load

    path = Path(name) if Path(name).exists() else fixture_paths().get(name, Path(name))
    if path.is_dir():
        folder_files(path)
    else:
        load(path)
    return path.resolve()


def _check_port(port: int) -> None:
    if not 0 < port < 65536:
        raise InputError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}.") from None
