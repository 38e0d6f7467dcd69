"""What is to be arranged, in the canvas's pixels, and what counts as a good arrangement."""

import math
from dataclasses import dataclass, replace

import numpy as np

from inklay.arrange.tree import Block, leaves
from inklay.core.arrays import Floats
from inklay.core.boxes import centres, sizes
from inklay.core.plan import Plan

MARGIN = 0.022  # of the canvas's mean side
BASIC_GAP = 0.048  # of the mean side of an element of average area
# The most that one element may be scaled against another: just under a third.
UNEVENNESS = 1.32
NUMBER_RADIUS = 0.0125  # of the canvas's mean side
USUAL_FILL = 0.62  # the share of a tidy page that lies in elements' boxes


@dataclass(frozen=True)
class Problem:
    sizes: Floats  # at the scale of the note shrunk to the canvas, with room for a number
    limits: Floats  # how far each element may grow against the others
    wanted: Floats  # where each element is now
    room: Floats
    titled: bool
    number_room: float = 0.0  # the part of each width that is kept free for a number
    largest_scale: float = 1.0

    @staticmethod
    def of(plan: Plan, canvas: tuple[int, int], proposal: Floats) -> Problem:
        page, extent = np.array([plan.width, plan.height]), np.array(canvas, float)
        margin = min(MARGIN * math.sqrt(extent.prod()), 0.025 * extent.min())
        room = np.array([margin, margin, *(extent - margin)])
        zoom = np.array([element.zoom for element in plan.elements])[:, None]
        own = sizes(plan.boxes) * zoom * math.sqrt(extent.prod() / page.prod())
        unit = proposal if len(proposal) == len(own) else plan.boxes / np.tile(page, 2)
        middle = centres(unit) * extent
        wanted = np.hstack([middle - own / 2, middle + own / 2])
        titled = plan.elements[0].role == "title" and len(own) > 2
        # On its own page the writing should keep its size; elsewhere it should fill the page.
        largest = 1.1 if canvas == (plan.width, plan.height) else 1.8
        return Problem(own, np.full(len(own), UNEVENNESS), wanted, room, titled, 0, largest)

    @property
    def side(self) -> float:
        return math.sqrt(sizes(self.room).prod())

    @property
    def gap(self) -> float:
        return BASIC_GAP * math.sqrt(self.sizes.prod(axis=1).mean())

    @property
    def items(self) -> list[Block]:
        return leaves(self.sizes)

    @property
    def likely_scale(self) -> float:
        scale = self.side * math.sqrt(USUAL_FILL / self.sizes.prod(axis=1).sum())
        return min(scale, self.largest_scale)

    def with_numbers(self, scale: float) -> Problem:
        """Return the problem with room for a number left of each element, at about `scale`."""
        smallest = np.median(self.sizes.min(axis=1))
        spare = min(2.3 * NUMBER_RADIUS * self.side / scale, 0.45 * smallest)
        return replace(self, sizes=self.sizes + np.array([spare, 0]), number_room=spare)

    def with_outsized_shrunk(self, space: Floats, scale: float, least: float) -> Problem:
        """Shrink what would not fit `space` at `scale`, so that it does not hold back the rest."""
        factors = (space / (self.sizes * scale)).min(axis=1).clip(least, 1)
        limits = np.maximum(factors.min() * UNEVENNESS / factors, 1)
        return replace(self, sizes=self.sizes * factors[:, None], limits=limits)


@dataclass(frozen=True)
class Solution:
    path: str  # rows, columns, snake, radial, own, or nine digits
    targets: Floats
    gap: float  # the least one between two elements
    plain: bool  # a reader follows it without guides
    pages: tuple[int, ...] = ()
