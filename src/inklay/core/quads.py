"""Turned boxes, such as lines of text: `(..., 4, 2)` corners, clockwise from the top left."""

from collections.abc import Sequence

import numpy as np

from inklay.core.arrays import Floats


def corners_of(boxes: Sequence[float] | Floats) -> Floats:
    return np.asarray(boxes, float)[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]


def quad_boxes(quads: Floats) -> Floats:
    """Return the upright box around each."""
    return np.concatenate([quads.min(axis=-2), quads.max(axis=-2)], axis=-1)


def quad_sides(quads: Floats) -> Floats:
    """Return each one's length and height, `(..., 2)`."""
    return np.asarray(np.linalg.norm(quads[..., [1, 3], :] - quads[..., :1, :], axis=-1))
