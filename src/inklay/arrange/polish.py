"""The paper's refinement: Metropolis-Hastings over position and size (section 3.3).

Its energies are those of O'Donovan et al.: alignment, white space and overlap. A random third of
the elements moves at each step, and each move is judged against the page as it stood.
"""

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import areas, centres, distances, intersections, sizes

# Lengths are shares of the page's mean side.
ALIGNED_WITHIN = 0.008
BREATHING_ROOM = 0.02
NEIGHBOURS = 10
TEMPERATURES = (0.05, 0.002)


def polished(
    boxes: Floats, slots: Floats, side: float, rng: np.random.Generator, steps: int, shrink: float
) -> Floats:
    """Return better boxes, each inside its slot and at most `shrink` smaller than it was.

    Where the slots do not overlap, neither can the boxes, whatever the energy says.
    """
    if (count := len(boxes)) < 2:
        return boxes
    boxes, slots = boxes / side, slots / side
    full = sizes(boxes)
    apart = distances(boxes[:, None], boxes) + np.diag(np.full(count, np.inf))
    free = (sizes(slots) - full).max() > 0.25  # far moves meet every other element
    near = np.argsort(apart, axis=1)[:, : count - 1 if free else min(NEIGHBOURS, count - 1)]
    each = np.arange(count)
    for temperature in np.geomspace(*TEMPERATURES, steps):
        others = boxes[near]
        size = full * (1 - shrink * rng.random((count, 1)) ** 3)
        stride = np.minimum(sizes(slots) - size, 0.1) / 3
        corner = centres(boxes) - size / 2 + stride * rng.normal(size=(count, 2))
        # Half of the proposals line an edge or the middle up with a neighbour's.
        mate, share = (
            others[each, rng.integers(near.shape[1], size=count)],
            rng.integers(3, size=(count, 1)) / 2,
        )
        lined_up = mate[:, :2] + share * (sizes(mate) - size)
        snaps = (rng.random((count, 2)) < 0.5) & (np.abs(lined_up - corner) < 3 * stride)
        corner = np.where(snaps, lined_up, corner).clip(slots[:, :2], slots[:, 2:] - size)
        moved = np.hstack([corner, corner + size])
        before, after = _energy(np.stack([boxes, moved]), others, full)
        accepted = after - before < -temperature * np.log(rng.random(count))
        boxes = np.where((accepted & (rng.random(count) < 0.4))[:, None], moved, boxes)
    return np.asarray(boxes * side)


def _energy(boxes: Floats, others: Floats, full: Floats) -> Floats:
    """Return each box's energy among its neighbours, `others`."""
    own = boxes[..., None, :]
    offset = own - others
    offset = np.concatenate([offset, (offset[..., :2] + offset[..., 2:]) / 2], axis=-1)
    alignment = -np.exp(-np.abs(offset).min(axis=-2) / ALIGNED_WITHIN).sum(axis=-1)
    crowding = np.exp(-distances(own, others) / BREATHING_ROOM).sum(axis=-1)
    shrunk = 1 - sizes(boxes)[..., 0] / full[:, 0]
    overlap = intersections(own, others).sum(axis=-1) / areas(boxes)
    return np.asarray(0.5 * alignment + 0.5 * crowding + 8 * shrunk + 10 * overlap)
