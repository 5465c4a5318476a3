"""Starts the Streamlit app."""

import os
import socket

from .errors import InputError
from .importers.fixtures import app_folder
from .replay.custom import custom_modes

CUSTOM_VARIABLE = "HANDOFF_LENS_CUSTOM"
_LOOPBACK = "127.0.0.1"


def launch(port: int | None, custom: list[str]) -> int:
    from streamlit.web.cli import main as streamlit

    if custom:
        # Loaded here first, so that a mistake shows in the terminal and not in the browser.
        custom_modes(custom)
        os.environ[CUSTOM_VARIABLE] = "\n".join(custom)
    arguments = ["run", str(app_folder() / "app.py")]
    if port is not None:
        _check_port(port)
        arguments.append(f"--server.port={port}")
    streamlit(arguments, prog_name="streamlit", standalone_mode=False)
    return 0


def _check_port(port: int) -> None:
    if not 0 < port < 65536:
        raise InputError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}.") from None
