import base64
import io
import json

import numpy as np
import pytest
from lxml import etree
from PIL import Image, ImageDraw
from pptx import Presentation

import inklay
from inklay.compose.page import render
from inklay.core.errors import UsageError
from inklay.core.plan import Element, Plan

COLOURS = [(200, 0, 0), (0, 0, 200), (0, 150, 0)]


@pytest.fixture(scope="module")
def picture_note():
    """Three discs, read from right to left."""
    picture = Image.new("RGB", (900, 400), "white")
    boxes = [(x, 120, x + 160, 280) for x in (680, 370, 60)]
    for box, colour in zip(boxes, COLOURS, strict=True):
        ImageDraw.Draw(picture).ellipse(box, colour)
    plan = Plan(900, 400, tuple(Element(box, text=f"<{n}>") for n, box in enumerate(boxes)))
    return inklay.tidy(picture, plan=plan, size="slide", guides="none")


def middle_colour(png):
    picture = Image.open(io.BytesIO(png))
    assert picture.getpixel((0, 0))[3] == 0
    return picture.getpixel((picture.width // 2, picture.height // 2))[:3]


def from_url(url):
    return base64.b64decode(url.partition(",")[2])


def test_a_picture_becomes_a_board_of_movable_pictures(picture_note):
    scene = json.loads(picture_note.encoded(".excalidraw"))
    urls = [scene["files"][element["fileId"]]["dataURL"] for element in scene["elements"]]
    assert [middle_colour(from_url(url)) for url in urls] == COLOURS
    corners = np.array([(element["x"], element["y"]) for element in scene["elements"]])
    assert corners == pytest.approx(picture_note.plan.targets[:, :2], abs=15)


def test_a_picture_becomes_an_svg_of_movable_pictures(picture_note):
    root = etree.fromstring(picture_note.encoded(".svg"))
    urls = root.xpath("*/*/@*[local-name()='href']")
    assert [middle_colour(from_url(url)) for url in urls] == COLOURS
    assert [title.text for title in root.iter("{*}title")] == ["<0>", "<1>", "<2>"]


def test_a_picture_becomes_a_slide_of_movable_pictures(picture_note):
    (slide,) = Presentation(io.BytesIO(picture_note.encoded(".pptx"))).slides
    blobs = [shape.image.blob for shape in slide.shapes if hasattr(shape, "image")]
    assert list(map(middle_colour, blobs)) == COLOURS


def test_only_a_notebook_is_written_as_one(picture_note, board):
    for tidied in (picture_note, board):
        with pytest.raises(UsageError, match=r"cannot be written as \.xopp"):
            tidied.encoded(".xopp")


def test_cutouts_picture_and_svg_of_a_drawing_agree(board, note_in):
    pictures = (
        board.picture,
        render(board.note, board.plan)[0],
        note_in(board.encoded(".svg")).page.picture,
    )
    whole, *others = (np.asarray(p.resize((108, 150), Image.Resampling.BOX), int) for p in pictures)
    assert np.ptp(whole) > 50
    # Only arrowheads and the names of frames differ: Excalidraw does not scale them.
    assert all((np.abs(other - whole) > 20).mean() < 0.005 for other in others)


def test_the_command_names_its_files_after_the_drawings(samples, board, run_inklay, tmp_path):
    files = {"a.excalidraw.md": board.encoded(".md"), "b.xoj": samples["notebook.xopp"]}
    files |= {"c.md": board.encoded(".md"), "d.svg": samples["poster.svg"][:400], "e.md": b"# Hi"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    done = run_inklay("tidy", tmp_path, "--method", "rows")
    assert done.returncode == 3
    assert "d.svg: the drawing is damaged or cut off" in done.stderr
    written = {file.name for file in tmp_path.iterdir()} - files.keys()
    assert written == {"a.tidy.excalidraw.md", "b.tidy.xopp", "c.tidy.md"}


def test_each_page_of_a_notebook_is_a_page_of_the_export(samples, tmp_path):
    import pypdfium2

    (tmp_path / "a.xopp").write_bytes(samples["notebook.xopp"])
    for name in ("b.pdf", "b.svg"):
        inklay.tidy_file(tmp_path / "a.xopp", tmp_path / name)
    sizes = [page.get_size() for page in pypdfium2.PdfDocument(tmp_path / "b.pdf")]
    assert np.array(sizes) == pytest.approx(np.array([(800, 400), (300, 300), (300, 300)]), abs=1)
    assert sorted(file.name for file in tmp_path.glob("*.svg")) == ["b-1.svg", "b-2.svg", "b-3.svg"]
