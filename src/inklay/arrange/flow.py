"""Breaking a sequence of elements into rows or columns."""

import math
from dataclasses import dataclass

import numpy as np

from inklay.arrange.runs import Runs
from inklay.arrange.tree import GROUP_GAP, Block, X, Y, joined
from inklay.core.arrays import Floats

LEVELS = 28
DEEPEST_STACK = 3
# A stack reads as part of its row only beside an element that is nearly as tall.
STACK_OVERSHOOT = 1.25


@dataclass(frozen=True)
class Flow:
    """How the lines of a page run. `axis` is their direction: X for rows."""

    axis: int = X
    mirrored: bool = False  # from right to left
    snake: bool = False


class LineBreaker:
    """The best breaks of `items` for any limit on a line's length."""

    def __init__(self, items: list[Block], axis: int, gap: float, longest_line: float) -> None:
        self.items, self.axis, self.gap = items, axis, gap
        sizes = np.array([item.size for item in items])
        across = sizes[:, 1 - axis]
        own = np.quantile(across, np.linspace(0, 1, min(len(items), LEVELS)), method="higher")
        levels = np.unique(np.append(own, own[len(own) // 2 :: 3] * STACK_OVERSHOOT))
        passed = np.cumsum(sizes[:, axis] + gap)
        side_by_side = np.searchsorted(passed, passed + longest_line) - np.arange(len(items))
        longest = min(len(items), math.ceil(1.6 * side_by_side.max()) + 2)
        self.runs = Runs.of(sizes, axis, gap, levels, longest, DEEPEST_STACK)
        held = np.append(across, np.zeros(longest))[np.arange(len(items))[:, None] + range(longest)]
        tallest = np.maximum.accumulate(held, axis=1)[..., None]
        allowed = np.r_[0, levels[:-1]] < tallest
        allowed |= levels <= STACK_OVERSHOOT * 1.001 * tallest
        self.lengths = np.where(allowed, self.runs.lengths[:, 1:], np.inf)

    def breaks(self, limits: Floats) -> list[tuple[tuple[int, int, int], ...]]:
        """Return each limit's lines, as first element, count and thickness level."""
        total, longest = self.lengths.shape[:2]
        fits = self.lengths[..., None] <= limits.astype(np.float32)
        level = fits.argmax(axis=2)
        length = np.take_along_axis(self.lengths, level, axis=2)
        thickness = self.runs.thicknesses[level] + GROUP_GAP * self.gap
        # Among breaks that are about as compact, those with even lines look best.
        ragged = (1 - np.minimum(length / limits, 1)) ** 2 * np.median(self.runs.thicknesses)
        cost = np.where(fits.any(axis=2), thickness + 0.35 * ragged, np.inf)
        cost[:, 0] = np.where(np.isinf(cost[:, 0]), 1e9, cost[:, 0])
        rest = np.zeros((total + longest + 1, len(limits)))
        counts = np.zeros((total, len(limits)), int)
        for first in reversed(range(total)):
            options = cost[first] + rest[first + 1 : first + 1 + longest]
            counts[first], rest[first] = options.argmin(axis=0) + 1, options.min(axis=0)
        found = []
        for limit in range(len(limits)):
            lines, first = [], 0
            while first < total:
                count = int(counts[first, limit])
                lines.append((first, count, int(level[first, count - 1, limit])))
                first += count
            found.append(tuple(lines))
        return found

    def lines(self, breaks: tuple[tuple[int, int, int], ...], flow: Flow) -> list[Block]:
        lines = []
        for number, (first, count, level) in enumerate(breaks):
            backward = (flow.mirrored and self.axis == X) != (flow.snake and number % 2 == 1)
            flip = flow.mirrored and self.axis == Y
            lines.append(self.runs.block(self.items, first, count, level, backward, flip))
        return lines


def flowed_pages(
    items: list[Block], flow: Flow, gap: float, aspect: float, *, header: bool
) -> list[Block]:
    """Return ways to break `items` into lines on a page of this width ÷ height.

    With `header`, the first item stands above the rest on a line of its own.
    """
    head, body = (items[:1], items[1:]) if header else ([], items)
    sizes = np.array([item.size for item in items])
    shape = aspect if flow.axis == X else 1 / aspect
    snug = math.sqrt((sizes + gap).prod(axis=1).sum() * shape)
    least = max(0.9 * snug, sizes[:, flow.axis].max() * 1.001)
    limits = np.geomspace(least, max(1.9 * snug, 1.4 * least), 16 if len(items) < 100 else 10)
    breaker = LineBreaker(body, flow.axis, gap, limits[-1])
    pages = []
    for breaks in dict.fromkeys(breaker.breaks(limits)):
        lines = breaker.lines(breaks, flow)
        if flow.axis == Y:
            lines = [joined(lines, X, GROUP_GAP * gap, backward=flow.mirrored)]
        pages.append(joined(head + lines, Y, GROUP_GAP * gap))
    return pages
