import gzip
import io
import json
import zipfile

import pytest

from inklay.core.errors import InputError
from inklay.formats.documents import decode_document
from inklay.formats.drawings import limits, lz_string


def scene(elements, **more):
    return json.dumps({"type": "excalidraw", "elements": elements, **more}).encode()


def svg(inner, head=""):
    return f'{head}<svg xmlns="http://www.w3.org/2000/svg">{inner}</svg>'.encode()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return data.getvalue()


def refusal(data):
    with pytest.raises(InputError) as raised:
        list(decode_document(data, "note"))
    assert str(raised.value).startswith("note")
    assert "\n" not in str(raised.value)
    return str(raised.value)


COPIES = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 9 + "</g>" for n in range(9))
CASES = {
    "newer scene": (scene([], version=3), "upgrade inklay"),
    "newer notebook": (b'<xournal fileversion="5"><page/></xournal>', "upgrade inklay"),
    "newer zip": (zipped({"content.xml": "", "META-INF/version": "min=5"}), "upgrade inklay"),
    "other zip": (zipped({"word.xml": ""}), "not a Xournal++ notebook"),
    "other JSON": (b'{"type": "excalidrawlib"}', "not an Excalidraw scene"),
    "other XML": (b"<html/>", "not a note"),
    "nested JSON": (scene(json.loads("[" * 200 + "]" * 200)), "nested deeper"),
    "deeply nested JSON": (b'{"a":' + b"[" * 100_000, "nested deeper"),
    "nested SVG": (svg("<g>" * 200 + "</g>" * 200), "nested deeper"),
    "deeply nested SVG": (svg("<g>" * 9000 + "</g>" * 9000), "nested deeper"),
    "many elements": (scene([{}] * 100_001), "100,000 objects"),
    "many strokes": (
        b"<xournal><page><layer>%b</layer></page></xournal>" % (b"<stroke/>" * 100_001),
        "100,000 objects",
    ),
    "many shapes": (svg("<path/>" * 100_001), "100,000 objects"),
    "many in a group": (svg(f"<g>{'<path/>' * 100_001}</g>"), "100,000 objects"),
    "copies of copies": (svg(f'<path id="g0" d="M0 0 9 9"/>{COPIES}'), "counting copies"),
    "copy of itself": (svg('<g id="a">' + '<use href="#a"/>' * 30 + "</g>"), "copy of itself"),
    "entity": (svg("&e;", '<!DOCTYPE svg [<!ENTITY e SYSTEM "other.txt">]>'), "XML entity"),
    "far away": (scene([{"type": "ellipse", "x": 1e300}]), "lies beyond"),
    "wrong field": (scene([{"type": "ellipse", "x": "left"}]), "damaged"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_that_is_too_new_or_past_a_limit_is_refused(case):
    data, cause = CASES[case]
    assert cause in refusal(data)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr(lz_string, "MAX_BYTES", 1 << 10)
    packed = f"# Drawing\n```compressed-json\n{lz_string.compress(' ' * 9999)}\n```".encode()
    for data in (gzip.compress(bytes(2 << 20)), zipped({"content.xml": bytes(2 << 20)}), packed):
        assert "unpacks to more than" in refusal(data)


def test_a_pattern_that_would_abort_the_renderer_is_refused():
    tile = '<pattern id="p" width="99999" height="99999" patternUnits="userSpaceOnUse">'
    data = svg(f'{tile}<circle r="50"/></pattern><circle r="90" fill="url(#p)"/>')
    with pytest.raises(InputError, match="too much time or memory"):
        decode_document(data, "note").load(0).drawn((900, 900))


def test_a_cut_off_file_is_refused(samples, board):
    notebook = zipped({"content.xml": gzip.decompress(samples["notebook.xopp"])})
    wrapped = (board.encoded(f".excalidraw.{kind}") for kind in ("md", "png", "svg"))
    for data in (*samples.values(), notebook, *wrapped):
        for share in (0.05, 0.5, 0.98):
            assert "cut off" in refusal(data[: int(share * len(data))])
