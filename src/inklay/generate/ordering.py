"""The order in which a model reads and writes a layout's elements."""

from typing import Literal

import numpy as np

from inklay.core.boxes import areas, xy_cut_order
from inklay.core.layout import Layout

Order = Literal["reading", "size", "given"]


def in_order(layout: Layout, order: str) -> Layout:
    """Sort by XY-cut (`reading`) or from the largest box down (`size`); `given` sorts nothing."""
    if order == "reading":
        return layout.select(xy_cut_order(layout.boxes))
    if order == "size":
        return layout.select(np.argsort(-areas(layout.boxes), kind="stable"))
    return layout
