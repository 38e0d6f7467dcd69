"""From an order of grid cells to an order of elements (the design-order paper, section 3.2)."""

import math

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.boxes import intersections, row_order
from inklay.core.cells import cell_boxes

MOVES_PER_ELEMENT = 40
TEMPERATURES = (1.0, 0.01)


def rank_by_cells(unit_boxes: Floats, ranks: Ints) -> Ints:
    """Return the order with the least global ranking distance to the cells' `ranks`."""
    # An element holds each cell by its share in it; all or nothing would tie most small ones.
    holds = intersections(unit_boxes[:, None], cell_boxes(math.isqrt(len(ranks))))
    holds /= holds.sum(axis=1, keepdims=True) + 1e-12
    # `cost[m, n]`: the pairs of cells that are out of order if m is read before n.
    cost = 10 * holds @ (ranks[:, None] > ranks).astype(float) @ holds.T
    by_rows = np.argsort(row_order(unit_boxes))
    cost += 0.01 * (by_rows[:, None] > by_rows)  # within one cell
    start = np.lexsort((by_rows, holds @ ranks))
    return _annealed(start.tolist(), cost - cost.T)


def _annealed(order: list[int], regret: Floats) -> Ints:
    """Metropolis-Hastings: move one element at a time to a random place. Return the best seen."""
    rng, count = np.random.default_rng(0), len(order)
    best, distance, least = order.copy(), 0.0, 0.0
    moves = rng.integers(count, size=(MOVES_PER_ELEMENT * count, 2)).tolist()
    slack = -np.geomspace(*TEMPERATURES, len(moves)) * np.log1p(-rng.random(len(moves)))
    for (old, new), allowed in zip(moves, slack, strict=True):
        passed = order[min(new, old + 1) : max(new + 1, old)]
        change = np.sign(old - new) * regret[order[old], passed].sum()
        if change < allowed:
            order.insert(new, order.pop(old))
            if (distance := distance + change) < least - 1e-9:
                best, least = order.copy(), distance
    return np.array(best, int)
