"""A page of a Xournal or Xournal++ notebook. Lengths are in points."""

import base64
import copy
import io
import math
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Self
from urllib.parse import unquote

import numpy as np
from lxml import etree

from inklay.core.arrays import Floats
from inklay.core.colours import hex_colour
from inklay.core.drawing import STILL, Content, Drawing, Edit, Item, Move, Sign, TextLine
from inklay.core.quads import corners_of
from inklay.formats.drawings import markup
from inklay.formats.drawings.fonts import NARROW
from inklay.formats.drawings.limits import Node, RefusedError
from inklay.formats.drawings.markup import numbers, parse_colour, tag
from inklay.formats.drawings.typeset import Paragraph
from inklay.formats.pdf import first_page_picture, is_pdf

DIGITS = 6
LEADING = 1.2
FORMULA_PIXELS = 4  # to a point
WIDTH_STEP = 1.2  # a stroke is drawn in pieces, within each of which the width varies this much
_SIDES = ("left", "top", "right", "bottom")
_KINDS = ("stroke", "text", "link", "image", "teximage")
_DASHES = {"dash": (6, 3), "dot": (0.5, 3), "dashdot": (6, 3, 0.5, 3)}  # in line widths
# Xournal's names, where they are not CSS's.
_PENS = {"blue": "#3333cc", "lightblue": "#00c0ff", "lightgreen": "#00ff00", "orange": "#ff8000"}
_PAPERS = {"blue": "#a0e8ff", "pink": "#ffc0d4", "green": "#80ffc0", "orange": "#ffc080"}
_PAPERS |= {"yellow": "#ffff80"}
# Any other font is taken to be as wide as the one that stands in for it where it is missing.
_NARROW_FONTS = ("arial", "helvetica", "times", "liberation s")


class Sheet(Drawing):
    """The items are the objects of all layers, named `LAYER.POSITION`."""

    units_per_inch = 72.0
    pixels_per_unit = 2.0

    def __init__(self, node: Node, attachment: Callable[[str], bytes]) -> None:
        self.node, self._attachment = node, attachment
        background = node.find("background")
        attributes = {} if background is None else background.attrib
        self.annotates = {"pdf": "a PDF", "pixmap": "a picture"}.get(attributes.get("type", ""))
        colour = attributes.get("color", "")
        self.paper = parse_colour(_PAPERS.get(colour, colour)) or self.paper

    @cached_property
    def _objects(self) -> dict[str, Node]:
        return {
            f"{layer_number}.{number}": node
            for layer_number, layer in enumerate(self.node.iterchildren("layer"), 1)
            for number, node in enumerate(layer.iterchildren(*_KINDS), 1)
            if node.tag != "stroke" or (node.text or "").strip()
        }

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(self._objects.values())

    def _read(self) -> Content:
        return Content([_item(name, node) for name, node in self._objects.items()])

    @property
    def area(self) -> Floats:
        return np.array([0, 0, float(self.node.get("width")), float(self.node.get("height"))])

    def markup(self, indices: Iterable[int], *, draft: bool = False) -> str:
        parts = []
        for at in indices:
            node, item = self._nodes[at], self.content.items[at]
            if item.kind == "pen":
                parts.append(_stroke_markup(node, item, draft=draft))
            elif item.kind == "text":
                parts.append(_paragraph(node).markup(_colour(node)))
            else:
                parts.append(markup.picture(self.content.boxes[at], self._picture_url(node, at)))
        return markup.rounded_lines("".join(parts))

    def _picture_url(self, node: Node, at: int) -> str | None:
        attached = node.find("attachment")
        try:
            data = base64.b64decode(node.text or "")
            data = data if attached is None else self._attachment(attached.get("path"))
        except ValueError, KeyError:
            return None
        if is_pdf(data):
            left, _, right, _ = self.content.boxes[at]
            if (formula := first_page_picture(data, FORMULA_PIXELS * (right - left))) is None:
                return None
            formula.save(buffer := io.BytesIO(), "PNG", compress_level=1)
            data = buffer.getvalue()
        return markup.picture_url(data)

    def edited(self, edit: Edit) -> Self:
        sheet = type(self)(copy.deepcopy(self.node), self._attachment)
        for at, move in edit.moves.items():
            if move != STILL:
                _move(sheet._nodes[at], self.content.items[at], move)
        if edit.area is not None:
            for name, length in zip(("width", "height"), edit.area[2:], strict=True):
                sheet.node.set(name, numbers(length, DIGITS))
        if edit.signs:
            layer = etree.SubElement(sheet.node, "layer", name="Guides")
            for sign in edit.signs:
                _add_sign(layer, sign)
        return type(self)(sheet.node, self._attachment)


def _values(text: str) -> Floats:
    return np.array(text.split(), float)


