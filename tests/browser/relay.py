"""One address for a server that restarts, over a connection that a test can cut."""

import socket
from contextlib import suppress
from threading import Thread
from urllib.parse import urlsplit


class Relay:
    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._port, self._open = None, []
        Thread(target=self._accept, daemon=True).start()

    def lead_to(self, server):
        self._port = urlsplit(server).port

    def cut(self):
        self._port = None
        while self._open:
            _hang_up(self._open.pop())

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                self._join(self._listener.accept()[0])

    def _join(self, near):
        port = self._port
        if port is None:
            _hang_up(near)
            return
        far = socket.create_connection(("127.0.0.1", port))
        self._open += [near, far]
        for ends in ((near, far), (far, near)):
            Thread(target=_copy, args=ends, daemon=True).start()


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    _hang_up(target)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
