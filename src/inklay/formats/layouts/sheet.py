"""Contact sheets of layouts, as PNG or SVG. Both are drawn from one list of shapes."""

import colorsys
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import areas
from inklay.core.colours import Colour, hex_colour
from inklay.core.errors import UsageError
from inklay.core.layout import Layout
from inklay.core.text import printable

MAX_PANELS = 1024
GAP = 16
LINE = 18
FONT = 12
LETTER = 0.62 * FONT  # a generous mean width, for fitting names without measuring them
LONGEST_NAME = 24
FILL = 0.3

INK, EDGE, DESK, PAPER = (40, 40, 46), (190, 190, 196), (240, 240, 243), (255, 255, 255)
# Okabe and Ito's set, which colour-blind readers tell apart; further classes step round the hues.
PALETTE = [
    (0, 114, 178),
    (213, 94, 0),
    (0, 158, 115),
    (204, 121, 167),
    (230, 159, 0),
    (86, 180, 233),
]


@dataclass(frozen=True)
class Panel:
    """One page of a sheet."""

    layout: Layout
    caption: str = ""
    marked: Sequence[int] = ()  # the boxes with a heavy black outline
    weights: Floats | None = None  # how strongly each box is filled, 0 to 1
    bare: bool = False  # whether to leave out outlines and names, as in a heat map


@dataclass(frozen=True)
class Sheet:
    panels: Sequence[Panel]
    classes: Sequence[str]  # a class's colour follows from its place here
    columns: int | None = None


class _Box(NamedTuple):
    corners: Sequence[float]
    fill: Colour
    opacity: float
    stroke: Colour = INK
    stroke_width: int = 0


class _Text(NamedTuple):
    x: float
    baseline: float
    text: str


def check_panel_count(count: int) -> None:
    if not 1 <= count <= MAX_PANELS:
        raise UsageError(f"a picture holds 1 to {MAX_PANELS} layouts, not {count}; write .json")


def sheet_png(sheet: Sheet) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    from inklay.formats.raster import encode_picture

    size, shapes = _shapes(sheet)
    picture = Image.new("RGB", size, DESK)
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(FONT)
    for shape in shapes:
        if isinstance(shape, _Text):
            pen.text((shape.x, shape.baseline), shape.text, INK, font, "ls")
            continue
        x0, y0, x1, y1 = map(round, shape.corners)
        corners = x0, y0, max(x1 - 1, x0), max(y1 - 1, y0)
        fill = *shape.fill, round(255 * shape.opacity)
        pen.rectangle(corners, fill, shape.stroke, shape.stroke_width)
    return encode_picture(picture, ".png")


def sheet_svg(sheet: Sheet) -> bytes:
    (width, height), shapes = _shapes(sheet)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{FONT}" '
        f'fill="{hex_colour(INK)}">'
    ]
    for shape in [_Box((0, 0, width, height), DESK, 1), *shapes]:
        if isinstance(shape, _Text):
            lines.append(
                f'<text x="{shape.x:.1f}" y="{shape.baseline:.1f}">{escape(shape.text)}</text>'
            )
            continue
        x0, y0, x1, y1 = shape.corners
        lines.append(
            f'<rect x="{x0:.2f}" y="{y0:.2f}" width="{x1 - x0:.2f}" height="{y1 - y0:.2f}" '
            f'fill="{hex_colour(shape.fill)}" fill-opacity="{shape.opacity:.2f}" '
            f'stroke="{hex_colour(shape.stroke)}" stroke-width="{shape.stroke_width}"/>'
        )
    return "\n".join([*lines, "</svg>\n"]).encode()


def _shapes(sheet: Sheet) -> tuple[tuple[int, int], list[_Box | _Text]]:
    """Return the picture's size and what is on it, from back to front."""
    panels = sheet.panels
    check_panel_count(len(panels))
    side = 320 if len(panels) <= 36 else 200 if len(panels) <= 256 else 120
    pages = np.array([panel.layout.size_wh for panel in panels], float)
    pages *= side / pages.max(1, keepdims=True)
    captioned = any(panel.caption for panel in panels)
    cell = np.maximum(pages.max(0), side / 2) + GAP + (0, LINE * captioned)
    columns = sheet.columns or math.ceil(math.sqrt(len(panels)))
    width = math.ceil(GAP + columns * cell[0])

    used = dict.fromkeys(label for panel in panels for label in panel.layout.labels)
    colours = {name: _colour(n) for n, name in enumerate(dict.fromkeys([*sheet.classes, *used]))}
    shapes: list[_Box | _Text] = []
    for place, (panel, page) in enumerate(zip(panels, pages, strict=True)):
        origin = GAP + cell * divmod(place, columns)[::-1]
        shapes += _panel(panel, origin, page, colours, named=len(used) > len(PALETTE))
        if panel.caption:
            caption = _fitted(panel.caption, cell[0])
            shapes.append(_Text(origin[0], origin[1] + page[1] + LINE - 3, caption))

    x, y = float(GAP), GAP + math.ceil(len(panels) / columns) * cell[1]
    for name in filter(used.__contains__, colours):
        text = _fitted(name, LONGEST_NAME * LETTER)
        length = LINE + LETTER * len(text) + GAP
        if x + length > width and x > GAP:
            x, y = GAP, y + LINE
        swatch = _Box((x, y, x + FONT, y + FONT), colours[name], 2 * FILL, colours[name], 1)
        shapes += [swatch, _Text(x + LINE, y + FONT - 1, text)]
        x += length
    return (width, math.ceil(y + FONT + GAP)), shapes


def _panel(
    panel: Panel, origin: Floats, page: Floats, colours: dict[str, Colour], *, named: bool
) -> Iterator[_Box | _Text]:
    yield _Box((*origin, *(origin + page)), PAPER, 1, EDGE, 1)
    boxes = panel.layout.unit_boxes.clip(0, 1) * np.tile(page, 2) + np.tile(origin, 2)
    # Small boxes go on top, or a large one would wash them out.
    for index in np.argsort(-areas(boxes), kind="stable").tolist():
        label, corners = panel.layout.labels[index], boxes[index].tolist()
        opacity = FILL if panel.weights is None else float(panel.weights[index])
        stroke = (INK, 2) if index in panel.marked else (colours[label], int(not panel.bare))
        yield _Box(corners, colours[label], opacity, *stroke)
        x0, y0, x1, y1 = corners
        # With many classes, colours alone no longer tell them apart.
        if named and not panel.bare and y1 - y0 > FONT + 2 and x1 - x0 > 4 * LETTER:
            yield _Text(x0 + 3, y0 + FONT, _fitted(label, x1 - x0))


def _fitted(text: str, width: float) -> str:
    shown, room = printable(text), round(width / LETTER)
    return shown if len(shown) <= room else shown[: room - 1] + "…"


def _colour(number: int) -> Colour:
    if number < len(PALETTE):
        return PALETTE[number]
    red, green, blue = colorsys.hsv_to_rgb(number * 0.381966 % 1, 0.8, 0.55 + 0.15 * (number % 3))
    return round(255 * red), round(255 * green), round(255 * blue)
