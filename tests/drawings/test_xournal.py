import base64
import gzip
import io
import zipfile

import numpy as np
import pytest
from lxml import etree
from PIL import Image

import inklay
from inklay.core.plan import Element, Plan

GEOMETRY = {"x", "y", "size", "width", "height", "left", "top", "right", "bottom"}


def values(text):
    return np.array(text.split(), float)


def test_a_notebook_keeps_everything_but_its_places(samples, tmp_path):
    (tmp_path / "a.xopp").write_bytes(samples["notebook.xopp"])
    (tmp_path / "a.xopp.bg.pdf").write_bytes(b"%PDF-")
    outcome = inklay.tidy_file(tmp_path / "a.xopp", size="phone")
    assert outcome.lines[1].endswith("page 2: annotates a PDF, so it is left as it is")
    assert (tmp_path / "a.tidy.xopp.bg.pdf").read_bytes() == b"%PDF-"
    files = samples["notebook.xopp"], (tmp_path / "a.tidy.xopp").read_bytes()
    old, new = (etree.fromstring(gzip.decompress(data)) for data in files)
    for a, b in zip(old.iter(), new.iter(), strict=True):
        assert (a.tag, a.keys()) == (b.tag, b.keys())
        assert all(b.get(key) == value for key, value in a.items() if key not in GEOMETRY)
        assert a.text == b.text or a.tag in ("stroke", "preview")
    assert [etree.tostring(page) for page in old[3:]] == [etree.tostring(page) for page in new[3:]]
    assert float(new[2].get("width")) == 540
    assert max(Image.open(io.BytesIO(base64.b64decode(new[1].text))).size) == 128

    strokes = [root.find("page/layer/stroke") for root in (old, new)]
    before, after = (values(stroke.text).reshape(-1, 2) for stroke in strokes)
    scale = np.ptp(after[:, 0]) / np.ptp(before[:, 0])
    assert abs(scale - 1) > 0.02
    assert after - after[0] == pytest.approx(scale * (before - before[0]), abs=1e-4)
    assert values(strokes[1].get("width")) == pytest.approx(scale * values(strokes[0].get("width")))
    text, marker = new.find("page/layer/text"), new.find("page/layer[2]/stroke")
    assert float(marker.get("width")) / 14 == pytest.approx(float(text.get("size")) / 20)
    assert values(marker.text)[0] == pytest.approx(float(text.get("x")))


def test_a_zip_stays_a_zip_with_its_attachments(samples, note_in):
    Image.new("RGB", (8, 8), (0, 200, 0)).save(png := io.BytesIO(), "PNG")
    image = (
        b'<image left="300" top="250" right="400" bottom="350"><attachment path="a.png"/></image>'
    )
    content = gzip.decompress(samples["notebook.xopp"]).replace(b"</layer>", image + b"</layer>", 1)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, member in {
            "a.png": png.getvalue(),
            "content.xml": content,
            "mimetype": "x",
        }.items():
            archive.writestr(name, member)
    note = note_in(data.getvalue())
    assert note.page.picture.getpixel((700, 600)) == (0, 200, 0)
    written = zipfile.ZipFile(io.BytesIO(inklay.tidy(note, size="a4").encoded(".xopp")))
    assert written.namelist() == ["a.png", "content.xml", "mimetype"]
    assert written.read("a.png") == png.getvalue()
    page = etree.fromstring(written.read("content.xml")).find("page")
    assert [float(page.get(side)) for side in ("width", "height")] == pytest.approx(
        [595, 842], abs=1
    )


def test_guides_go_on_a_layer_of_their_own(samples, note_in):
    note = note_in(samples["notebook.xopp"])
    plan = Plan(*note.size_wh, (Element((0, 0, 800, 800)), Element((800, 0, 1600, 800))))
    data = inklay.tidy(note, plan=plan, guides="arrows").encoded(".xopp")
    layers = etree.fromstring(gzip.decompress(data)).find("page").findall("layer")
    assert [(layer.get("name"), len(layer)) for layer in layers] == [
        ("Ink", 4),
        ("Marks", 2),
        ("Guides", 2),
    ]


def test_the_order_of_making_can_settle_the_order_of_reading(note_in):
    def order(corners):
        strokes = "".join(
            f'<stroke width="3">{x} {y} {x + 99} {y} {x + 50} {y + 99} {x} {y}</stroke>'
            for x, y in corners
        )
        page = f'<page width="500" height="500"><layer>{strokes}</layer></page>'
        note = note_in(f"<xournal>{page}</xournal>".encode())
        note.trust_in_time = 30
        boxes = tuple(Element((2 * x, 2 * y, 2 * x + 199, 2 * y + 199)) for x, y in corners)
        return [
            e.box[:2] for e in inklay.read(note, elements=Plan(1000, 1000, boxes)).plan.elements
        ]

    rows = [(50, 50), (350, 50), (50, 350), (350, 350)]
    for corners in (rows, sorted(rows)):
        assert order(corners) == [(2 * x, 2 * y) for x, y in corners]