def _widths(node: Node) -> Floats:
    """Return the width along a stroke: one value, or with pressure one for each segment."""
    widths = np.abs(_values(f"{node.get('width', '1')} {node.get('pressures', '')}"))
    return widths[1:] if len(widths) > 1 and math.isfinite(widths.sum()) else widths[:1]


def _colour(node: Node) -> str:
    return _named_colour(node.get("color", "black"))


@lru_cache(256)
def _named_colour(name: str) -> str:
    return hex_colour(
        parse_colour(_PENS.get(name, name[:7] if name[0] == "#" else name)) or (0,) * 3
    )


def _paragraph(node: Node) -> Paragraph:
    font, size = node.get("font", "Sans"), float(node.get("size", 12))
    text = unquote(node.get("text", "")) if node.tag == "link" else node.text or ""
    narrow = font.lower().startswith(_NARROW_FONTS)
    stretch = (NARROW if narrow else 1) * (1.12 if "Bold" in font else 1)
    left, top = float(node.get("x")), float(node.get("y"))
    return Paragraph(text, font, size, left, top, LEADING * size, stretch)


def _item(name: str, node: Node) -> Item:
    if node.get("matrix") is not None:
        raise RefusedError("has turned objects, from a newer Xournal++; upgrade inklay")
    if node.tag == "stroke":
        widths = _widths(node)
        points, solid = _values(node.text).reshape(-1, 2), node.get("fill") is not None
        plain = not solid and node.get("tool") != "highlighter" and node.get("style") not in _DASHES
        colour = parse_colour(_colour(node)) if plain and len(points) > 1 else None
        return Item(name, "pen", [points], float(widths.sum()) / len(widths), solid, (), colour)
    if node.tag in ("text", "link"):
        paragraph = _paragraph(node)
        lines = paragraph.lines
        paths = [line.corners for line in lines] or [np.array([(paragraph.left, paragraph.top)])]
        return Item(name, "text", paths, 0, True, lines)
    corners = corners_of([float(node.get(side)) for side in _SIDES])
    formula = " ".join(node.get("text", "").split())
    return Item(name, "picture", [corners], 0, True, [TextLine(corners, formula)] * bool(formula))


def _stroke_markup(node: Node, item: Item, *, draft: bool) -> str:
    points, colour = item.paths[0], _colour(node)
    style = f'stroke="{colour}"'
    if node.get("tool") == "highlighter":
        style += ' opacity=".47"'
    if (cap := node.get("capStyle")) in ("butt", "square"):
        style += f' stroke-linecap="{cap}"'
    if item.solid:
        style += f' fill="{colour}" fill-opacity="{float(node.get("fill")) / 255:.2f}"'
    if dashes := _DASHES.get(node.get("style")):
        style += f' stroke-dasharray="{numbers(np.array(dashes) * max(item.width, 0.5))}"'
    widths = np.zeros(0) if draft or dashes or item.solid else _widths(node)[: len(points) - 1]
    if len(widths) < 2:
        return f'<path d="M{numbers(points)}h0" {style} stroke-width="{item.width:.3f}"/>'
    steps = (np.log(np.maximum(widths, 0.01)) / np.log(WIDTH_STEP)).round()
    starts = np.flatnonzero(np.diff(steps, prepend=np.inf)).tolist()
    pieces = "".join(
        tag(
            "path",
            d=f"M{numbers(points[start : end + 1])}",
            stroke_width=WIDTH_STEP ** steps[start],
        )
        for start, end in zip(starts, [*starts[1:], len(points)], strict=True)
    )
    return f"<g {style}>{pieces}</g>"


def _move(node: Node, item: Item, move: Move) -> None:
    if item.kind == "pen":
        node.text = numbers(move.of(item.paths[0]), DIGITS)
    else:
        names = ("x", "y") if item.kind == "text" else _SIDES
        moved = move.of(np.array([node.get(name) for name in names], float))
        node.attrib.update(dict(zip(names, numbers(moved, DIGITS).split(), strict=True)))
    for name in ("width", "pressures", "size", "wrap") if move.scale != 1 else ():
        if text := node.get(name):
            node.set(name, numbers(_values(text) * move.scale, DIGITS).replace("null", "nan"))


def _add_sign(layer: Node, sign: Sign) -> None:
    colour, size = f"{hex_colour(sign.colour)}ff", sign.size
    # A disc is a dot of a wide pen.
    lines = [sign.lines[0] + np.array([(0, 0), (0.01, 0)])] if sign.label else sign.lines
    for line in lines:
        width = f"{size * (2 if sign.label else 1):.2f}"
        etree.SubElement(layer, "stroke", tool="pen", color=colour, width=width).text = numbers(
            line
        )
    if sign.label:
        x, y = numbers(sign.lines[0][0] - size * np.array([0.32 * len(sign.label), 0.6])).split()
        font = {"font": "Sans", "size": f"{size:.2f}", "color": "#ffffffff"}
        etree.SubElement(layer, "text", font, x=x, y=y).text = sign.label
