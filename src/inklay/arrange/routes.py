"""Routing an arrow between two elements, through the gaps between the others."""

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import centres, distances, gaps, grown

NEAREST_LANES = 40
_OUTWARD = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])


def route(boxes: Floats, start: int, end: int, clearance: float, canvas: Floats) -> Floats:
    """Return the corners of a level and upright line from one box to another."""
    first, second = boxes[start], boxes[end]
    others = np.delete(boxes, [start, end], axis=0)
    free = gaps(first, second)
    axis = int(free.argmax())
    if free[1 - axis] < -2 * clearance:  # they face each other
        line = np.zeros((2, 2))
        line[:, 1 - axis] = max(first[1 - axis], second[1 - axis]) - free[1 - axis] / 2
        ahead = first[axis] < second[axis]
        line[:, axis] = first[axis + 2 * ahead], second[axis + 2 * (not ahead)]
        if not _crossings(line[None], others).any():
            step = line[1] - line[0]
            inset = max(0.1, 0.5 - 5 * clearance / max(free[axis], 1e-6))
            return np.asarray(line + np.outer((inset, -inset), step))

    reach = distances(
        boxes, np.append(np.minimum(first, second)[:2], np.maximum(first, second)[2:])
    )
    near = boxes[np.argsort(reach, kind="stable")[:NEAREST_LANES]]
    lanes = grown(near, clearance)
    lines = np.concatenate(
        [_detours(first, second, clearance, np.unique(lanes[:, a::2].round()), a) for a in (0, 1)]
    ).clip(1, canvas - 1)
    legs = np.abs(np.diff(lines, axis=1)).sum(axis=2)
    cost = legs.sum(axis=1) + 4 * clearance * (legs > 0.5).sum(axis=1)
    cost += 1e5 * _crossings(lines[:, 1:-1], grown(near, 0.3 * clearance))
    line = lines[cost.argmin()]
    return np.asarray(line[np.r_[True, legs[cost.argmin()] > 0.5]])


def _detours(first: Floats, second: Floats, clearance: float, lanes: Floats, axis: int) -> Floats:
    """Return the lines from each side of one box, by way of each lane, to each of the other."""
    lines = np.zeros((4, 4, len(lanes), 6, 2))
    for box, points, shape in ((first, [0, 1, 2], (4, 1, 1, 2)), (second, [5, 4, 3], (4, 1, 2))):
        ports = np.where(_OUTWARD < 0, box[:2], np.where(_OUTWARD > 0, box[2:], centres(box)))
        for point, outside in zip(points, (0.15, 1, 1), strict=True):
            lines[..., point, :] = (ports + outside * clearance * _OUTWARD).reshape(shape)
    lines[..., 2:4, axis] = lanes[:, None]
    return lines.reshape(-1, 6, 2)


def _crossings(lines: Floats, boxes: Floats) -> Floats:
    """Count the boxes that each line runs through."""
    low = np.minimum(lines[:, 1:], lines[:, :-1])[..., None].astype(np.float32)
    high = np.maximum(lines[:, 1:], lines[:, :-1])[..., None].astype(np.float32)
    left, top, right, bottom = boxes.T.astype(np.float32)
    through = (low[:, :, 0] < right) & (high[:, :, 0] > left)
    through &= (low[:, :, 1] < bottom) & (high[:, :, 1] > top)
    return np.asarray(through.sum(axis=(1, 2)))
