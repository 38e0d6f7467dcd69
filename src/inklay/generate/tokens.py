"""What the network reads and writes: one token a box, and cues. Training and sampling share it.

A token is five integers: the class, then the left, right, top and bottom edges as grid steps. The
class after the last real one starts a sequence when it is read, and ends it when it is written.
"""

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.models.layout_file import Spec

FIELDS = 5
CLASS, LEFT, RIGHT, TOP, BOTTOM = range(FIELDS)
ANY_NUMBER = -1
# Swapping the middle two turns xyxy into left, right, top, bottom, and back.
SWAP_AXES = [0, 2, 1, 3]


def to_steps(fractions: Floats, steps: int) -> Ints:
    return (fractions * steps).clip(0, steps - 1).astype(np.int64)


def to_tokens(classes: Ints, unit_boxes: Floats, steps: int) -> Ints:
    """Return `(..., 5)` tokens for class indices and `(..., 4)` boxes on the unit page."""
    return np.concatenate([classes[..., None], to_steps(unit_boxes[..., SWAP_AXES], steps)], -1)


def to_unit_boxes(tokens: Ints, spec: Spec) -> Floats:
    """Return the boxes of `tokens`. Two edges on one step become a box half a step across."""
    half_step = 0.5 / spec.architecture.steps
    edges = []
    for positions, first, last in ((spec.steps_x, LEFT, RIGHT), (spec.steps_y, TOP, BOTTOM)):
        low, high = np.take(positions, tokens[..., first]), np.take(positions, tokens[..., last])
        flat = tokens[..., first] == tokens[..., last]
        low = np.where(flat, (low - half_step / 2).clip(0, 1 - half_step), low)
        edges += [low, np.where(flat, low + half_step, high)]
    return np.stack(edges, -1)[..., SWAP_AXES]


def boundary_token(class_count: int) -> Ints:
    return np.array([class_count, 0, 0, 0, 0])


def cue_count(class_count: int) -> int:
    return 8 + 2 * class_count


def to_cues(
    aspect: Floats,
    wanted: Ints,
    remaining: Ints,
    *,
    steered: Mask | bool = False,
    given: Mask | bool = False,
    jittered: Mask | bool = False,
) -> Floats:
    """Return what the network is told besides the boxes, for tokens of the shape of `remaining`.

    `aspect` is the page's width over its height. `wanted`, `(..., classes)`, counts the elements
    of each class that must still come, and `remaining` all that will, or is `ANY_NUMBER`. A
    `steered` layout follows such wishes, or `given` boxes, instead of a latent.
    """
    left = np.maximum(remaining, 0)
    scalars = np.broadcast_arrays(
        np.log(aspect),
        steered,
        given,
        jittered,
        remaining != ANY_NUMBER,
        np.minimum(left, 1),
        np.minimum(left, 3) / 3,
        np.log1p(left),
    )
    parts = [np.stack(scalars, -1), wanted > 0, np.log1p(wanted, dtype=np.float32)]
    return np.concatenate(parts, -1, dtype=np.float32)


def allowed_classes(wanted: Ints, remaining: Ints) -> Mask:
    """Return `(..., classes + 1)`: the classes, and the end, that still let the wishes be met."""
    free = remaining == ANY_NUMBER
    spare = free | (remaining > wanted.sum(-1))
    may_end = free | (remaining == 0)
    return np.concatenate([(wanted > 0) | spare[..., None], may_end[..., None]], -1)
