import base64
import io

import numpy as np
import pytest
import resvg_py
from lxml import etree
from PIL import Image

import inklay
from inklay.core.plan import Element, Plan
from inklay.formats.drawings.svg_paths import flatten

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def svg(inner):
    return f'<svg {NAMESPACES} width="200" height="200">{inner}</svg>'.encode()


def drawn(data):
    """Draw a whole file, without inklay's reader."""
    png = resvg_py.svg_to_bytes(data.decode(), skip_system_fonts=True, background="white")
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)


def test_objects_are_found_under_transforms_clips_and_clones(samples, note_in):
    note = note_in(samples["poster.svg"])
    boxes = dict(zip((item.id for item in note.items), note.content.boxes.tolist(), strict=True))
    assert list(boxes) == ["first", "dot", "clipped", "clone", "sign", "link", "scrap"]
    assert boxes["dot"] == pytest.approx([360, 90, 420, 150])
    assert boxes["clipped"] == pytest.approx([510, 90, 670, 190])
    assert boxes["clone"] == pytest.approx([145, 270, 175, 300])
    assert boxes["sign"] == pytest.approx([350, 260, 400, 310])
    assert boxes["link"] == pytest.approx([560, 270, 620, 315])
    assert (note.drawing.paper, note.typed) == ((255, 251, 232), ["Seed"])
    assert (np.asarray(note.page.picture)[110:170, 90:240].max(axis=2) < 60).any()  # the word


def test_each_element_is_drawn_at_its_target_and_nothing_elsewhere(samples, note_in):
    note = note_in(samples["poster.svg"])
    plan = Plan(*note.size_wh, tuple(Element(tuple(box)) for box in note.boxes[5::-1].tolist()))
    tidied = inklay.tidy(note, plan=plan, size="phone")
    data = tidied.encoded(".svg")
    before, after = drawn(samples["poster.svg"]), drawn(data)
    assert after.shape[1::-1] == tidied.plan.canvas
    for element in tidied.plan.elements:
        old, new = (
            pixels[max(round(box[1]), 0) : round(box[3]), round(box[0]) : round(box[2])]
            for pixels, box in ((before, element.box), (after, element.target))
        )
        assert new.mean(axis=(0, 1)) == pytest.approx(old.mean(axis=(0, 1)), abs=8)
        new[:] = note.drawing.paper
    assert (after == note.drawing.paper).all()
    ids = [etree.fromstring(file).xpath("//@id") for file in (samples["poster.svg"], data)]
    assert ids[0] == ids[1]
    assert b'xlink:href="notes.html"' in data
    assert b"<!-- a poster with one of each trap -->" in data


@pytest.mark.parametrize(
    "path",
    [
        "m20 20 50 10-10 60z",
        "M20 100C20 20 100 20 100 100s60 80 60 0",
        "M20 100Q60 20 100 100t60 0",
        "M50 100a40 20 30 1 0 60 10",
        "M50 100A10 10 0 0,1 150,100",
        "M60 90a50 50 0 11 60 0zl-40-40H10v-1e1",
    ],
)
def test_a_path_is_followed_where_a_renderer_draws_it(path):
    inked = np.argwhere(drawn(svg(f'<path d="{path}" fill="none" stroke="#000"/>'))[..., 0] < 200)
    points = np.vstack(flatten(path))
    assert points.min(axis=0) == pytest.approx(inked.min(axis=0)[::-1], abs=2)
    assert points.max(axis=0) == pytest.approx(inked.max(axis=0)[::-1], abs=2)


@pytest.mark.parametrize(
    "template",
    [
        '<image href="{path}" width="150" height="150"/>',
        '<image xlink:href="{path}" width="150" height="150"/>',
        '<filter id="f"><feImage href="{path}"/></filter><circle r="150" filter="url(#f)"/>',
        '<image href="data:image/svg+xml;base64,{nested}" width="150" height="150"/>',
    ],
)
def test_no_other_file_is_read(template, note_in, tmp_path):
    Image.new("RGB", (8, 8), (255, 0, 0)).save(path := tmp_path / "other.png")
    nested = base64.b64encode(svg(f'<image href="{path}" width="200" height="200"/>')).decode()
    note = note_in(svg(template.format(path=path, nested=nested)))
    assert not (np.asarray(note.page.picture) == (255, 0, 0)).all(axis=2).any()
    assert str(path) not in note.drawing.whole_markup()


def test_white_ink_on_a_transparent_page_is_not_blank(note_in):
    note = note_in(svg('<circle id="moon" cx="50" cy="50" r="20" fill="#fff"/>'))
    assert [element.objects for element in inklay.tidy(note).plan.elements] == [("moon",)]


def test_no_script_reaches_a_web_page(tmp_path):
    inner = (
        '<script>marker()</script><g onclick="marker()"><circle cx="90" cy="90" r="50"/>'
        '<a href="javascript:marker()"><text x="9" y="30">&lt;script&gt;typed()</text></a>'
        "<foreignObject><script>marker()</script></foreignObject></g>"
    )
    (tmp_path / "a.svg").write_bytes(svg(inner))
    inklay.present(tmp_path / "a.svg", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert "typed()" in page
    assert "marker()" not in page
    assert "<script>typed()" not in page
