"""Xournal++ notebooks: XML, as it is or in gzip, or in a zip with its attachments."""

import base64
import copy
import gzip
import io
import re
import zipfile
from collections.abc import Sequence

from inklay.core.boxes import sizes
from inklay.core.drawing import Drawing, DrawingFile
from inklay.formats.drawings.limits import (
    Node,
    RefusedError,
    check_count,
    check_unpacked,
    check_version,
    encode_xml,
    parse_xml,
)
from inklay.formats.drawings.paint import paint
from inklay.formats.drawings.xournal import Sheet
from inklay.formats.raster import encode_picture

NEWEST_VERSION = 4
PREVIEW_SIDE = 128
CONTENT, VERSION, THUMBNAIL = "content.xml", "META-INF/version", "thumbnails/thumbnail.png"
QUICKLY = 1  # digits hardly pack better at a higher level, which takes four times as long


class Notebook(DrawingFile):
    """`members` are the files of the zip that it came in, if it did."""

    suffixes = (".xopp",)

    def __init__(self, root: Node, members: dict[str, bytes] | None = None) -> None:
        check_version("Xournal++", root.get("fileversion", 1), NEWEST_VERSION)
        check_count(root.xpath("count(page/layer/*)"))
        self._root, self._members = root, members or {}
        self.pages = [Sheet(page, self._members.__getitem__) for page in root.iterchildren("page")]
        if not self.pages:
            raise RefusedError("the notebook has no pages; give one with ink on it")

    @staticmethod
    def from_zip(data: bytes) -> Notebook:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if CONTENT not in archive.namelist():
            raise RefusedError("a zip file, but not a Xournal++ notebook; unpack it first")
        check_count(len(archive.infolist()), things="files")
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        # Asking for the stated size keeps a member that lies about it from filling the memory.
        members = {m.filename: archive.open(m).read(m.file_size + 1) for m in archive.infolist()}
        if least := re.search(rb"min=(\d{1,9})", members.get(VERSION, b"")):
            check_version("Xournal++", int(least[1]), NEWEST_VERSION)
        if (root := parse_xml(members[CONTENT])).tag != "xournal":
            raise RefusedError("a zip file, but not a Xournal++ notebook; unpack it first")
        return Notebook(root, members)

    @property
    def attachments(self) -> list[str]:
        names = self._root.xpath("page/background[@domain='attach']/@filename")
        return [f".{name}" for name in dict.fromkeys(names) if re.fullmatch(r"[\w.-]+", name)]

    def encode(self, pages: Sequence[Drawing], suffix: str) -> bytes:
        root = copy.deepcopy(self._root.getroottree()).getroot()
        for old, own, page in zip(root.findall("page"), self.pages, pages, strict=True):
            if page is not own:
                assert isinstance(page, Sheet)
                root.replace(old, copy.deepcopy(page.node))
        members, preview = dict(self._members), root.find("preview")
        if pages[0] is not self.pages[0] and (preview is not None or THUMBNAIL in members):
            png = _preview(pages[0])
            if preview is not None:
                preview.text = base64.b64encode(png).decode()
            if THUMBNAIL in members:
                members[THUMBNAIL] = png
        if not members:
            return gzip.compress(encode_xml(root), QUICKLY, mtime=0)
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, data in (members | {CONTENT: encode_xml(root)}).items():
                method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), data, method, QUICKLY)
        return buffer.getvalue()


def _preview(page: Drawing) -> bytes:
    size = sizes(page.area)
    pixels = (size * PREVIEW_SIDE / size.max()).round().clip(min=1).astype(int)
    return encode_picture(
        paint(page.whole_markup(draft=True), page.area, pixels, page.paper), ".png"
    )
