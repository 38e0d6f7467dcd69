"""Drawing layouts again where they overlap too much."""

from collections.abc import Callable

import numpy as np

from inklay.core.layout import Layout
from inklay.metrics.layout_quality import TOUCHING, shared_areas


def overlap(layout: Layout) -> float:
    return float(shared_areas(layout.unit_boxes).sum())


def redrawn(draw: Callable[[int], list[Layout]], n: int, tries: int, limit: float) -> list[Layout]:
    """Return `n` layouts: each the first of its `tries` within the `limit`, or else their best."""
    kept = draw(n)
    for _ in range(tries - 1):
        faulty = np.flatnonzero([overlap(layout) > limit + TOUCHING for layout in kept]).tolist()
        if not faulty:
            break
        for index, other in zip(faulty, draw(len(faulty)), strict=True):
            kept[index] = min(kept[index], other, key=overlap)
    return kept
