"""Making layouts as they were read fit for training and scoring, and counting every change."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from inklay.core.boxes import areas, sizes
from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath
from inklay.core.layout import MAX_ELEMENTS, Layout, LayoutSet
from inklay.formats.layouts.files import read_layouts

# Boxes stored as rounded fractions pass the page's edge by this much, and are not worth a word.
ROUNDING = 1e-3


@dataclass(frozen=True)
class Filters:
    """The paper's: `drop_crowds` and `min_area=0.02` on COCO, and `max_elements=100` on RICO."""

    drop_crowds: bool = False
    min_area: float = 0.0  # boxes of at most this share of the page go
    max_elements: int = MAX_ELEMENTS

    def __post_init__(self) -> None:
        if not 0 <= self.min_area < 1:
            raise UsageError(f"min-area is a share of the page, below 1, not {self.min_area}")
        if not 1 <= self.max_elements <= MAX_ELEMENTS:
            raise UsageError(f"max-elements is 1 to {MAX_ELEMENTS}, not {self.max_elements}")


def load_layouts(*paths: StrPath, filters: Filters | None = None) -> LayoutSet:
    """Read layouts and repair them. The result's `repairs` counts what was changed."""
    filters = filters or Filters()
    found = repaired(read_layouts(*paths, drop_crowds=filters.drop_crowds), filters)
    if not found:
        causes = describe_repairs(found) or "it has no pages"
        raise InputError(
            f"{', '.join(map(str, paths))}: no usable layouts ({causes}); "
            "check that the boxes lie on their pages"
        )
    return found


def read_exactly(path: StrPath) -> LayoutSet:
    """Read layouts whose boxes must all be kept: refuse where any would have to be left out."""
    found = read_layouts(path)
    if found.repairs or not found:
        causes = describe_repairs(found) or "it has no pages"
        raise InputError(f"{path}: cannot keep all of it ({causes}); mend or remove those")
    return found


def describe_repairs(layouts: LayoutSet) -> str:
    return "; ".join(f"{cause}: {count}" for cause, count in layouts.repairs.items())


def repaired(layouts: LayoutSet, filters: Filters) -> LayoutSet:
    """Cut boxes back to their page; leave out those with no area there, and unusable pages."""
    if not layouts:
        return layouts
    lengths = [len(layout) for layout in layouts]
    pages = np.repeat([(*layout.size_wh, *layout.size_wh) for layout in layouts], lengths, 0)
    stored = np.concatenate([layout.boxes for layout in layouts])
    boxes = np.nan_to_num(stored).clip(0, pages)
    sound = np.isfinite(stored).all(1) & (sizes(boxes) > 0).all(1)
    kept = sound & (areas(boxes / pages) > filters.min_area)
    cut = kept & (np.abs(boxes - stored) > ROUNDING * pages).any(1)
    repairs = Counter(layouts.repairs)
    repairs["boxes that are empty or off the page left out"] += int((~sound).sum())
    repairs["boxes cut back to the page"] += int(cut.sum())
    repairs["small boxes left out"] += int((sound & ~kept).sum())

    usable = []
    for layout, end in zip(layouts, np.cumsum(lengths).tolist(), strict=True):
        span = slice(end - len(layout), end)
        labels = tuple(compress(layout.labels, kept[span]))
        if not labels:
            repairs["pages without boxes left out"] += 1
        elif len(labels) > filters.max_elements:
            repairs[f"pages of more than {filters.max_elements} boxes left out"] += 1
        else:
            usable.append(Layout(labels, boxes[span][kept[span]], layout.size_wh, layout.name))
    return replace(layouts, layouts=usable, repairs=+repairs)
