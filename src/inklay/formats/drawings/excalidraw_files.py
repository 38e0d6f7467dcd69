"""The files that hold an Excalidraw scene: JSON, Obsidian's Markdown, PNG and SVG."""

import base64
import io
import json
import math
import re
import zlib
from collections.abc import Sequence
from typing import Any

import msgspec
from PIL import Image, PngImagePlugin

from inklay.core.boxes import sizes
from inklay.core.drawing import Drawing, DrawingFile
from inklay.formats.drawings import lz_string, markup
from inklay.formats.drawings.excalidraw import Scene
from inklay.formats.drawings.limits import check_version, inflate, parse_json
from inklay.formats.drawings.page import LONGEST_SIDE, MOST_PIXELS
from inklay.formats.drawings.paint import paint

MEDIA_TYPE = "application/vnd.excalidraw+json"
SCENE_SUFFIXES = (".excalidraw", ".excalidraw.md", ".excalidraw.png", ".excalidraw.svg", ".md")
PICTURE_SCALE = 2  # pixels to a unit, so that an embedded picture stays sharp
PACKED_LINE = 256
_DRAWING_BLOCK = re.compile(r"^##? Drawing\r?\n[^`]{0,999}```(compressed-json|json)(\r?\n)", re.M)
_EMBEDDED_FONT = re.compile(
    r"""@font-face\s*\{\s*font-family:[\w\s"'-]+;\s*src:\s*url\(["']?data:[\w/;,+=-]+["']?\);?\s*\}"""
)
_NEW_MARKDOWN = "---\nexcalidraw-plugin: parsed\n---\n\n%%\n# Drawing\n```json\n{}\n```\n%%\n"


def has_drawing_block(text: str) -> bool:
    return "```" in text and _DRAWING_BLOCK.search(text) is not None


def scene_chunk(png: bytes) -> bytes | None:
    """Return the scene that a PNG file carries, if any."""
    at, keyword = 8, b"tEXt" + MEDIA_TYPE.encode() + b"\0"
    if keyword not in png:
        return None
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        if png.startswith(keyword, at + 4):
            if b"IEND" not in png[end:]:
                raise EOFError("the picture ends too soon")
            return png[at + 4 + len(keyword) : end]
        at = end + 4
    return None


class SceneFile(DrawingFile):
    """`wrapper` is the Markdown or SVG that the scene came in."""

    def __init__(self, fields: Any, suffix: str = ".excalidraw", wrapper: str = "") -> None:
        self.pages, self._wrapper = [Scene(fields)], wrapper
        self._came_as = suffix.rpartition(".")[2]
        # A picture that came with a scene keeps it, whatever the new file is called.
        self.suffixes = tuple(dict.fromkeys([suffix, f".{self._came_as}", *SCENE_SUFFIXES]))

    @staticmethod
    def from_markdown(text: str) -> SceneFile:
        start, end, packed, _ = _block(text)
        scene = lz_string.decompress(text[start:end]) if packed else text[start:end]
        return SceneFile(parse_json(scene[: scene.rindex("}") + 1]), ".excalidraw.md", text)

    @staticmethod
    def from_png(chunk: bytes) -> SceneFile:
        return SceneFile(_unwrapped(chunk.decode("latin-1")), ".excalidraw.png")

    @staticmethod
    def from_svg(text: str) -> SceneFile:
        version = re.search(r"<!-- payload-version:(\d+) -->", text)
        check_version("Excalidraw's SVG", version[1] if version else 1, 2)
        payload = text[text.index("<!-- payload-start -->") + 22 : text.index("<!-- payload-end")]
        if "</svg>" not in text[text.index("<!-- payload-end") :]:
            raise EOFError("the picture ends too soon")
        encoding = "latin-1" if version and version[1] != "1" else "utf-8"
        fields = _unwrapped(base64.b64decode(payload).decode(encoding))
        return SceneFile(fields, ".excalidraw.svg", text)

    def encode(self, pages: Sequence[Drawing], suffix: str) -> bytes:
        (scene,) = pages
        assert isinstance(scene, Scene)
        kind = suffix.rpartition(".")[2]
        wrapper = self._wrapper if kind == self._came_as else ""
        if kind == "md":
            return _markdown(scene, wrapper or _NEW_MARKDOWN).encode("utf-8", "surrogateescape")
        if kind == "png":
            return _png(scene)
        return _svg(scene, wrapper).encode() if kind == "svg" else _json(scene, 2) + b"\n"


def _json(scene: Scene, indent: int) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(scene.fields), indent=indent)
    except UnicodeEncodeError:
        # Half of an emoji is legal in JavaScript's strings. It is written as the escape it came as.
        return json.dumps(scene.fields).encode()


def _block(text: str) -> tuple[int, int, bool, str]:
    """Return where the scene lies, whether it is compressed, and the file's line ending."""
    *_, block = _DRAWING_BLOCK.finditer(text)
    end = text.find("\n```", block.end() - 1)
    if end < 0:
        raise EOFError("the scene ends too soon")
    return block.end(), end + 1, block[1] != "json", block[2]


def _markdown(scene: Scene, text: str) -> str:
    start, end, packed, newline = _block(text)
    if packed:
        digits = lz_string.compress(_json(scene, -1).decode())
        body = "\n\n".join(
            digits[at : at + PACKED_LINE] for at in range(0, len(digits), PACKED_LINE)
        )
    else:
        body = re.sub(r"(?m)^ +", lambda run: "\t" * len(run[0]), _json(scene, 1).decode())
    return text[:start] + f"{body}\n".replace("\n", newline) + text[end:]


def _unwrapped(text: str) -> Any:
    """Return the scene in the envelope that pictures carry it in. Old files have no envelope."""
    envelope = parse_json(text)
    if "encoded" not in envelope:
        return envelope
    check_version("Excalidraw's embedded", envelope.get("version", 1), 1)
    data = envelope["encoded"].encode("latin-1")
    return parse_json(inflate(data) if envelope.get("compressed") else data)


def _wrapped(scene: Scene) -> bytes:
    encoded = zlib.compress(_json(scene, -1)).decode("latin-1")
    envelope = {"version": "1", "encoding": "bstring", "compressed": True, "encoded": encoded}
    return json.dumps(envelope, ensure_ascii=False, separators=(",", ":")).encode("latin-1")


def _png(scene: Scene) -> bytes:
    size = sizes(scene.area)
    scale = min(PICTURE_SCALE, LONGEST_SIDE / size.max(), math.sqrt(MOST_PIXELS / size.prod()))
    pixels = (size * scale).round().clip(min=1).astype(int)
    picture: Image.Image = paint(scene.whole_markup(), scene.area, pixels, scene.paper)
    chunks, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    chunks.add(b"tEXt", MEDIA_TYPE.encode() + b"\0" + _wrapped(scene))
    picture.save(buffer, "PNG", pnginfo=chunks, compress_level=3)
    return buffer.getvalue()


def _svg(scene: Scene, old: str) -> str:
    head = (
        f"<!-- svg-source:excalidraw --><metadata><!-- payload-type:{MEDIA_TYPE} -->"
        "<!-- payload-version:2 --><!-- payload-start -->"
        f"{base64.b64encode(_wrapped(scene)).decode()}<!-- payload-end --></metadata>"
    )
    if fonts := _EMBEDDED_FONT.findall(old):
        head += markup.tag("style", "\n".join(fonts))
    return markup.document(head + scene.whole_markup(), scene.area, sizes(scene.area), scene.paper)
