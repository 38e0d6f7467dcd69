"""Measures of an arranged plan."""

import numpy as np

from inklay.core.boxes import any_overlap, sizes
from inklay.core.plan import Plan


def page_scale(plan: Plan) -> float:
    """Return the median element's size, against that in the note shrunk to the canvas's width."""
    assert plan.canvas
    scales = sizes(plan.targets)[:, 0] / sizes(plan.boxes)[:, 0]
    return float(np.median(scales) * plan.width / plan.canvas[0])


def page_faults(plan: Plan) -> list[str]:
    """Return which promises the page breaks by more than a pixel: none, if all is well."""
    assert plan.canvas
    targets, own = plan.targets, sizes(plan.boxes)
    pages = np.array([element.page or 0 for element in plan.elements])
    scale = sizes(targets).sum(axis=1, keepdims=True) / own.sum(axis=1, keepdims=True)
    broken = {
        "overlap": any(any_overlap(targets[pages == page], 1) for page in np.unique(pages)),
        "overflow": (targets < -1).any() or (targets[:, 2:] > np.add(plan.canvas, 1)).any(),
        "stretch": (np.abs(sizes(targets) - scale * own) > 1).any(),
    }
    return [name for name, is_broken in broken.items() if is_broken]
