"""An Excalidraw scene: its facts, and moving its elements."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import centres, grown, sizes
from inklay.core.drawing import STILL, Content, Drawing, Edit, Link, Move, unique_ids
from inklay.formats.drawings.excalidraw_new import Fields, sign_elements
from inklay.formats.drawings.excalidraw_shapes import Shape, places_of
from inklay.formats.drawings.limits import RefusedError, check_count, check_version
from inklay.formats.drawings.markup import parse_colour, rounded_lines

NEWEST_VERSION = 2
MARGIN = 0.04  # a board has no edges; its page is this much of its mean side around the ink
DIGITS = 6
BINDINGS = ("startBinding", "endBinding")
_LENGTHS = ("width", "height", "strokeWidth", "fontSize", "baseline")


class Scene(Drawing):
    """The items are the elements that are not deleted."""

    def __init__(self, fields: Any, area: Floats | None = None) -> None:
        if not isinstance(fields, dict) or fields.get("type") != "excalidraw":
            raise RefusedError("not an Excalidraw scene; give a picture, a PDF or a drawing")
        check_version("Excalidraw", fields.get("version") or NEWEST_VERSION, NEWEST_VERSION)
        check_count(len(elements := fields.get("elements") or []))
        self.fields, self._area = fields, area
        self._places = [at for at, element in enumerate(elements) if not element.get("isDeleted")]
        self._live: list[Fields] = [elements[at] for at in self._places]
        colour = (fields.get("appState") or {}).get("viewBackgroundColor")
        self.paper = parse_colour(str(colour)) or self.paper

    @cached_property
    def _shapes(self) -> list[Shape]:
        shapes = [Shape.of(element) for element in self._live]
        # Where a label on an arrow was saved counts for nothing.
        for at, label in enumerate(shapes):
            if arrow := self._arrow_under(at, shapes):
                x, y = _label_spot(arrow.turned(arrow.corners())).tolist()
                label.x, label.y = x - label.width / 2, y - label.height / 2
        return shapes

    def _arrow_under(self, at: int, shapes: list[Shape]) -> Shape | None:
        container = self._named(self._live[at].get("containerId"))
        return shapes[container] if container is not None and shapes[container].points else None

    @cached_property
    def _index(self) -> dict[str, int]:
        return {str(e.get("id")): at for at, e in reversed(list(enumerate(self._live)))}

    def _named(self, name: object) -> int | None:
        """Return the item with this id; an id can name nothing."""
        return self._index.get(name) if isinstance(name, str) else None

    def _read(self) -> Content:
        ids = unique_ids(str(element.get("id", "")) for element in self._live)
        items = [shape.item(name) for shape, name in zip(self._shapes, ids, strict=True)]
        ties, links = [], []
        groups: dict[str, int] = {}
        for at, element in enumerate(self._live):
            held = [self._named(element.get(key)) for key in ("containerId", "frameId")]
            held += [groups.setdefault(str(group), at) for group in element.get("groupIds") or ()]
            start, end = (self._named((element.get(k) or {}).get("elementId")) for k in BINDINGS)
            if start is not None and end is not None and element.get("points"):
                links.append(Link(at, start, end))
            else:
                held += [start, end]
            ties += [(at, other) for other in held if other is not None]
        return Content(items, ties, links)

    @property
    def area(self) -> Floats:
        if self._area is not None:
            return self._area
        inked = self.content.bounds
        size = sizes(inked)
        return grown(inked, max(MARGIN * math.sqrt(size.prod()), 0.02 * size.max(), 10))

    def markup(self, indices: Iterable[int], *, draft: bool = False) -> str:
        files, parts = self.fields.get("files") or {}, []
        for at in indices:
            on_arrow = self._arrow_under(at, self._shapes)
            parts.append(self._shapes[at].markup(files, self.paper if on_arrow else None))
        return rounded_lines("".join(parts))

    def edited(self, edit: Edit) -> Self:
        live = [_moved(e, edit.moves.get(at, STILL)) for at, e in enumerate(self._live)]
        for arrow, *ends in self.content.links if edit.routes else ():
            if arrow in edit.routes:
                boxes = [edit.moves.get(at, STILL).of(self.content.boxes[at]) for at in ends]
                live[arrow] = _rerouted(live[arrow], edit.routes[arrow], boxes)
        for at, element in enumerate(live if edit.routes else ()):
            arrow_at = self._named(element.get("containerId"))
            if arrow_at is not None and arrow_at in edit.routes:
                half = np.array([element.get(side) or 0 for side in ("width", "height")]) / 2
                x, y = (_label_spot(edit.routes[arrow_at]) - half).tolist()
                live[at] = element | {"x": x, "y": y}
        elements = list(self.fields.get("elements") or [])
        for place, element in zip(self._places, live, strict=True):
            elements[place] = element
        elements += sign_elements(edit.signs, taken=self._index.keys())
        fields = self.fields | {"elements": elements} if elements else self.fields
        return type(self)(fields, self.area if edit.area is None else edit.area)


def _moved(element: Fields, move: Move) -> Fields:
    if move == STILL:
        return element
    x, y = move.of(np.array([element.get("x") or 0, element.get("y") or 0], float)).tolist()
    moved = element | {"x": round(x, DIGITS), "y": round(y, DIGITS)}
    if move.scale == 1:
        return moved

    def times(length: float) -> float:
        return round(float(length) * move.scale, DIGITS)

    def scaled(fields: Fields, *keys: str) -> Fields:
        return fields | {
            key: list(map(times, value)) if isinstance(value, list) else times(value)
            for key in keys
            if (value := fields.get(key))
        }

    moved = scaled(moved, *_LENGTHS, "lastCommittedPoint")
    if points := moved.get("points"):
        moved["points"] = (places_of(points) * move.scale).round(DIGITS).tolist()
        for place, point in zip(moved["points"], points, strict=True):
            place += point[2:]
    for key, length in (*((binding, "gap") for binding in BINDINGS), ("roundness", "value")):
        if isinstance(moved.get(key), dict):
            moved[key] = scaled(moved[key], length)
    if segments := moved.get("fixedSegments"):
        moved["fixedSegments"] = [scaled(segment, "start", "end") for segment in segments]
    return moved


def _rerouted(arrow: Fields, corners: Floats, bound_boxes: list[Floats]) -> Fields:
    """Return the arrow along `corners`, still bound to the elements that have these boxes."""
    (x, y), (width, height) = corners[0].tolist(), np.ptp(corners, axis=0).tolist()
    points = (corners - corners[0]).round(DIGITS).tolist()
    arrow = arrow | {"x": x, "y": y, "width": width, "height": height, "angle": 0, "points": points}
    resets = {"fixedSegments": None, "lastCommittedPoint": None}
    resets |= dict.fromkeys(("startIsSpecial", "endIsSpecial"))
    arrow |= {key: value for key, value in resets.items() if key in arrow}
    if len(points) > 2:  # a curve through the corners would swing into the elements beside it
        arrow |= {
            k: v for k, v in (("roundness", None), ("strokeSharpness", "sharp")) if k in arrow
        }
    for key, tip, box in zip(BINDINGS, corners[[0, -1]], bound_boxes, strict=True):
        size = sizes(box).clip(min=1e-6)
        gap = max(float((np.abs(tip - centres(box)) - size / 2).max()), 1.0)
        aim = {"focus": 0, "gap": gap, "fixedPoint": ((tip - box[:2]) / size).tolist()}
        arrow[key] = arrow[key] | {k: v for k, v in aim.items() if arrow[key].get(k) is not None}
    return arrow


def _label_spot(corners: Floats) -> Floats:
    """Excalidraw puts a label on an arrow's middle corner, or halfway along its middle leg."""
    return np.asarray((corners[len(corners) // 2] + corners[(len(corners) - 1) // 2]) / 2)
