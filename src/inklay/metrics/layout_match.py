"""Comparing layouts with each other: DocSim (Patil et al., 2020), and copies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.layout import Layout
from inklay.metrics.layout_quality import centre_and_size

COPY_TOLERANCE = 0.01
FEWEST_COPIED_BOXES = 6  # smaller layouts agree by chance
PAIRS_AT_ONCE = 1 << 15  # small enough for the processor's cache


class Match(NamedTuple):
    place: int  # among the layouts searched
    docsim: float


class _Group(NamedTuple):
    """Layouts of one length."""

    places: Ints
    classes: Ints  # (boxes, layouts)
    shapes: Floats  # (4, boxes, layouts): centre x, centre y, width, height


class LayoutIndex:
    """Layouts, arranged for finding those that resemble another."""

    def __init__(self, layouts: Sequence[Layout]) -> None:
        labels = {label for layout in layouts for label in layout.labels}
        self._numbers = {label: number for number, label in enumerate(labels)}
        by_length = defaultdict(list)
        for place, layout in enumerate(layouts):
            by_length[len(layout)].append((place, *self._arrays(layout)))
        self._groups = {
            length: _Group(*(np.stack(column, -1) for column in zip(*rows, strict=True)))
            for length, rows in by_length.items()
            if length
        }

    def nearest(self, layout: Layout, *, slack: int | None = 1) -> Match | None:
        """Return the best DocSim match with up to `slack` boxes more or fewer, if there is one."""
        from scipy.optimize import linear_sum_assignment

        best = Match(-1, -1.0)
        for places, weights in self._weights(layout, slack):
            pairs = min(weights.shape[:2])
            # No matching beats each box's favourite partner, so few need to be solved.
            bounds = np.minimum(weights.max(0).sum(0), weights.max(1).sum(0)) / pairs
            for index in np.argsort(-bounds, kind="stable"):
                if bounds[index] <= best.docsim:
                    break
                own = weights[..., index]
                score = float(own[linear_sum_assignment(own, maximize=True)].mean())
                if score > best.docsim:
                    best = Match(int(places[index]), score)
        return best if best.place >= 0 else None

    def holds_copy(self, layout: Layout) -> bool:
        """Tell whether a layout has a twin for each box, once the mean centres coincide."""
        if len(layout) not in self._groups:
            return False
        theirs = _centred(self._groups[len(layout)].shapes)
        for box in _centred(self._arrays(layout)[1]).T:
            twins = (np.abs(theirs - box[:, None, None]) <= COPY_TOLERANCE).all(0)
            theirs = theirs[..., twins.any(0)]
            if not theirs.size:
                return False
        return True

    def _arrays(self, layout: Layout) -> tuple[Ints, Floats]:
        classes = np.array([self._numbers.get(label, -1) for label in layout.labels])
        return classes, centre_and_size(layout.unit_boxes).T.astype(np.float32)

    def _weights(self, layout: Layout, slack: int | None) -> Iterator[tuple[Ints, Floats]]:
        """Yield some layouts' places and the weights `(our boxes, their boxes, layouts)`."""
        classes, shapes = self._arrays(layout)
        ours = shapes[..., None, None]
        for length, group in self._groups.items():
            if not len(layout) or (slack is not None and abs(length - len(layout)) > slack):
                continue
            stride = max(PAIRS_AT_ONCE // (length * len(layout)), 1)
            for start in range(0, len(group.places), stride):
                places, their_classes, theirs = (
                    part[..., start : start + stride] for part in group
                )
                x, y, width, height = np.abs(ours - theirs[:, None])
                closeness = np.exp2(-np.sqrt(x * x + y * y) - 2 * (width + height))
                smaller = np.minimum(np.sqrt(ours[2] * ours[3]), np.sqrt(theirs[2] * theirs[3]))
                yield places, smaller * closeness * (classes[:, None, None] == their_classes)


def _centred(shapes: Floats) -> Floats:
    return np.concatenate([shapes[:2] - shapes[:2].mean(1, keepdims=True), shapes[2:]])


def docsim(first: Layout, second: Layout) -> float:
    """Return the mean weight of the best matching of two layouts' boxes; 0 if one is empty."""
    match = LayoutIndex([second]).nearest(first, slack=None)
    return match.docsim if match else 0.0


def unique_matches(samples: Sequence[Layout], real: LayoutIndex) -> int:
    """Count the real layouts that are some sample's best match."""
    return len({match.place for match in map(real.nearest, samples) if match})


def copied_share(samples: Sequence[Layout], training: LayoutIndex) -> float:
    """Return the share of the samples of six or more boxes that copy a training layout."""
    large = [layout for layout in samples if len(layout) >= FEWEST_COPIED_BOXES]
    return sum(map(training.holds_copy, large)) / max(len(large), 1)
