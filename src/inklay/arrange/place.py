"""From a structure to boxes on the canvas: evenly spaced, or near where the elements were."""

from dataclasses import dataclass, field

import numpy as np

from inklay.arrange.tree import Block, X, Y, largest_scale
from inklay.core.arrays import Floats

# A gap inside a group is at most this share of the gap around the group.
GAP_RATIO = 0.62
WIDEST_GAP = 2.6  # as a multiple of the least


@dataclass
class Placer:
    """Places blocks at `scale`, and collects each element's box in `targets`."""

    count: int
    scale: float
    targets: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.targets = np.zeros((self.count, 4))
        self._widths = np.zeros(self.count)
        self._sizes: dict[int, list[float]] = {}

    def grow(self, block: Block, space: list[float], limits: Floats) -> list[float]:
        """Let the elements grow into `space`, each by up to its limit. Return the block's size."""
        if not block.parts:
            fit = min(space[X] / block.size[X], space[Y] / block.size[Y])
            scale = min(fit, self.scale * limits[block.element])
            size = [block.size[X] * scale, block.size[Y] * scale]
            self._widths[block.element] = size[X]
        else:
            axis, gaps = block.axis, block.gap * self.scale * (len(block.parts) - 1)
            least = [part.size[axis] * self.scale for part in block.parts]
            wanted = [
                part.size[axis] * min(space[1 - axis] / part.size[1 - axis], self.scale * most)
                for part, most in ((part, limits[part.elements].max()) for part in block.parts)
            ]
            spare = space[axis] - gaps - sum(least)
            granted = min(spare / max(sum(wanted) - sum(least), 1e-9), 1)
            size, unused = [0.0, 0.0], 0.0
            size[axis] = gaps
            for part, low, high in zip(block.parts, least, wanted, strict=True):
                slot = list(space)
                slot[axis] = low + granted * (high - low) + unused
                grown = self.grow(part, slot, limits)
                unused = slot[axis] - grown[axis]
                size[axis] += grown[axis]
                size[1 - axis] = max(size[1 - axis], grown[1 - axis])
        self._sizes[id(block)] = size
        return size

    def scales(self, sizes: Floats) -> Floats:
        """Return each grown element's scale."""
        return np.asarray(self._widths / sizes[:, X])

    def worth(self, sizes: Floats) -> float:
        """Rate the grown elements: large writing is good, and so is even writing."""
        scales = self.scales(sizes)
        return float(np.median(scales) ** 0.4 * scales.mean() ** 0.3 * scales.min() ** 0.3)

    def evenly(
        self,
        block: Block,
        room: list[float],
        widest: float,
        *,
        fill: bool = False,
        snake: bool = False,
    ) -> None:
        """Centre a grown block in `room`, with equal gaps of at most `widest`.

        With `fill` its parts spread from side to side. The lines of a `snake` do, so that each
        begins where the last one ended.
        """
        size = self._sizes[id(block)]
        if not block.parts:
            left, top = ((room[a] + room[a + 2] - size[a]) / 2 for a in (X, Y))
            self.targets[block.element] = left, top, left + size[X], top + size[Y]
            return
        axis, count, least = block.axis, len(block.parts), block.gap * self.scale
        spare = room[axis + 2] - room[axis] - size[axis]
        gap = max(least, min(least + spare / (count - 0.3), WIDEST_GAP * least, widest))
        if fill:
            gap = least + spare / (count - 1 if spare < 0.5 * size[axis] else count)
        start = room[axis] + (spare - (gap - least) * (count - 1)) / 2
        for part in block.parts[:: -1 if block.backward else 1]:
            slot = list(room)
            slot[axis], slot[axis + 2] = start, start + self._sizes[id(part)][axis]
            if not part.parts or part.axis != axis:
                self._level(slot, block, part)
            inner = GAP_RATIO * gap if part.gap < block.gap else gap
            self.evenly(part, slot, inner, fill=snake and part.axis != axis)
            start = slot[axis + 2] + gap

    def _level(self, slot: list[float], block: Block, part: Block) -> None:
        """Hang the parts of a row from one line: a reader looks for the next one at the top."""
        if block.axis == X:
            tallest, own = self._sizes[id(block)][Y], self._sizes[id(part)][Y]
            spare = slot[3] - slot[1] - tallest
            slack = spare * min(1, (own / tallest) ** 2) if part.parts else 0
            slot[1] += 0 if any(p.parts for p in block.parts) and spare > 1 else spare / 2
            slot[3] = slot[1] + own + slack

    def nearby(self, block: Block, room: list[float], wanted: Floats, limits: Floats) -> None:
        """Put each element as near its `wanted` box as the block's structure allows.

        One that has room to spare there grows, by up to its limit.
        """
        if not block.parts:
            most = min(largest_scale(block, np.array(room)), self.scale * limits[block.element])
            box, scale = wanted[block.element].tolist(), max(self.scale, most)
            middle = [(box[axis] + box[axis + 2]) / 2 for axis in (X, Y)]
            if not all(room[axis] <= middle[axis] <= room[axis + 2] for axis in (X, Y)):
                # It was elsewhere, which says nothing about here.
                middle = [(room[axis] + room[axis + 2]) / 2 for axis in (X, Y)]
            for axis in (X, Y):
                length = block.size[axis] * scale
                start = min(max(middle[axis] - length / 2, room[axis]), room[axis + 2] - length)
                self.targets[block.element, axis::2] = start, start + length
            return
        axis, gap = block.axis, block.gap * self.scale
        parts = block.parts[:: -1 if block.backward else 1]
        lengths = [part.size[axis] * self.scale + gap for part in parts]
        start, end = room[axis], room[axis + 2] + gap
        boxes = [wanted[part.elements][:, axis::2] for part in parts]
        for index, part in enumerate(parts):
            low, high = start + lengths[index], end - sum(lengths[index + 1 :])
            stop = high
            if index + 1 < len(parts):
                ends, starts = boxes[index][:, 1] + gap, boxes[index + 1][:, 0]
                stop = _fairest_border(ends, starts, low, high, start, end, lengths[index:])
            slot = list(room)
            slot[axis], slot[axis + 2] = start, stop - gap
            self.nearby(part, slot, wanted, limits)
            start = stop


_BORDER_STOPS = np.linspace(0, 1, 17)


def _fairest_border(
    ends: Floats,
    starts: Floats,
    low: float,
    high: float,
    start: float,
    end: float,
    lengths: list[float],
) -> float:
    """Return where, from `low` to `high`, a border cuts least into the boxes on either side."""
    borders = low + max(high - low, 0) * _BORDER_STOPS
    reach = 0.06 * (end - start)
    cutting = np.append(ends[:, None] - borders, borders - starts[:, None], axis=0).clip(min=0)
    fair = start + (end - start) * lengths[0] / sum(lengths)
    cost = np.minimum(cutting, reach).sum(axis=0) + 0.05 * np.abs(borders - fair)
    return float(borders[cost.argmin()])
