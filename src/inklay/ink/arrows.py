"""Lines that run from one element to another, and which end has the head."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import sizes
from inklay.ink.masks import Components, dilated
from inklay.ink.note import Note

# In working pixels.
DASH_GAP = 7  # half of the widest gap in a dashed line
SHORTEST = 22
REACH = 110  # an arrow stops at most this far short of its element
MAX_LINES = 200
SURE_HEAD = 0.3


@dataclass(frozen=True)
class Link:
    """A line between two elements, by index."""

    start: int
    end: int
    head: float  # from 0, where both ends look alike, to 1 for a plain head at `end`
    spot: tuple[int, int]  # the row and column of one of its pixels


def find_links(note: Note, owners: Ints) -> list[Link]:
    """Return the links among the ink that no element owns; `owners` counts elements from 1."""
    drawn = (owners == 0) & (note.strokes.labels > 0)
    lines = Components.of(dilated(drawn, DASH_GAP))
    extent = sizes(lines.boxes).max(axis=1) - 2 * DASH_GAP
    extent[0] = 0
    links = []
    for label in np.argsort(-extent)[: min((extent > SHORTEST).sum(), MAX_LINES)]:
        left, top, right, bottom = lines.boxes[label]
        window = np.s_[top:bottom, left:right]
        body = lines.labels[window] == label
        points = np.argwhere(body & drawn[window])[:, ::-1]
        along = _distance_along(body, points)
        points = points + np.array([left, top])
        ends = [_End.of(points, reach, owners) for reach in (along, along.max() - along)]
        tail, tip = sorted(ends, key=lambda end: end.bulk)
        if tail.owner and tip.owner and tail.owner != tip.owner:
            head = 1 - tail.bulk / tip.bulk
            links.append(Link(tail.owner - 1, tip.owner - 1, head, tuple(points[0, ::-1])))
    return links


def _distance_along(body: Mask, points: Ints) -> Floats:
    """Return how far each point is from one end of `body`, going along it."""
    step = max(3, max(body.shape) // 60)
    coarse = dilated(body, step // 2)[::step, ::step].astype(np.uint8)
    rows, columns = (points // step).T[::-1]
    start = 0
    for _ in range(2):  # the furthest point from anywhere is an end
        reached = np.zeros_like(coarse)
        reached[rows[start], columns[start]] = 1
        waited, count = np.zeros(coarse.shape, np.float32), 0
        while count < (count := cv2.countNonZero(reached)):
            waited += coarse - reached
            reached = cv2.dilate(reached, np.ones((3, 3), np.uint8)) & coarse
        along = step * waited[rows, columns]
        start = int(along.argmax())
    return np.asarray(along)


@dataclass(frozen=True)
class _End:
    owner: int  # the element that this end points at, from 1, or 0
    bulk: float

    @staticmethod
    def of(points: Ints, along: Floats, owners: Ints) -> "_End":
        span = np.clip(0.4 * along.max(), 8, 36)
        near = points[along <= span]
        behind = points[along <= 2.2 * span].mean(axis=0)
        heading = near.mean(axis=0) - behind
        heading /= np.linalg.norm(heading) + 1e-6
        tip = near[(near @ heading).argmax()]
        width = np.sqrt(np.linalg.eigvalsh(np.cov(near.T, bias=True))[0].clip(min=0) + 1)
        left, top = (tip - REACH).clip(min=0)
        around = owners[top : tip[1] + REACH : 2, left : tip[0] + REACH : 2]
        offsets = 2 * np.argwhere(around)[:, ::-1] + (left, top) - tip
        # What lies ahead counts as nearer than what lies beside.
        cost = 1.8 * np.linalg.norm(offsets, axis=1) - offsets @ heading
        owner = around[around > 0][cost.argmin()] if cost.min(initial=REACH) < REACH else 0
        return _End(int(owner), float(np.sqrt(len(near) * width)))
