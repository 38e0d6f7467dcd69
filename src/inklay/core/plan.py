"""The plan: everything decided about a note, as plain frozen data."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from inklay.core.arrays import Floats
from inklay.core.errors import InputError
from inklay.core.options import Arrangement

PLAN_FORMAT = "inklay-plan"
PLAN_VERSION = 1
MAX_ELEMENTS = 500

Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]
Side = Annotated[int, Meta(ge=1, le=1_000_000)]
Chance = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0)]
Point = tuple[Coordinate, Coordinate]
Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Polygon = Annotated[tuple[Point, ...], Meta(min_length=3)]
Role = Literal["title", "body", "credit"]
MarkKind = Literal["arrow", "divider", "border", "removed"]


class Shape(Struct, frozen=True, omit_defaults=True):
    """Some of a note's ink. `box` is `xyxy` in the pixels of the upright input."""

    box: Box
    outline: tuple[Polygon, ...] = ()
    objects: tuple[str, ...] = ()  # in a drawing file, the ids of the objects that it holds

    def __post_init__(self) -> None:
        x0, y0, x1, y1 = self.box
        if x1 <= x0 or y1 <= y0:
            raise ValueError("a box is x0, y0, x1, y1 with x0 < x1 and y0 < y1")

    @property
    def polygons(self) -> tuple[Polygon, ...]:
        """The outline, or the box where there is none."""
        x0, y0, x1, y1 = self.box
        return self.outline or (((x0, y0), (x1, y0), (x1, y1), (x0, y1)),)


class Element(Shape, frozen=True):
    """The smallest piece of a note that can move alone without losing its meaning."""

    role: Role = "body"
    text: str | None = None
    number: int | str | None = None  # a sequence number written on the element
    confidence: Chance | None = None  # that this element follows the one before
    zoom: Annotated[float, Meta(ge=0.1, le=10)] = 1.0  # a user's resizing, against the others
    pin: Box | None = None  # where on the canvas a user fixed it
    step: Literal["own", "with-previous", "skip"] = "own"  # its part in a presentation
    target: Box | None = None
    page: Index | None = None


class Mark(Shape, frozen=True):
    """Ink between the elements, which the tidied page leaves out."""

    kind: MarkKind = "divider"


class Connector(Struct, frozen=True):
    """A drawn arrow between two elements, by index."""

    start: Index = field(name="from")
    end: Index = field(name="to")


class Guide(Struct, frozen=True, omit_defaults=True):
    """What is drawn on the canvas besides the ink.

    A `number` is a disc of radius `size` at its one point. A `step` arrow shows the path and a
    `connector` stands for one of the author's arrows; their `size` is the line's width.
    """

    kind: Literal["number", "step", "connector"]
    points: tuple[Point, ...]
    size: float
    label: str = ""
    page: Index = 0


class Plan(Struct, frozen=True, omit_defaults=True):
    """A note's elements in reading order and, once arranged, their places on a canvas."""

    width: Side
    height: Side
    elements: Annotated[tuple[Element, ...], Meta(max_length=MAX_ELEMENTS)]
    connectors: tuple[Connector, ...] = ()
    marks: tuple[Mark, ...] = ()
    sheet: tuple[Point, Point, Point, Point] | None = None  # clockwise from the top left
    line_height: Annotated[float, Meta(gt=0)] | None = None  # of the body writing, in pixels
    arrangement: Arrangement | None = None
    canvas: tuple[Side, Side] | None = None
    guides: tuple[Guide, ...] = ()
    meta: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if any(max(link.start, link.end) >= len(self.elements) for link in self.connectors):
            raise ValueError("a connector names an element that the plan does not have")

    @property
    def boxes(self) -> Floats:
        """The elements' boxes, `(N, 4)`."""
        return np.array([element.box for element in self.elements], float).reshape(-1, 4)

    @property
    def targets(self) -> Floats:
        """The elements' boxes on the canvas, `(N, 4)`, once arranged."""
        return np.array([element.target for element in self.elements], float).reshape(-1, 4)

    def check_fits(self, name: str, size_wh: tuple[int, int]) -> None:
        """Refuse a plan that was made for a picture of another size."""
        if (self.width, self.height) != size_wh:
            raise InputError(
                f"{name}: the plan is for a picture of {self.width}×{self.height} pixels, not "
                f"{size_wh[0]}×{size_wh[1]}; make a new one with `inklay read`"
            )

    def unarranged(self) -> Plan:
        """Return the plan without what arranging added."""
        elements = tuple(replace(element, target=None, page=None) for element in self.elements)
        meta = {key: value for key, value in self.meta.items() if key != "path"}
        return replace(self, elements=elements, canvas=None, guides=(), meta=meta)

    def reordered(self, order: Iterable[int]) -> Plan:
        """Return the elements at the indices `order`; connectors follow their elements."""
        place = {int(old): new for new, old in enumerate(order)}
        connectors = tuple(
            Connector(place[link.start], place[link.end])
            for link in self.connectors
            if link.start in place and link.end in place
        )
        elements = tuple(self.elements[old] for old in place)
        return replace(self, elements=elements, connectors=connectors)


def as_box(values: Iterable[float]) -> Box:
    """Return four numbers as a plan's box, to a hundredth of a pixel."""
    x0, y0, x1, y1 = (round(float(value), 2) for value in values)
    return x0, y0, x1, y1


def as_points(points: Floats) -> tuple[Point, ...]:
    """Return `(N, 2)` coordinates as a plan's points, to a tenth of a pixel."""
    return tuple((x, y) for x, y in np.round(np.asarray(points, float), 1).tolist())
