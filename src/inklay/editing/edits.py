"""What a user can do to a plan. Elements go by index, and points are in the note's pixels."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inklay.core.options import Detail, Guides
from inklay.core.plan import MAX_ELEMENTS, Box, Index, Point, Role

MAX_POINTS = 5000
MAX_TEXT = 20_000

Indices = Annotated[tuple[Index, ...], Meta(min_length=1, max_length=MAX_ELEMENTS)]
Points = Annotated[tuple[Point, ...], Meta(min_length=1, max_length=MAX_POINTS)]


class _Edit(Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Merge(_Edit, frozen=True):
    elements: Indices


class Lasso(_Edit, frozen=True):
    """Make one element of the ink inside a loop, whoever had it."""

    points: Points


class Cut(_Edit, frozen=True):
    """Split the element that a stroke crosses."""

    points: Points


class MoveMarks(_Edit, frozen=True):
    """Give the marks at these points to an element, or leave them out."""

    points: Points
    element: Index | None = None


class Remove(_Edit, frozen=True):
    elements: Indices


class Regroup(_Edit, frozen=True):
    """Start again from the elements that the model finds at this detail."""

    detail: Detail


class Place(_Edit, frozen=True):
    """Read `element` straight after another, or first. The model orders what follows."""

    element: Index
    after: Index | None = None


class Reorder(_Edit, frozen=True):
    """Let the model order everything again."""


class SetRole(_Edit, frozen=True):
    element: Index
    role: Role


class SetText(_Edit, frozen=True):
    element: Index
    text: Annotated[str, Meta(max_length=MAX_TEXT)]


class SetStep(_Edit, frozen=True):
    elements: Indices
    step: Literal["own", "with-previous", "skip"]


class Pin(_Edit, frozen=True):
    """Fix an element at a box on the canvas, or free it."""

    element: Index
    box: Box | None = None


class Resize(_Edit, frozen=True):
    element: Index
    factor: Annotated[float, Meta(ge=0.01, le=100)]


class Arrange(_Edit, frozen=True):
    """Change the fields of the arrangement that are given."""

    size: str | None = None
    path: str | None = None
    guides: Guides | None = None
    proposal: tuple[Box, ...] | None = None


Reshaping = Merge | Lasso | Cut | MoveMarks
Sequencing = Place | Reorder | SetRole
Placing = Pin | Resize | Arrange
Edit = Reshaping | Sequencing | Placing | Remove | Regroup | SetText | SetStep
