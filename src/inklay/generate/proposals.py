"""Choosing, among samples for given classes, those that content can really be put into."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inklay.core.boxes import areas, intersections, sizes
from inklay.core.layout import Layout, LayoutSet
from inklay.generate.decoding import Sampling
from inklay.generate.model import LayoutModel, Wish

CANDIDATES = 8  # for each proposal
TIDY = Sampling(temperature=0.7)
THINNEST = 0.03  # of the page: a line of writing needs about this much


def best_of(
    model: LayoutModel, classes: Sequence[str], size_wh: tuple[float, float], n: int, seed: int
) -> LayoutSet:
    wish = Wish(list(classes), len(classes))
    drawn = model.sample(CANDIDATES * n, wish=wish, size_wh=size_wh, sampling=TIDY, seed=seed)
    return replace(drawn, layouts=sorted(drawn, key=_faults)[:n])


def _faults(layout: Layout) -> float:
    """Count, in boxes, what is covered or too thin, and add the share of the page left empty."""
    boxes = layout.unit_boxes
    covered = intersections(boxes[:, None], boxes).sum(1) / areas(boxes) - 1
    thin = 1 - sizes(boxes).min(1) / THINNEST
    return float(covered.sum() + np.maximum(thin, 0).sum() + max(1 - areas(boxes).sum(), 0))
