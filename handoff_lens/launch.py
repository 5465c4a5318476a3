"""Starts the Streamlit app."""

import socket

from .errors import InputError
from .importers.fixtures import app_folder

_LOOPBACK = "127.0.0.1"


def launch(port: int | None) -> int:
    from streamlit.web.cli import main as streamlit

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
