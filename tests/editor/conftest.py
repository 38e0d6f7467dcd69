import threading

import pytest

from inklay.editor.server import Editor
from inklay.jobs import DEMO_NOTE


class Running:
    """An editor in a thread of its own."""

    def __init__(self, note=None, port=0):
        self.editor = Editor(note, port)
        self.access = self.editor.access
        self._thread = threading.Thread(target=self.editor.run, daemon=True)
        self._thread.start()

    def stop(self):
        self.editor.stop()
        self._thread.join()


@pytest.fixture(scope="session")
def server():
    running = Running(DEMO_NOTE)
    yield running
    running.stop()


@pytest.fixture
def start_server():
    started = []
    yield lambda *arguments: started.append(Running(*arguments)) or started[-1]
    for running in started:
        running.stop()
