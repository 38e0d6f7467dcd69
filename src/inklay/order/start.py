"""What marks the element that a note is read from: mostly, its title."""

import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats
from inklay.core.features import columns
from inklay.order.evidence import Evidence


def start_features(evidence: Evidence) -> Floats:
    """Return a row for each element. A linear model reads them: a note has just one start."""
    placed, looks = bx.on_unit_page(evidence.boxes), evidence.looks
    middle, size = bx.centres(placed), bx.sizes(placed)
    lettering = looks[:, [2, 3, 6]]
    return columns(
        np.arange(len(placed)) == bx.xy_cut_order(evidence.true_boxes)[0],
        np.exp(-11 * placed[:, :2]),
        np.exp(-6 * middle[:, 1]),
        np.exp(-5 * placed[:, :2].sum(axis=1)),
        np.exp(-8 * np.abs(middle[:, 0] - 0.5)),
        np.exp(-20 * ((middle - 0.5) ** 2).sum(axis=1)),
        middle[:, 0],
        np.log(size),
        size[:, 0] ** 2,
        looks[:, :11],
        np.exp((2, 2, 1) * (lettering - lettering.max(axis=0))),
        (evidence.numbers >= 0) & evidence.marked,
        evidence.arrows.sum(axis=0),
    )
