"""Where an SVG element draws. Text and markers are guessed; the painted ink corrects them later."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.drawing import Item, Kind, TextLine
from inklay.core.quads import corners_of
from inklay.formats.drawings.fonts import NARROW, is_monospaced, text_width
from inklay.formats.drawings.limits import Node
from inklay.formats.drawings.markup import parse_colour
from inklay.formats.drawings.svg_paths import (
    flatten,
    parse_length,
    parse_numbers,
    parse_transform,
    transformed,
)
from inklay.formats.drawings.svg_safety import GROUPS, href_of, name_of, nodes_by_id, references

ACROSS, DOWN = ("x", "cx", "x1", "x2", "rx", "r", "width"), ("y", "cy", "y1", "y2", "ry", "height")
_INHERITED = {"fill", "stroke", "stroke-width", "font-family", "text-anchor", "dominant-baseline"}
# With the values at which they do nothing.
_EFFECTS = {"display": ("inline",), "visibility": ("visible",)}
_EFFECTS |= dict.fromkeys(("opacity", "stroke-opacity"), ("1",))
_EFFECTS |= dict.fromkeys(("stroke-dasharray", "mask", "clip-path", "filter", "marker"), ("none",))
_EFFECTS |= dict.fromkeys(("marker-start", "marker-mid", "marker-end"), ("none",))
_RING = np.exp(2j * np.pi * np.arange(25) / 24).view(float).reshape(-1, 2)
# How far above its `y` a line of text begins, in ems.
_ASCENTS = {"text-before-edge": 0, "hanging": 0.2, "middle": 0.65, "central": 0.6}


@dataclass(frozen=True)
class Place:
    """What an element inherits from those around it."""

    matrix: Floats = field(default_factory=lambda: np.eye(3))
    style: dict[str, str] = field(default_factory=dict)
    em: float = 16.0
    within: tuple[Node, ...] = ()  # the `use` elements that led here
    viewport: tuple[float, ...] = ()  # its size, where it is not the page
    plain: bool = True  # nothing hides, fades or decorates a line


class Geometry:
    def __init__(self, root: Node, viewport: Floats) -> None:
        self.named, self._viewport = nodes_by_id(root), viewport
        self._rules: dict[str, dict[str, str]] = {}
        css = re.sub(
            r"(?s)/\*.*?(\*/|$)", "", "".join(root.xpath("//*[local-name()='style']/text()"))
        )
        for rule in css.split("}"):
            selectors, _, body = rule.rpartition("{")
            for selector in selectors.split(",")[:50]:
                self._rules.setdefault(selector.strip(), {}).update(_declarations(body[:9999]))

    def style(self, node: Node) -> dict[str, str]:
        """Return an element's own properties. Only CSS rules with one plain selector count."""
        style = dict(node.items())
        classes = (f".{name}" for name in style.get("class", "").split())
        for selector in (name_of(node), *classes, f"#{style.get('id')}") if self._rules else ():
            style |= self._rules.get(selector, {})
        return style | _declarations(style.get("style", ""))

    def length(self, node: Node, name: str, place: Place) -> float:
        whole = (place.viewport or self._viewport)[int(name in DOWN)]
        return parse_length(node.get(name), 0, float(whole), place.em)

    def inside(self, node: Node, place: Place) -> Place:
        own, matrix = self.style(node), place.matrix
        if "transform" in own:
            matrix = matrix @ parse_transform(own["transform"])
        style = place.style | {key: own[key] for key in _INHERITED & own.keys()}
        em = parse_length(own.get("font-size"), place.em, place.em, place.em)
        plain = place.plain and all(
            own[key] in _EFFECTS[key] for key in _EFFECTS.keys() & own.keys()
        )
        return Place(matrix, style, em, place.within, place.viewport, plain)

    def item(self, node: Node, place: Place) -> Item | None:
        """Return all that an element draws as one item, with no id yet."""
        if not (parts := list(self._parts(node, place))):
            return None
        if len(parts) == 1:
            return parts[0]
        kinds = {part.kind for part in parts}
        return Item(
            "",
            kinds.pop() if len(kinds) == 1 else "line" if "line" in kinds else "shape",
            [path for part in parts for path in part.paths],
            max(part.width for part in parts),
            any(part.solid for part in parts),
            [line for part in parts for line in part.lines],
        )

    def clip_box(self, node: Node, place: Place) -> Floats | None:
        """Return the box that an element is clipped to; `place` is the one inside it."""
        url = self.style(node).get("clip-path", "")
        clip = next((self.named.get(n) for n in references(node) if f"#{n}" in url), None)
        if clip is None or clip in place.within or clip.get("clipPathUnits", "u")[:1] != "u":
            return None
        within = self.inside(clip, replace(place, within=(*place.within, clip)))
        paths = [p for child in clip for part in self._parts(child, within) for p in part.paths]
        if not paths:
            return None
        return np.append(np.vstack(paths).min(axis=0), np.vstack(paths).max(axis=0))

    def _parts(self, node: Node, outside: Place) -> Iterator[Item]:
        if not name_of(node) or node in outside.within:
            return
        place = self.inside(node, outside)
        box = self.clip_box(node, place) if "url(" in "".join(node.values()) else None
        for part in self._unclipped(node, place):
            paths = part.paths if box is None else [p.clip(box[:2], box[2:]) for p in part.paths]
            yield part._replace(paths=paths)

    def _unclipped(self, node: Node, place: Place) -> Iterator[Item]:
        name = name_of(node)
        if name == "use":
            if (target := self.named.get(href_of(node)[1:])) is not None:
                is_symbol = name_of(target) == "symbol"
                place = self._entered(node, target if is_symbol else None, place)
                place = replace(place, within=(*place.within, node))
                for part in target if is_symbol else [target]:
                    yield from self._parts(part, place)
        elif name in GROUPS:
            if name == "svg":
                place = self._entered(node, node, place)
            for child in node:
                if name_of(child) and self.style(child).get("display") != "none":
                    yield from self._parts(child, place)
        elif name == "text":
            if lines := list(self._text(node, place)):
                yield Item("", "text", [line.corners for line in lines], 0, True, lines)
        elif paths := self._outline(node, place):
            style, scale = place.style, _scale_of(place.matrix)
            width = abs(parse_length(style.get("stroke-width"), 1)) * scale
            filled = style.get("fill") not in ("none", "transparent") and name != "line"
            closed = all(math.dist(path[0], path[-1]) < 1e-6 for path in paths)
            kind: Kind = "shape" if closed or filled else "line"
            kind = "picture" if name in ("image", "foreignObject") else kind
            paths = [transformed(path, place.matrix) for path in paths]
            width *= style.get("stroke", "none") != "none"
            colour = parse_colour(style.get("stroke")) if place.plain and not filled else None
            yield Item("", kind, paths, width, filled, (), colour)

    def _entered(self, node: Node, viewed: Node | None, place: Place) -> Place:
        """Return the place inside a `use` or an `svg` that shows the element `viewed`."""
        x, y, width, height = (self.length(node, k, place) for k in ("x", "y", "width", "height"))
        size = np.where((width, height), (width, height), place.viewport or self._viewport)
        view = np.array(parse_numbers("" if viewed is None else viewed.get("viewBox", "")))
        view = view if len(view) == 4 and view[2:].min() > 0 else np.append((0, 0), size)
        scale = (size / view[2:]).min() if size.all() else 1
        left, top = (x, y) + (size - scale * view[2:]) / 2 - scale * view[:2]
        matrix = place.matrix @ np.array([(scale, 0, left), (0, scale, top), (0, 0, 1)])
        viewport = place.viewport if viewed is None else tuple(view[2:])
        return replace(place, matrix=matrix, viewport=viewport)

    def _outline(self, node: Node, place: Place) -> list[Floats]:
        def lengths(*names: str) -> Floats:
            return np.array([self.length(node, name, place) for name in names])

        match name_of(node):
            case "path":
                return flatten(node.get("d", ""))
            case "polyline" | "polygon" as name:
                return flatten(f"M{node.get('points', '')}{'Z' * (name == 'polygon')}")
            case "line":
                return [lengths("x1", "y1", "x2", "y2").reshape(2, 2)]
            case "circle" | "ellipse" as name:
                radii = lengths("r", "r") if name == "circle" else lengths("rx", "ry")
                return [lengths("cx", "cy") + _RING * radii]
            case "rect" | "image" | "foreignObject":
                corner = lengths("x", "y")
                box = np.append(corner, corner + lengths("width", "height"))
                return [corners_of(box)[[0, 1, 2, 3, 0]]]
        return []

    def _text(self, node: Node, place: Place) -> Iterator[TextLine]:
        rows: list[tuple[float, float, Place, list[str]]] = []

        def visit(span: Node, within: Place) -> None:
            x, y = rows[-1][:2] if rows else (0.0, 0.0)
            if not rows or {"x", "y"} & set(span.keys()):
                x = self.length(span, "x", within) if "x" in span.attrib else x
                y = self.length(span, "y", within) if "y" in span.attrib else y
                rows.append((x, y + self.length(span, "dy", within), within, []))
            if not "".join(rows[-1][3]).strip():
                rows[-1] = (*rows[-1][:2], within, [])
            rows[-1][3].append(span.text or "")
            for child in span:
                if name_of(child) in ("tspan", "a", "textPath"):
                    visit(child, self.inside(child, within))
                rows[-1][3].append(child.tail or "")

        visit(node, place)
        for span in node.iter("{*}textPath"):  # such text lies somewhere along its path
            track = self.named.get(href_of(span)[1:])
            if track is not None and (paths := self._outline(track, place)):
                rows[0] = (paths[0][0, 0], paths[0][0, 1], *rows[0][2:])
        for x, y, within, pieces in rows:
            if words := " ".join("".join(pieces).split()):
                fixed = is_monospaced(within.style.get("font-family", ""))
                width = within.em * text_width(words, monospaced=fixed) * (1 if fixed else NARROW)
                x -= width * {"middle": 0.5, "end": 1}.get(within.style.get("text-anchor", ""), 0)
                y -= within.em * _ASCENTS.get(within.style.get("dominant-baseline", ""), 0.9)
                corners = corners_of((x, y, x + width, y + 1.15 * within.em))
                yield TextLine(transformed(corners, place.matrix), words)


def _scale_of(matrix: Floats) -> float:
    (a, b, _), (c, d, _), _ = matrix.tolist()
    return math.sqrt(abs(a * d - b * c))


def _declarations(css: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in css.split(";"))
    return {key.strip(): value.strip() for key, _, value in pairs if value}
