"""How tidy layouts are, and how their classes and boxes are spread, all on the unit page."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import areas, centres, intersections, sizes
from inklay.core.layout import Layout

GRID_STEPS = 32
# Boxes that only touch can share this much through rounding error.
TOUCHING = 1e-12


class Tidiness(NamedTuple):
    """Means over layouts."""

    iou: float  # over the pairs that intersect
    overlap: float  # the summed area that pairs share
    alignment: float  # summed over boxes: the distance to the nearest other's corner or centre
    column_alignment: float  # Lee et al.'s (the paper's Table 5): the same for left, middle, right


def centre_and_size(boxes: Floats) -> Floats:
    return np.concatenate([centres(boxes), sizes(boxes)], -1)


def on_grid(unit_boxes: Floats) -> Floats:
    """Round centres and sizes as the paper's 32-step discretisation does."""
    rounded = np.round(centre_and_size(unit_boxes) * (GRID_STEPS - 1)) / (GRID_STEPS - 1)
    middle, half = rounded[:, :2], rounded[:, 2:] / 2
    return np.hstack([middle - half, middle + half])


def shared_areas(boxes: Floats) -> Floats:
    """Return the area that each pair shares, once: above the diagonal of `(N, N)`."""
    return np.triu(intersections(boxes[:, None], boxes), 1)


def tidiness(layouts: Iterable[Layout], *, grid: bool = False) -> Tidiness:
    pages = (on_grid(layout.unit_boxes) if grid else layout.unit_boxes for layout in layouts)
    return Tidiness(*np.mean([_tidiness(boxes) for boxes in pages], 0).tolist())


def _tidiness(boxes: Floats) -> Tidiness:
    if len(boxes) < 2:
        return Tidiness(0, 0, 0, 0)
    area, shared = areas(boxes), shared_areas(boxes)
    first, second = np.nonzero(shared > TOUCHING)
    common = shared[first, second]
    iou = (common / (area[first] + area[second] - common)).mean() if len(common) else 0.0
    points = np.stack([boxes[:, :2], centres(boxes), boxes[:, 2:]], 1)
    apart = np.abs(points[:, None] - points)
    apart[np.diag_indices(len(boxes))] = np.inf
    return Tidiness(
        iou, common.sum(), apart.mean(-1).min((1, 2)).sum(), apart[..., 0].min((1, 2)).sum()
    )


def class_distance(first: Iterable[Layout], second: Iterable[Layout]) -> float:
    """Return the paper's W class: the summed absolute difference of class shares."""
    ours, theirs = (Counter(c for page in side for c in page.labels) for side in (first, second))
    names = sorted(ours | theirs)
    return sum(abs(ours[name] / ours.total() - theirs[name] / theirs.total()) for name in names)


def box_distance(first: Sequence[Layout], second: Sequence[Layout]) -> float:
    """Return the paper's W bbox: the mean Wasserstein distance of centre x, y, width and height."""
    from scipy.stats import wasserstein_distance

    ours, theirs = (
        centre_and_size(np.concatenate([page.unit_boxes for page in side])).T
        for side in (first, second)
    )
    return float(np.mean(list(map(wasserstein_distance, ours, theirs, strict=True))))
