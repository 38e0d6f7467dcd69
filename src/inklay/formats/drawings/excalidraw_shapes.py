"""What an Excalidraw element looks like: clean lines, without the program's hand-drawn wobble."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from inklay.core.arrays import Floats
from inklay.core.colours import Colour, hex_colour
from inklay.core.drawing import Item, Kind, TextLine
from inklay.core.quads import corners_of
from inklay.formats.drawings import markup
from inklay.formats.drawings.fonts import NARROW
from inklay.formats.drawings.markup import numbers, tag
from inklay.formats.drawings.svg_safety import safe_url
from inklay.formats.drawings.typeset import Paragraph

FONTS = {1: "Virgil", 2: "Helvetica", 3: "Cascadia", 5: "Excalifont", 6: "Nunito", 7: "Lilita One"}
FONTS |= {8: "Comic Shanns Mono", 9: "Liberation Sans"}
PEN_WIDTH = 2.3  # a freehand stroke at usual speed, against its `strokeWidth`
FRAME_NAME_SIZE = 14
LOOP_GAP = 8  # a line whose ends are this near is closed, and can be filled
FRAMES = ("frame", "magicframe")
EMBEDS = ("image", "embeddable", "iframe")
_DASHES = {"dashed": (8, 8), "dotted": (1.5, 6)}
_HATCHED_OPACITY = {"hachure": 0.3, "zigzag": 0.4, "cross-hatch": 0.5}
_CIRCLE = np.exp(2j * np.pi * np.arange(41) / 40).view(float).reshape(-1, 2)


class Shape(msgspec.Struct, rename="camel"):
    """The fields that say how an element looks, checked and with their defaults."""

    type: str = ""
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    angle: float = 0
    points: list[Any] = []
    stroke_color: str = "#1e1e1e"
    background_color: str = "transparent"
    fill_style: str = "solid"
    stroke_style: str = "solid"
    stroke_width: float = 1
    opacity: float = 100
    roundness: Any = None
    stroke_sharpness: str = "sharp"
    start_arrowhead: str = ""
    end_arrowhead: str = ""
    text: str = ""
    font_size: float = 20
    font_family: Any = 1
    text_align: str = "left"
    auto_resize: bool = True
    name: str = ""
    file_id: str = ""
    crop: dict[str, Any] = {}
    scale: Any = (1, 1)

    @staticmethod
    def of(element: dict[str, Any]) -> Shape:
        fields = {"endArrowhead": "arrow"} | element if element["type"] == "arrow" else element
        given = {key: value for key, value in fields.items() if value is not None}
        return msgspec.convert(given, Shape, strict=False)

    @property
    def box(self) -> Floats:
        """Before it is turned, and for one without points."""
        corners = np.array([(self.x, self.y), (self.x + self.width, self.y + self.height)])
        return np.sort(corners, axis=0).ravel()

    @property
    def is_round(self) -> bool:
        return bool(self.roundness) or self.stroke_sharpness == "round"

    def corners(self) -> Floats:
        return np.asarray(places_of(self.points) + np.array([self.x, self.y]))

    def turned(self, points: Floats) -> Floats:
        if not self.angle:
            return points
        middle, cos, sin = _middle(self.outline()), math.cos(self.angle), math.sin(self.angle)
        return np.asarray((points - middle) @ np.array([(cos, sin), (-sin, cos)]) + middle)

    def outline(self) -> Floats:
        """Return the line that the pen follows, before it is turned."""
        if self.points:
            points = self.corners()
            curved = self.is_round and self.type != "freedraw" and len(points) > 2
            return _curve(points) if curved else points
        box = self.box
        if self.type in ("ellipse", "diamond"):
            ring = _CIRCLE[:: 1 if self.type == "ellipse" else 10]
            return np.asarray((box[:2] + box[2:] + ring * (box[2:] - box[:2])) / 2)
        return corners_of(box)[[0, 1, 2, 3, 0]]

    def paragraph(self) -> Paragraph | None:
        if self.type in FRAMES:
            leading = 1.4 * FRAME_NAME_SIZE
            return Paragraph(self.name, "", FRAME_NAME_SIZE, self.x, self.y - leading, leading)
        if self.type != "text":
            return None
        leading = self.height / (self.text.count("\n") + 1) or 1.25 * self.font_size
        align = {"center": 0.5, "right": 1.0}.get(self.text_align, 0.0)
        font = FONTS.get(self.font_family, "") if isinstance(self.font_family, int) else ""
        size = self.font_size
        plain = Paragraph(self.text, font, size, self.x, self.y, leading, 1, self.width, align)
        # The stored width is that of the longest line, unless the author has set it.
        stretch = self.width / max(*plain.widths, 1e-6) or NARROW
        return replace(plain, stretch=min(stretch, 1.25 if self.auto_resize else NARROW))

    def item(self, name: str) -> Item:
        outline, paragraph = self.outline(), self.paragraph()
        lines = paragraph.lines if paragraph else []
        paths = [outline, *(head for head, _ in self._heads(outline))]
        paths += [line.corners for line in lines if self.type in FRAMES]
        paths = [self.turned(path) for path in paths]
        lines = [TextLine(self.turned(corners), text) for corners, text in lines]
        kinds: dict[str, Kind] = {"text": "text", "freedraw": "pen"}
        kind = kinds.get(self.type, "shape" if _is_closed(outline) else "line")
        if kind == "text" or self.type in EMBEDS:
            return Item(name, kind if kind == "text" else "picture", paths, 0, True, lines)
        solid = self._fill(outline) is not None
        plain = kind == "pen" and not solid and self.opacity == 100 and len(outline) > 1
        colour = markup.parse_colour(self.stroke_color) if plain else None
        return Item(name, kind, paths, self._line_width, solid, lines, colour)

    def markup(self, files: Mapping[str, Any], backing: Colour | None = None) -> str:
        """With a `backing`, paper of that colour hides what lies behind."""
        outline, paragraph = self.outline(), self.paragraph()
        colour = _paint(self.stroke_color) or "none"
        if self.type in EMBEDS:
            inner = self._picture(files)
        else:
            inner = "" if self.type == "text" else self._lines(outline, colour)
        if backing:
            inner += markup.rectangle(self.box, fill=hex_colour(backing))
        if paragraph:
            inner += paragraph.markup("#999" if self.type in FRAMES else colour)
        if not self.angle and self.opacity == 100:
            return inner
        turn = f"rotate({math.degrees(self.angle):.3f} {numbers(_middle(outline))})"
        return tag("g", inner, transform=turn, opacity=self.opacity / 100)

    @property
    def _line_width(self) -> float:
        return abs(self.stroke_width) * (PEN_WIDTH if self.type == "freedraw" else 1)

    def _fill(self, outline: Floats) -> str | None:
        fillable = self.type != "arrow" and self.background_color != "transparent"
        return _paint(self.background_color) if fillable and _is_closed(outline) else None

    def _lines(self, outline: Floats, colour: str) -> str:
        width, fill = self._line_width, self._fill(outline)
        dashes = _DASHES.get(self.stroke_style) if self.type != "freedraw" else None
        style: dict[str, Any] = {
            "stroke": "#bbb" if self.type in FRAMES else colour,
            "stroke_width": width,
            "stroke_dasharray": dashes and f"{dashes[0]} {dashes[1] + width:.2f}",
            "fill": fill,
            "fill_opacity": fill and _HATCHED_OPACITY.get(self.fill_style),
        }
        if self.type == "ellipse" and self.width and self.height:
            return markup.rectangle(self.box, rx=abs(self.width), ry=abs(self.height), **style)
        if self.type == "rectangle" and self.is_round:
            radius = min(abs(self.width) / 4, abs(self.height) / 4, 32)
            return markup.rectangle(self.box, rx=radius, **style)
        dot = "h.01" * (len(outline) < 3 and self.type == "freedraw")
        return tag("path", d=f"M{numbers(outline)}{dot}", **style) + "".join(
            tag("path", d=f"M{numbers(head)}", stroke=colour, stroke_width=width, fill=inside)
            for head, filled in self._heads(outline)
            for inside in [colour if filled else None]
        )

    def _heads(self, outline: Floats) -> list[tuple[Floats, bool]]:
        """Return each arrowhead's line, and whether it is filled."""
        heads = []
        for style, way in ((self.start_arrowhead, 1), (self.end_arrowhead, -1)):
            if not style or self.type != "arrow" or len(outline) < 2:
                continue
            tip, before = (complex(*point) for point in outline[::way][:2])
            leg = math.dist(*(point[:2] for point in self.points[::way][:2]))
            size = min(25 if style == "arrow" else 15, leg / 2)
            back = (before - tip) / (abs(before - tip) or 1) * size
            form = {
                "bar": [0.5j, -0.5j],
                "dot": 0.4 * _CIRCLE[::4] @ (1, 1j),
                "circle": 0.4 * _CIRCLE[::4] @ (1, 1j),
                "triangle": [0, 0.9 + 0.42j, 0.9 - 0.42j, 0],
                "diamond": [0, 0.7 + 0.35j, 1.4, 0.7 - 0.35j, 0],
            }.get(style.removesuffix("_outline"), [0.94 + 0.34j, 0, 0.94 - 0.34j])
            line = (tip + back * np.array(form, complex)).view(float).reshape(-1, 2)
            heads.append((line, style in ("dot", "circle", "triangle", "diamond")))
        return heads

    def _picture(self, files: Mapping[str, Any]) -> str:
        box, crop = self.box, self.crop
        url = safe_url(str(files.get(self.file_id, {}).get("dataURL", "")))
        inner = markup.picture(box, url)
        if crop and url:
            window = [float(crop[key]) for key in ("x", "y", "width", "height")]
            whole = markup.picture((0, 0, crop["naturalWidth"], crop["naturalHeight"]), url)
            (x, y), (width, height) = box[:2].tolist(), (box[2:] - box[:2]).tolist()
            place = {"x": x, "y": y, "width": width, "height": height}
            view = numbers(np.array(window))
            inner = tag("svg", whole, viewBox=view, preserveAspectRatio="none", **place)
        flip = np.where(np.array(self.scale if self.type == "image" else 1, float) < 0, -1, [1, 1])
        shift = (box[:2] + box[2:]) * (flip < 0)
        return tag("g", inner, transform=f"translate({numbers(shift)}) scale({numbers(flip)})")


