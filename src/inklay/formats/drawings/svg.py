"""Plain SVG. The objects are the shapes and groups at the top, or at the top of a layer."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple, Self

import numpy as np
from lxml import etree

from inklay.core.arrays import Floats
from inklay.core.boxes import areas, grown, intersections, sizes
from inklay.core.colours import Colour
from inklay.core.drawing import STILL, Content, Drawing, DrawingFile, Edit, Item, unique_ids
from inklay.formats.drawings import markup
from inklay.formats.drawings.fonts import FALLBACK_FONTS
from inklay.formats.drawings.limits import MAX_OBJECTS, Node, check_count, encode_xml
from inklay.formats.drawings.svg_geometry import ACROSS, DOWN, Geometry, Place
from inklay.formats.drawings.svg_paths import parse_length, parse_numbers
from inklay.formats.drawings.svg_safety import (
    DRAWN,
    check_references,
    make_safe,
    name_of,
    references,
)

WHOLE_PAGE = 0.85  # of its area
WRAPPER_SHARE = 0.9  # a group with this much of the drawing in it only wraps the objects
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
_OBJECTS = (*DRAWN, "foreignObject")
_FONT_FAMILY = re.compile(r"font-family\s*:[^;}!]+")


class _Object(NamedTuple):
    node: Node
    outside: Floats  # the transform around it
    item: Item


class SvgDrawing(Drawing):
    def __init__(self, root: Node) -> None:
        self.root = root
        size = np.array([parse_length(root.get(side)) for side in ("width", "height")])
        view = np.array(parse_numbers(root.get("viewBox", "")))
        view = view if len(view) == 4 else np.append((0, 0), size)
        self._view = np.append(view[:2], view[:2] + view[2:]) if view[2:].min() > 0 else None
        if self._view is not None and size[0] > 0:
            self.pixels_per_unit = float(size[0] / view[2])
            self.units_per_inch /= self.pixels_per_unit
        self._geometry = Geometry(root, view[2:])

    @cached_property
    def _needed(self) -> set[str]:
        """The ids that something refers to."""
        return {name for node in self.root.iter("*") for name in references(node)}

    @cached_property
    def _all_objects(self) -> list[_Object]:
        found = self._found(self.root, self._geometry.inside(self.root, Place()))
        check_count(len(objects := list(islice(found, MAX_OBJECTS + 1))))
        return objects

    @cached_property
    def _backdrops(self) -> list[_Object]:
        """The rectangles at the bottom that are the page's paper."""
        return list(takewhile(self._is_backdrop, self._all_objects))

    @cached_property
    def _objects(self) -> list[_Object]:
        return self._all_objects[len(self._backdrops) :]

    @cached_property
    def paper(self) -> Colour:  # type: ignore[override]
        fills = (self._geometry.style(found.node).get("fill") for found in self._backdrops[::-1])
        return next(filter(None, map(markup.parse_colour, fills)), Drawing.paper)

    def _found(self, parent: Node, place: Place) -> Iterator[_Object]:
        for node in parent:
            if name_of(node) not in _OBJECTS:
                continue
            if self._is_layer(node, place):
                yield from self._found(node, self._geometry.inside(node, place))
            elif item := self._geometry.item(node, place):
                yield _Object(node, place.matrix, item)

    @cached_property
    def _drawn_count(self) -> int:
        return sum(_drawn_in(node) for node in self.root if name_of(node) in _OBJECTS)

    def _is_layer(self, node: Node, place: Place) -> bool:
        """Tell whether a group's children can move apart without changing how they look."""
        if name_of(node) != "g" or node.get("id") in self._needed:
            return False
        style, inside = self._geometry.style(node), self._geometry.inside(node, place)
        is_layer = node.get(f"{_INKSCAPE}groupmode") == "layer"
        if not is_layer and _drawn_in(node) <= WRAPPER_SHARE * self._drawn_count:
            return False
        if style.get("mask", "none") != "none" or abs(np.linalg.det(inside.matrix)) < 1e-12:
            return False
        if style.get("clip-path", "none") != "none":
            box = self._geometry.clip_box(node, inside)
            return box is not None and "clip-path" in node.attrib and self._covers_page(box)
        return True

    def _covers_page(self, box: Floats) -> bool:
        view = self._view
        return view is not None and bool(intersections(box, view) > WHOLE_PAGE * areas(view))

    def _is_backdrop(self, found: _Object) -> bool:
        plain = name_of(found.node) in ("rect", "path") and sum(map(len, found.item.paths)) <= 6
        return plain and self._covers_page(Content([found.item]).bounds)

    def _read(self) -> Content:
        ids = unique_ids(found.node.get("id", "") for found in self._objects)
        items = [o.item._replace(id=name) for o, name in zip(self._objects, ids, strict=True)]
        if not any(item.lines for item in items):  # any lettering is drawn with paths
            items = [i if i.kind == "picture" else i._replace(kind="pen") for i in items]
        holder = {n: at for at, o in enumerate(self._objects) for n in o.node.iter("*")}
        ties = []
        for node, at in holder.items():
            joined = [node.get(f"{_INKSCAPE}connection-{end}", "")[1:] for end in ("start", "end")]
            for name in (*joined, *(references(node) if name_of(node) == "textPath" else ())):
                if (other := holder.get(self._geometry.named.get(name))) is not None:
                    ties.append((at, other))
        return Content(items, ties)

    @cached_property
    def area(self) -> Floats:
        if self._view is not None:
            return self._view
        return grown(self.content.bounds, 0.04 * sizes(self.content.bounds).max() + 1)

    @cached_property
    def _definitions(self) -> str:
        """The style sheets, and all that an object may refer to."""
        needed = [node for name, node in self._geometry.named.items() if name in self._needed]
        parts = map(self._safe, [*self.root.iter("{*}style"), *needed])
        return markup.tag("defs", "".join(parts))

    def markup(self, indices: Iterable[int], *, draft: bool = False) -> str:
        return self._definitions + self._markup([self._objects[at] for at in indices])

    def whole_markup(self, *, draft: bool = False) -> str:
        return self._definitions + self._markup(self._all_objects)

    def _markup(self, chosen: list[_Object]) -> str:
        parts: list[str] = []
        opened: list[Node] = []
        for found in chosen:
            around = list(found.node.iterancestors())[::-1]
            while opened != around[: len(opened)]:
                parts.append("</g>")
                opened.pop()
            for layer in around[len(opened) :]:
                parts.append(self._opening(layer))
                opened.append(layer)
            parts.append(self._safe(found.node))
        inner = "".join(parts) + "</g>" * len(opened)
        return markup.tag("g", inner, font_family=FALLBACK_FONTS)

    def _opening(self, layer: Node) -> str:
        kept = {key: value for key, value in layer.items() if key != "clip-path"}
        return self._safe(etree.Element("g", kept)).removesuffix("/>") + ">"

    def _safe(self, node: Node) -> str:
        """Return an element as safe markup, with fonts to fall back on."""
        if not name_of(node) or name_of(node) in ("foreignObject", "script"):
            return ""
        twin = copy.deepcopy(node)
        for original, part in zip(node.iter("*"), twin.iter("*"), strict=True):
            part.attrib.update(self._percentages(original))
            if family := part.get("font-family"):
                part.set("font-family", f"{family}, {FALLBACK_FONTS}")
            if style := part.get("style"):
                part.set("style", _with_fallbacks(style))
            if name_of(part) == "style":
                part.text = _with_fallbacks(part.text or "")
        return str(etree.tostring(make_safe(twin), encoding="unicode", with_tail=False))

    def _percentages(self, node: Node) -> dict[str, str]:
        """Return the lengths that are shares of the page, in units that outlast its size."""
        return {
            key: f"{self._geometry.length(node, key, Place()):.8g}"
            for key, value in node.items()
            if value.endswith("%") and key in ACROSS + DOWN and _is_on_page(node)
        }

    def edited(self, edit: Edit) -> Self:
        root = copy.deepcopy(self.root.getroottree()).getroot()
        twin = dict(zip(self.root.iter(), root.iter(), strict=True))
        for at, move in edit.moves.items():
            if move != STILL:
                found = self._objects[at]
                self._transform(twin[found.node], found, [move.scale] * 2, (move.x, move.y))
        if edit.area is not None:
            self._resize(root, twin, edit.area)
        if edit.signs:
            guides = markup.tag("g", markup.signs_markup(edit.signs), xmlns=markup.SVG_NAMESPACE)
            root.append(etree.fromstring(guides))
        return type(self)(root)

    def _resize(self, root: Node, twin: dict[Node, Node], area: Floats) -> None:
        for node in self.root.iterdescendants("*"):
            twin[node].attrib.update(self._percentages(node))
        root.set("viewBox", markup.view_box(area))
        for side, length in zip(("width", "height"), sizes(area), strict=True):
            if parse_length(root.get(side)):
                root.set(side, f"{length * self.pixels_per_unit:.8g}")
        for found in self._backdrops:
            box = Content([found.item]).bounds
            stretch = sizes(area) / sizes(box)
            self._transform(twin[found.node], found, stretch, area[:2] - stretch * box[:2])
        for layer in {n for found in self._objects for n in found.node.iterancestors()} - {
            self.root
        }:
            twin[layer].attrib.pop("clip-path", None)  # it was the old page

    def _transform(
        self, node: Node, found: _Object, scale: Iterable[float], shift: Iterable[float]
    ) -> None:
        (across, down), (x, y) = scale, shift
        on_page = np.array([(across, 0, x), (0, down, y), (0, 0, 1)])
        local = np.linalg.solve(found.outside, on_page @ found.outside)
        matrix = f"matrix({markup.numbers(local[:2].T, 8)})"
        # A clone would follow its original's own transform, and CSS would override it.
        style = self._geometry.style(node)
        by_css = style.get("transform") != node.get("transform") or "transform-origin" in style
        if by_css or node.get("id") in self._needed or name_of(node) == "svg":
            group = etree.Element(node.tag.removesuffix(name_of(node)) + "g", transform=matrix)
            group.tail, node.tail = node.tail, None
            node.getparent().replace(node, group)
            group.append(node)
        else:
            node.set("transform", f"{matrix} {node.get('transform', '')}".strip())


class SvgFile(DrawingFile):
    suffixes = (".svg",)

    def __init__(self, root: Node) -> None:
        tops = root.xpath("count(*) + count(*[@*[local-name()='groupmode']]/*)")
        crowded = root.xpath(f"count(//*[*[{MAX_OBJECTS + 1}]]/*)")
        check_count(max(tops, crowded))  # before the slower work
        check_references(root)
        self.pages = [SvgDrawing(root)]

    def encode(self, pages: Sequence[Drawing], suffix: str) -> bytes:
        (page,) = pages
        assert isinstance(page, SvgDrawing)
        return encode_xml(page.root)


def _with_fallbacks(css: str) -> str:
    return _FONT_FAMILY.sub(rf"\g<0>, {FALLBACK_FONTS}", css)


def _drawn_in(node: Node) -> int:
    return sum(name_of(part) in DRAWN and name_of(part) != "g" for part in node.iter("*"))


def _is_on_page(node: Node) -> bool:
    around = list(map(name_of, node.iterancestors()))
    return name_of(node) in DRAWN and not {"svg", "symbol", "pattern", "mask"} & set(around[:-1])
