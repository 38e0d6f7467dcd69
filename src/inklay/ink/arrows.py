"""Lines that run from one element to another, and which end has the head."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import sizes
from inklay.core.features import sigmoid
from inklay.ink.masks import Components, dilated
from inklay.ink.note import Note

# In working pixels.
DASH_GAP = 7  # half of the widest gap in a dashed line
SHORTEST = 15
REACH = 110  # an arrow stops at most this far short of its element
LONGEST_CLIPPED = 250  # a stroke up to this long is taken whole where an outline clips it
MAX_LINES = 120


@dataclass(frozen=True)
class Link:
    """A line between two elements, by index."""

    start: int
    end: int
    chance: float  # that it is an arrow, and no divider or frame
    head: float  # from 0, where both ends look alike, to 1 for a plain head at `end`
    pixels: tuple[Ints, Ints]  # rows and columns

    @property
    def is_arrow(self) -> bool:
        return self.chance > 0.45 and self.head > 0.25

    @property
    def has_head(self) -> bool:
        """Tell an arrow from a divider, where the line is known to be one or the other."""
        return self.is_arrow or (self.chance > 0.2 and self.head > 0.5)


def find_links(note: Note, owners: Ints, among: Mask | None = None) -> list[Link]:
    """Return the links `among` the ink that no element owns; `owners` counts elements from 1."""
    strokes = note.strokes
    free = (owners == 0 if among is None else among) & (strokes.labels > 0)
    if not free.any():
        return []
    short = sizes(strokes.boxes).max(axis=1) < LONGEST_CLIPPED
    drawn = free | strokes.select(short & (strokes.count(free) > 0.4 * strokes.areas))
    owners = owners * ~drawn
    lines = Components.of(dilated(drawn, DASH_GAP))
    extent = sizes(lines.boxes).max(axis=1) - 2 * DASH_GAP
    extent[0] = 0
    links = []
    for label in np.argsort(-extent)[: min((extent > SHORTEST).sum(), MAX_LINES)]:
        left, top, right, bottom = lines.boxes[label]
        window = np.s_[top:bottom, left:right]
        body = lines.labels[window] == label
        if link := _link(body, body & drawn[window], np.array([left, top]), owners):
            links.append(link)
    return links


def _link(body: Mask, ink: Mask, corner: Ints, owners: Ints) -> Link | None:
    """Judge one line. The weights are rounded from a logistic fit to the train split's arrows."""
    points = np.argwhere(ink)[:, ::-1]
    along = _distance_along(body, points)
    density = cv2.blur(cv2.blur(ink.astype(np.float32), (9, 9)), (9, 9))[ink]
    length = along.max() + 1
    tail, tip = (_End.of(points + corner, d, density, owners) for d in (along, along.max() - along))
    if not tail.owner or not tip.owner or tail.owner == tip.owner:
        return None
    # A head is dense and wide; failing that, arrows mostly run right and down.
    forward = tip.bulk - tail.bulk + 0.6 * (tip.point - tail.point).sum() / length
    ends = np.array([tail.point, tip.point])
    (leaves, left), (comes, came) = (_distances(owners, end.owner, ends) for end in (tail, tip))
    # An arrow leads away from one element and up to the other, where a divider runs along them.
    progress = min(left - leaves, comes - came) / length
    pieces = len(Components.of(ink).areas) - 1
    odds = (
        0.6 * min(abs(tip.bulk - tail.bulk), 3)
        + 2.2 * progress
        + 0.9 * np.log(len(points) / length)
    )
    odds -= 0.6 * np.log(leaves + came + 5) + 0.45 * np.log(pieces) + 0.3 * np.log(length) + 0.1
    start, end = (tail, tip) if forward > 0 else (tip, tail)
    columns, rows = (points + corner).T
    head = float(np.tanh(abs(forward) / 2))
    return Link(start.owner - 1, end.owner - 1, float(sigmoid(odds)), head, (rows, columns))


def _distances(owners: Ints, owner: int, points: Floats) -> Floats:
    """Return how far each point is from an owner's ink."""
    held = owners[::3, ::3] == owner
    rows, columns = np.divmod(np.flatnonzero(held), held.shape[1])
    apart = np.hypot(3 * columns - points[:, :1], 3 * rows - points[:, 1:])
    return np.asarray(apart.min(axis=1, initial=999))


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
            reached = np.asarray(cv2.dilate(reached, np.ones((3, 3), np.uint8)), np.uint8) & coarse
        along = step * waited[rows, columns]
        start = int(along.argmax())
    return np.asarray(along)


@dataclass(frozen=True)
class _End:
    owner: int  # the element that this end points at, from 1, or 0
    point: Floats
    bulk: float

    @staticmethod
    def of(points: Ints, along: Floats, density: Floats, owners: Ints) -> _End:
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
        bulk = 1.8 * np.log(density[along <= span].max()) + 1.2 * np.log(width)
        return _End(int(owner), points[along <= 4].mean(axis=0), float(bulk))
