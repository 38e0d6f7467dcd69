"""Telling drawing files by their content, and opening them."""

import re

from inklay.core.drawing import DrawingFile
from inklay.core.page import Document, page_name
from inklay.formats.drawings.excalidraw_files import (
    MEDIA_TYPE,
    SceneFile,
    has_drawing_block,
    scene_chunk,
)
from inklay.formats.drawings.limits import (
    RefusedError,
    check_unpacked,
    gunzip,
    parse_json,
    parse_xml,
    reading,
)
from inklay.formats.drawings.page import DrawnPage
from inklay.formats.drawings.svg import SvgFile
from inklay.formats.drawings.svg_safety import name_of
from inklay.formats.drawings.xournal_files import Notebook

_OPENING = re.compile(r"\s*([{<])")


def open_drawing(data: bytes, name: str) -> Document | None:
    """Return None for a file that is not a drawing."""
    with reading(name):
        file = _file_of(data)
    if file is None:
        return None
    count = len(file.pages)
    return Document(name, count, lambda at: DrawnPage(page_name(name, at, count), file, at), file)


def _file_of(data: bytes) -> DrawingFile | None:
    if data.startswith(b"\x89PNG"):
        chunk = scene_chunk(data)
        return None if chunk is None else SceneFile.from_png(chunk)
    if data.startswith(b"PK\3\4"):
        return Notebook.from_zip(data)
    if data.startswith(b"\x1f\x8b"):
        data = gunzip(data)
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    head = data[:4096].decode(encoding, "replace")
    if "\0" in head or head.startswith("%PDF"):
        return None
    check_unpacked(len(data))
    text = data.decode(encoding, "surrogateescape" if encoding != "utf-16" else "strict")
    opening = _OPENING.match(head)
    if opening and opening[1] == "{":
        return SceneFile(parse_json(text if encoding == "utf-16" else data))
    if opening and f"<!-- payload-type:{MEDIA_TYPE} -->" in text:
        return SceneFile.from_svg(text)
    if not head.lstrip().startswith(("<?xml", "<svg")) and has_drawing_block(text):
        return SceneFile.from_markdown(text)
    if not opening:
        if "excalidraw-plugin:" in head:
            raise EOFError("the scene is missing")
        return None
    root = parse_xml(re.sub(r"^<\?xml.*?>", "", text).encode() if encoding == "utf-16" else data)
    if root.tag == "xournal":
        return Notebook(root)
    if name_of(root) != "svg":
        raise RefusedError("not a note that inklay reads; give a picture, a PDF or a drawing")
    return SvgFile(root)
