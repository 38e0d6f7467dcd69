"""The notes that the server has in memory. The page sends a note again if it has been dropped."""

import hashlib
import threading

from inklay.core.errors import InklayError, UsageError
from inklay.core.options import ReadOptions
from inklay.core.page import Document
from inklay.editing.workbench import Workbench
from inklay.editor.views import Viewer
from inklay.formats.documents import decode_document
from inklay.pipeline import note_of

KEPT_FILES, KEPT_PAGES = 4, 4  # an analysed page takes about 60 MB


class UnknownNoteError(InklayError):
    """The note was not sent in this run, or has made way for others."""


class Shelf:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.lock = threading.RLock()  # held for all work on a note, whose caches are not shared
        self._documents: dict[str, Document] = {}
        self._viewers: dict[tuple[str, int], Viewer] = {}

    def add(self, data: bytes, name: str) -> str:
        """Return the key of a file's content."""
        key = hashlib.sha256(data).hexdigest()[:32]
        document = decode_document(data, name)
        with self.lock:
            _keep(self._documents, key, document, KEPT_FILES)
        return key

    def document(self, key: str) -> Document:
        if (document := self._documents.get(key)) is None:
            raise UnknownNoteError("The note is not open. Open it again.")
        return document

    def viewer(self, key: str, page: int) -> Viewer:
        with self.lock:
            viewer = self._viewers.get((key, page)) or Viewer(self.bench(key, page))
            _keep(self._viewers, (key, page), viewer, KEPT_PAGES)
            return viewer

    def bench(self, key: str, page: int) -> Workbench:
        """Return a page's workbench. A new one is not kept, so it crowds out no open page."""
        if viewer := self._viewers.get((key, page)):
            return viewer.bench
        document = self.document(key)
        if not 0 <= page < document.page_count:
            raise UsageError(f"{document.name}: has no page {page + 1}; choose another")
        return Workbench(note_of(document.load(page)), self.options)


def _keep[Key, Value](latest: dict[Key, Value], key: Key, value: Value, most: int) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]
