import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from inklay.core.drawing import STILL, Edit, Move
from inklay.formats.documents import decode_document, is_note

places = st.floats(-2000, 2000)
points = st.lists(st.tuples(places, places), min_size=2, max_size=6)
words = st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn")), max_size=12)
extras = st.recursive(st.none() | st.integers() | st.text() | places, st.lists, max_leaves=4)
moves = st.builds(Move, st.floats(0.1, 10), places, places)


@st.composite
def boards(draw):
    elements = []
    for kind in draw(
        st.lists(st.sampled_from(["line", "freedraw", "ellipse", "text"]), min_size=1)
    ):
        fields = {"id": draw(words), "type": kind, "x": draw(places), "y": draw(places)}
        fields |= {"width": 50, "height": 0.5, "strokeWidth": 2, "extra": draw(extras)}
        fields |= {"angle": draw(st.floats(0, 6)), "text": draw(words), "fontSize": 9}
        elements.append(fields | ({"points": draw(points)} if kind in ("line", "freedraw") else {}))
    return json.dumps({"type": "excalidraw", "elements": elements, "extra": draw(extras)}).encode()


@st.composite
def notebooks(draw):
    root = etree.XML('<xournal><page width="500" height="500"><layer/></page></xournal>')
    for line in draw(st.lists(points, min_size=1, max_size=5)):
        stroke = etree.SubElement(root[0][0], "stroke", width="2 1 3", extra=draw(words))
        stroke.text = " ".join(map(str, np.ravel(line).tolist()))
        text = etree.SubElement(root[0][0], "text", size="9", x=str(line[0][0]), y="7")
        text.text = draw(words)
    return gzip.compress(etree.tostring(root))


@st.composite
def posters(draw):
    root = etree.XML('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1e4 1e4"><g/></svg>')
    root[0].set("transform", f"rotate({draw(places)}) scale({draw(st.floats(0.5, 2))} 1)")
    for line in draw(st.lists(points, min_size=1, max_size=5)):
        listed = " ".join(map(str, np.ravel(line).tolist()))
        etree.SubElement(root[0], "polyline", points=listed, extra=draw(words))
    return etree.tostring(root)


def rewritten(data, move):
    file = decode_document(data, "note").drawing_file
    edits = (Edit(dict.fromkeys(range(len(page.content.items)), move)) for page in file.pages)
    pages = [page.edited(edit) for page, edit in zip(file.pages, edits, strict=True)]
    return file.encode(pages, file.suffixes[0])


def parsed(data):
    data = gzip.decompress(data) if data.startswith(b"\x1f") else data
    if data.startswith(b"{"):
        return json.loads(data)
    root = etree.fromstring(data)
    etree.strip_elements(root, "preview")  # it is drawn anew
    return etree.tostring(root, method="c14n")


def meaning(data):
    """Return a scene, or the XML of a file, whatever it is wrapped in."""
    pages = decode_document(data, "note").drawing_file.pages
    if data.startswith(b"PK"):
        return [etree.tostring(page.node) for page in pages]
    return pages[0].fields if hasattr(pages[0], "fields") else parsed(data)


@given(boards() | notebooks() | posters())
def test_no_move_gives_an_equal_document(data):
    assert parsed(rewritten(data, STILL)) == parsed(data)


@given(boards() | notebooks() | posters(), moves)
def test_a_move_takes_every_object_to_its_place(data, move):
    old, new = (decode_document(d, "note").load(0).drawing for d in (data, rewritten(data, move)))
    assert new.content.boxes == pytest.approx(move.of(old.content.boxes), abs=0.01)


def test_no_move_leaves_every_real_file_equal(shared):
    files = [file for file in (shared / "ink").glob("*/*") if is_note(file)]
    assert len(files) > 70
    for file in files:
        assert meaning(rewritten(data := file.read_bytes(), STILL)) == meaning(data), file.name
