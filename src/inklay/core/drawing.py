"""A page of a drawing file, whatever its format: its objects, and the changes to make to them.

Lengths are in the file's own units.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import bounds
from inklay.core.colours import Colour

# A `pen` stroke may be handwriting. A `line` has two free ends, and a `shape` has none.
Kind = Literal["pen", "line", "shape", "text", "picture"]


class TextLine(NamedTuple):
    corners: Floats  # (4, 2), clockwise from the top left
    text: str


class Item(NamedTuple):
    """One object. Its ink lies along its `paths`, and inside them too if it is `solid`."""

    id: str
    kind: Kind
    paths: Sequence[Floats]  # each (N, 2), none empty
    width: float = 0.0
    solid: bool = False
    lines: Sequence[TextLine] = ()
    colour: Colour | None = None  # where it is nothing but an even, opaque line


class Link(NamedTuple):
    """An arrow that is bound at both ends, by the indices of the items."""

    arrow: int
    start: int
    end: int


@dataclass(frozen=True)
class Content:
    """A page's objects in stacking order, which is mostly the order they were made in."""

    items: Sequence[Item]
    ties: Sequence[tuple[int, int]] = ()  # in one group or frame, or a label and its container
    links: Sequence[Link] = ()

    @cached_property
    def boxes(self) -> Floats:
        if not self.items:
            return np.zeros((0, 4))
        points = np.concatenate([path for item in self.items for path in item.paths])
        starts = np.cumsum([0, *(sum(map(len, item.paths)) for item in self.items[:-1])])
        rim = np.array([[item.width / 2] for item in self.items])
        low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        return np.hstack([low - rim, high + rim])

    @property
    def bounds(self) -> Floats:
        return bounds(self.boxes) if self.items else np.array([0.0, 0, 100, 100])


class Move(NamedTuple):
    """Scale about the origin, then shift."""

    scale: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def of(self, coordinates: Floats) -> Floats:
        """Return moved points or boxes."""
        shift = (self.x, self.y) * (coordinates.shape[-1] // 2)
        return np.asarray(coordinates * self.scale + shift)

    def then(self, other: Move) -> Move:
        scale = other.scale
        return Move(self.scale * scale, self.x * scale + other.x, self.y * scale + other.y)

    @property
    def inverse(self) -> Move:
        return Move(1 / self.scale, -self.x / self.scale, -self.y / self.scale)


STILL = Move()


class Sign(NamedTuple):
    """A guide to add: an arrow's shaft and head, or with a `label` a disc of radius `size`."""

    lines: Sequence[Floats]
    size: float
    colour: Colour
    label: str = ""


@dataclass(frozen=True)
class Edit:
    """What to do to a page. Items, by index, that have no move stay as they are."""

    moves: Mapping[int, Move]
    area: Floats | None = None  # the page's new box, where it changes
    routes: Mapping[int, Floats] = field(default_factory=dict)  # new corners of links' arrows
    signs: Sequence[Sign] = ()


class Drawing(ABC):
    """One page of a drawing file. It never changes: `edited` returns another."""

    units_per_inch = 96.0
    pixels_per_unit = 1.0
    paper: Colour = (255, 255, 255)
    annotates: str | None = None  # what lies under the ink, if anything does

    @cached_property
    def content(self) -> Content:
        return self._read()

    @abstractmethod
    def _read(self) -> Content: ...

    @property
    @abstractmethod
    def area(self) -> Floats:
        """The page's box."""

    @abstractmethod
    def markup(self, indices: Iterable[int], *, draft: bool = False) -> str:
        """Return SVG that shows these items and refers to nothing outside itself.

        A `draft` is good enough to analyse, and quicker.
        """

    def whole_markup(self, *, draft: bool = False) -> str:
        return self.markup(range(len(self.content.items)), draft=draft)

    @abstractmethod
    def edited(self, edit: Edit) -> Self: ...


class DrawingFile(ABC):
    """The pages of a drawing file, and all that the file holds besides."""

    pages: Sequence[Drawing]
    suffixes: tuple[str, ...]  # the formats that keep its objects, its own first

    @abstractmethod
    def encode(self, pages: Sequence[Drawing], suffix: str) -> bytes:
        """Return the file with `pages`, which are its own or edits of them."""

    @property
    def attachments(self) -> list[str]:
        """Endings that, added to the file's name, name other files that belong to it."""
        return []


def unique_ids(wanted: Iterable[str]) -> list[str]:
    """Return the ids, with its position added to any that is empty or came before."""
    ids: dict[str, None] = {}
    for position, name in enumerate(wanted):
        while not name or name in ids:
            name = f"{name}#{position}"
        ids[name] = None
    return list(ids)
