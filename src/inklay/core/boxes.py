"""Arithmetic on `(N, 4)` arrays of `xyxy` boxes, origin top left."""

from collections.abc import Sequence

import numpy as np

from inklay.core.arrays import Floats, Ints


def sizes(boxes: Floats) -> Floats:
    """Return widths and heights, `(..., 2)`."""
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def centres(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., :2] + boxes[..., 2:]) / 2)


def areas(boxes: Floats) -> Floats:
    return np.asarray(sizes(boxes).prod(axis=-1))


def bounds(boxes: Floats) -> Floats:
    """Return the one box around all of `boxes`."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def boxes_by(boxes: Floats, group: Ints) -> Floats:
    """Return the box around each group's boxes, in the groups' order."""
    order = np.argsort(group, kind="stable")
    starts = np.unique(group[order], return_index=True)[1]
    low = np.minimum.reduceat(boxes[order, :2], starts)
    return np.hstack([low, np.maximum.reduceat(boxes[order, 2:], starts)])


def grown(boxes: Floats, margin: float) -> Floats:
    return np.asarray(boxes + margin * np.array([-1, -1, 1, 1]))


def cores(boxes: Floats, share: float) -> Floats:
    """Take a `share` of each box's size off each side."""
    return np.asarray(boxes + share * np.tile(sizes(boxes), 2) * (1, 1, -1, -1))


def relative_to(frame: Sequence[float] | Floats, boxes: Floats) -> Floats:
    """Return `boxes` with `frame` as the unit square."""
    frame = np.asarray(frame)
    return np.asarray((boxes - np.tile(frame[:2], 2)) / np.tile(sizes(frame), 2))


def placed_on(frame: Sequence[float] | Floats, unit_boxes: Floats) -> Floats:
    """Undo `relative_to`."""
    frame = np.asarray(frame)
    return np.asarray(unit_boxes * np.tile(sizes(frame), 2) + np.tile(frame[:2], 2))


def on_unit_page(boxes: Floats) -> Floats:
    """Stretch the boxes so that together they just fill the unit square."""
    return relative_to(bounds(boxes), boxes)


def fitted_into(boxes: Floats, frame: Floats, room: Floats, largest: float = np.inf) -> Floats:
    """Move and scale `boxes` evenly, by `largest` at most, so that `frame` is centred in `room`."""
    scale = min((sizes(room) / sizes(frame)).min(), largest)
    return np.asarray((boxes - np.tile(centres(frame), 2)) * scale + np.tile(centres(room), 2))


def transposed(boxes: Floats) -> Floats:
    """Swap x and y."""
    return boxes[..., [1, 0, 3, 2]]


def gaps(first: Floats, second: Floats) -> Floats:
    """Return the free space between boxes along x and y, negative where they share a range.

    The arguments broadcast: `gaps(boxes[:, None], boxes)` gives all pairs, `(N, N, 2)`.
    """
    starts = np.maximum(first[..., :2], second[..., :2])
    return np.asarray(starts - np.minimum(first[..., 2:], second[..., 2:]))


def distances(first: Floats, second: Floats) -> Floats:
    """Return the shortest distances between boxes, 0 where they touch. Broadcasts as `gaps`."""
    return np.asarray(np.linalg.norm(gaps(first, second).clip(min=0), axis=-1))


def intersections(first: Floats, second: Floats) -> Floats:
    """Return the shared areas. Broadcasts as `gaps`."""
    return np.asarray((-gaps(first, second)).clip(min=0).prod(axis=-1))


def any_overlap(boxes: Floats, tolerance: float = 0.0) -> bool:
    """Tell whether two boxes share more than `tolerance` in both directions."""
    shared = (gaps(boxes[:, None], boxes) < -tolerance).all(axis=-1)
    return bool(np.triu(shared, 1).any())


def row_order(boxes: Floats) -> Ints:
    """Return indices row by row: a box joins a row if its top is above the first box's middle."""
    rows = np.zeros(len(boxes), int)
    row, middle = -1, -np.inf
    for index in np.argsort(boxes[:, 1], kind="stable"):
        if boxes[index, 1] >= middle:
            row, middle = row + 1, (boxes[index, 1] + boxes[index, 3]) / 2
        rows[index] = row
    return np.lexsort((boxes[:, 0], rows))


def column_order(boxes: Floats) -> Ints:
    return row_order(transposed(boxes))


def cut_gaps(boxes: Floats) -> Floats:
    """Return the free space along x and y between `boxes[:k + 1]` and the rest, `(N - 1, 2)`."""
    ends = np.maximum.accumulate(boxes[:-1, 2:], axis=0)
    return np.asarray(np.minimum.accumulate(boxes[:0:-1, :2], axis=0)[::-1] - ends)


def xy_cut_order(boxes: Floats, lean: float = 0.0) -> Ints:
    """Return indices as the widest-gap reader takes them.

    It sorts by centre along each axis, splits at the widest gap (or least overlap) in either,
    reads the top or left part first, and repeats in each part. Gaps between columns count as
    `lean` wider than they are.
    """
    order: list[int] = []
    pending = [np.arange(len(boxes))]
    while pending:
        if len(part := pending.pop()) < 2:
            order.extend(part)
        else:
            pending += widest_cut(boxes, part, lean)[::-1]
    return np.array(order, int)


def widest_cut(boxes: Floats, part: Ints, lean: float = 0.0) -> tuple[Ints, Ints]:
    """Split the indices `part` as `xy_cut_order` does, into those read first and the rest."""
    cuts = []
    for axis in (1, 0):
        ranked = part[np.argsort(boxes[part, axis] + boxes[part, axis + 2], kind="stable")]
        free = cut_gaps(boxes[ranked])[:, axis]
        at = int(free.argmax())
        cuts.append((free[at] + lean * (axis == 0), at + 1, ranked))
    _, at, ranked = max(cuts, key=lambda cut: cut[0])
    return ranked[:at], ranked[at:]
