import gzip
from pathlib import Path

import pytest

import inklay
from inklay.formats.documents import decode_document
from inklay.pipeline import note_of

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def samples():
    return {
        "board.excalidraw": (HERE / "board.excalidraw").read_bytes(),
        "notebook.xopp": gzip.compress((HERE / "notebook.xml").read_bytes()),
        "poster.svg": (HERE / "poster.svg").read_bytes(),
    }


@pytest.fixture(scope="session")
def note_in():
    """Open the first page of a file's bytes."""
    return lambda data: note_of(decode_document(data, "note").load(0))


@pytest.fixture(scope="session")
def board(samples, note_in):
    """The sample board, tidied for a phone."""
    return inklay.tidy(note_in(samples["board.excalidraw"]), size="phone")
