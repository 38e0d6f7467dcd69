"""The structure that a layout already has, as far as it agrees with the reading order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inklay.arrange.tree import GAPS_BY_DEPTH, INNER_GAP, Block, X, Y, joined
from inklay.core.arrays import Floats
from inklay.core.boxes import centres, cut_gaps

LEVELS = 48
CUT_POSITIONS = 7
MISPLACED = 0.3  # the share of elements that a messy page has just anywhere
MAX_FITTED = 60  # the tables grow with the cube of the count


@dataclass(frozen=True)
class _Part:
    first: int
    end: int
    room: Floats


_Splitter = Callable[[_Part], tuple[int, _Part, _Part]]


def own_structure(items: list[Block], boxes: Floats, gap: float) -> Block:
    """Cut the sequence where `boxes` leave the widest gap, and again in each part."""

    def split(part: _Part) -> tuple[int, _Part, _Part]:
        free = cut_gaps(boxes[part.first : part.end])
        # Cuts that are about as clear go to the middle, which keeps the nesting shallow.
        free += 1e-3 * np.minimum(np.arange(len(free)), np.arange(len(free))[::-1])[:, None]
        at, axis = divmod(int(free.argmax()), 2)
        cut = part.first + at + 1
        return axis, _Part(part.first, cut, part.room), _Part(cut, part.end, part.room)

    return _built(items, _Part(0, len(items), boxes[0]), split, gap)


def fitted_structure(items: list[Block], boxes: Floats, gap: float, room: Floats) -> Block:
    """Return a structure that fits `room` nearly as large as any can, and keeps most `boxes`.

    Each cut is the likeliest of those that still let both parts fit, given that some elements
    are misplaced and say nothing about it.
    """
    sizes, size = np.array([item.size for item in items]), room[2:] - room[:2]
    padded = sizes + 1.3 * INNER_GAP * gap
    snug = np.sqrt(padded.prod(axis=1).sum() / size.prod())
    reach = size * 1.5 * max(snug, (padded / size).max())
    levels = np.linspace(0, 1, LEVELS + 1)[1:, None] * reach
    least = _least_lengths(padded, levels)
    scale = (size / np.stack([levels[:, X], least[Y, 0, -1]], axis=1)).min(axis=1).max()
    scale = min(0.93 * scale, 1.0)
    middle = centres(boxes)

    def split(part: _Part) -> tuple[int, _Part, _Part]:
        first, end, box = part.first, part.end, part.room
        cuts, best = np.arange(first + 1, end), []
        here = middle[first:end]
        inside = ((here > box[:2]) & (here < box[2:])).all(axis=1)
        before = (np.arange(first, end) < cuts[:, None])[:, None]
        area = (box[2:] - box[:2]).prod() / size.prod()
        for axis in (X, Y):
            low, span = box[axis], box[axis + 2] - box[axis]
            across = (box[3 - axis] - box[1 - axis]) / scale
            level = max(int(np.searchsorted(levels[:, 1 - axis], 1.03 * across)) - 1, 0)
            needs = [least[axis, first, cuts, level], least[axis, cuts, end, level]]
            head, tail = (np.minimum(need * scale / span, 1e3)[:, None] for need in needs)
            spare = 1 - head - tail
            share = np.where(spare > 0, head + spare * _STOPS, head / (head + tail))
            side = np.tanh((here[:, axis] - low - span * share[..., None]) * 30 / size[axis])
            own_share = np.where(before, share[..., None], 1 - share[..., None])
            density = np.where(before, 1 - side, 1 + side) / own_share
            odds = inside * density / 2 * (1 - MISPLACED) / MISPLACED
            gain = np.log(area + odds).sum(axis=2) + 40 * spare.clip(max=0)
            gain -= (share - head / (head + tail)) ** 2
            at, stop = divmod(int(gain.argmax()), CUT_POSITIONS)
            best.append((gain[at, stop], axis, int(cuts[at]), low + span * share[at, stop]))
        _, axis, cut, position = max(best)
        near, far = box.copy(), box.copy()
        near[axis + 2] = far[axis] = position
        return axis, _Part(first, cut, near), _Part(cut, end, far)

    return _built(items, _Part(0, len(items), room.astype(float)), split, gap)


_STOPS = np.linspace(0.02, 0.98, CUT_POSITIONS)


def _least_lengths(sizes: Floats, levels: Floats) -> Floats:
    """Return the least length along each axis of elements `first` to `end`, at each breadth."""
    total = len(sizes)
    least = np.full((2, total, total + 1, LEVELS), np.inf, np.float32)
    each = np.arange(total)
    for axis in (X, Y):
        fits = sizes[:, 1 - axis, None] <= levels[:, 1 - axis]
        least[axis, each, each + 1] = np.where(fits, sizes[:, axis, None], np.inf)
    for count in range(2, total + 1):
        first = np.arange(total - count + 1)[:, None]
        cut = first + np.arange(1, count)
        in_line = (least[:, first, cut] + least[:, cut, first + count]).min(axis=2)
        for axis in (X, Y):
            # Parts in line along the other axis, read the other way round.
            too_broad = (in_line[1 - axis][..., None] > levels[:, 1 - axis]).sum(axis=1)
            turned = np.r_[levels[:, axis], np.inf][too_broad]
            least[axis, first[:, 0], first[:, 0] + count] = np.minimum(in_line[axis], turned)
    return least


def _built(items: list[Block], whole: _Part, split: _Splitter, gap: float) -> Block:
    def build(part: _Part, depth: int, cut: tuple[int, _Part, _Part] | None) -> Block:
        if cut is None:
            return items[part.first]
        axis, parts, pending = cut[0], [], [cut[2], cut[1]]
        while pending:
            part = pending.pop()
            inner = split(part) if part.end - part.first > 1 else None
            if inner and inner[0] == axis:
                pending += [inner[2], inner[1]]
            else:
                parts.append(build(part, depth + 1, inner))
        return joined(parts, axis, gap * GAPS_BY_DEPTH[min(depth, len(GAPS_BY_DEPTH) - 1)])

    return build(whole, 0, split(whole) if len(items) > 1 else None)
