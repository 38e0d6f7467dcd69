"""Listening on loopback, and running the editor."""

import gc
import os
import socket
from pathlib import Path

import uvicorn

from inklay.core.errors import UsageError
from inklay.core.files import read_bytes
from inklay.core.options import ReadOptions
from inklay.editor.app import MAX_UPLOAD_BYTES, GivenNote, create_app, plain_name
from inklay.editor.guard import LOOPBACK, Access
from inklay.editor.shelf import Shelf

# A browser keeps work by address, so the editor comes back on the same port where it can.
USUAL_PORT = 8737
PORTS_TRIED = 20


class Editor:
    """An editor that listens as soon as it is made, and answers while `run` runs."""

    def __init__(
        self, note: Path | None = None, port: int | None = None, options: ReadOptions | None = None
    ) -> None:
        shelf, given = Shelf(options or ReadOptions()), None
        if note is not None:
            given = GivenNote(plain_name(note.name), read_bytes(note, limit=MAX_UPLOAD_BYTES))
            shelf.add(given.data, str(note))  # refuses what is no note
        self._socket = _listening(port)
        self.access = Access(self._socket.getsockname()[1])
        config = uvicorn.Config(
            create_app(self.access, shelf, given),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        gc.freeze()  # a collection over all the modules would stall an edit now and then
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(port: int | None) -> socket.socket:
    for tried in range(USUAL_PORT, USUAL_PORT + PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((LOOPBACK, tried))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            continue
        # Without this, each small answer would wait 40 ms for the browser's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise UsageError(f"cannot listen on port {tried} ({cause}); choose another with --port")