def places_of(points: list[Any]) -> Floats:
    """Return an element's points, `(N, 2)`. In old files some have their pressure as well."""
    flat = np.fromiter(chain.from_iterable(points), float)
    plain = len(flat) == 2 * len(points)
    return np.asarray(flat if plain else [point[:2] for point in points], float).reshape(-1, 2)


def _paint(colour: str) -> str | None:
    return colour if markup.parse_colour(colour) else None


def _is_closed(outline: Floats) -> bool:
    return len(outline) > 2 and math.dist(outline[0], outline[-1]) <= LOOP_GAP


def _middle(points: Floats) -> Floats:
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)


def _curve(points: Floats, steps: int = 8) -> Floats:
    """Return a Catmull-Rom spline through the points."""
    padded = np.vstack([points[:1], points, points[-1:]])
    slopes = (padded[2:] - padded[:-2]) / 2
    t = np.arange(steps)[:, None, None] / steps
    spans = (
        (1 + 2 * t) * (1 - t) ** 2 * points[:-1]
        + t * (1 - t) ** 2 * slopes[:-1]
        + t**2 * (3 - 2 * t) * points[1:]
        + t**2 * (t - 1) * slopes[1:]
    )
    return np.vstack([spans.swapaxes(0, 1).reshape(-1, 2), points[-1:]])
