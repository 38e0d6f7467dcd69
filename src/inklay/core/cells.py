"""The design-order paper's grid: which cells an element covers, and a note's path over them."""

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import intersections


def cell_boxes(count: int) -> Floats:
    """Return the cells of a `count` × `count` grid on the unit page, row by row."""
    rows, columns = np.divmod(np.arange(count * count), count)
    return np.asarray(np.stack([columns, rows, columns + 1, rows + 1], axis=1) / count)


def cell_path(unit_boxes: Floats) -> tuple[int, ...]:
    """Return the 3×3 cells, from 0, by the mean rank of the ordered boxes that cover them."""
    cover = intersections(cell_boxes(3)[:, None], unit_boxes) ** 2
    # An empty cell goes with the elements nearest to it.
    apart = np.abs(cell_boxes(3)[:, None] - unit_boxes).sum(axis=2)
    weight = cover + 1e-7 * np.exp(-8 * apart)
    ranks = weight @ np.arange(len(unit_boxes)) / weight.sum(axis=1)
    return tuple(np.argsort(ranks.round(6), kind="stable").tolist())
