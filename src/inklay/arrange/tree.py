"""A layout's structure: nested rows and columns of elements. Such a layout cannot overlap."""

from dataclasses import dataclass
from functools import cached_property

from inklay.core.arrays import Floats

X, Y = 0, 1
# The least gaps, as multiples of a page's basic gap. The steps between them show the groups.
GROUP_GAP, INNER_GAP, STACK_GAP = 2.0, 1.0, 0.65
GAPS_BY_DEPTH = (GROUP_GAP, INNER_GAP, STACK_GAP, 0.5)


@dataclass(frozen=True)
class Block:
    """One element, or `parts` that follow each other along `axis`. Sizes are before scaling."""

    size: tuple[float, float]
    element: int = -1
    parts: tuple[Block, ...] = ()
    axis: int = X
    gap: float = 0.0
    backward: bool = False  # the first part is at the right or the bottom

    @cached_property
    def elements(self) -> list[int]:
        return [e for part in self.parts for e in part.elements] if self.parts else [self.element]

    @property
    def depth(self) -> int:
        return 1 + max(part.depth for part in self.parts) if self.parts else 0


def leaves(sizes: Floats) -> list[Block]:
    return [Block((width, height), index) for index, (width, height) in enumerate(sizes.tolist())]


def joined(parts: list[Block], axis: int, gap: float, *, backward: bool = False) -> Block:
    if len(parts) == 1:
        return parts[0]
    along = sum(part.size[axis] for part in parts) + gap * (len(parts) - 1)
    across = max(part.size[1 - axis] for part in parts)
    size = (along, across) if axis == X else (across, along)
    return Block(size, -1, tuple(parts), axis, gap, backward)


def largest_scale(block: Block, room: Floats) -> float:
    """Return the scale at which `block` just fits the box `room`."""
    return float(min((room[2] - room[0]) / block.size[0], (room[3] - room[1]) / block.size[1]))
