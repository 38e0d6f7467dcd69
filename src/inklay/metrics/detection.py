"""Average precision of a detector, as the whole area under its precision-recall envelope."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import areas, intersections
from inklay.core.layout import Layout


class Detections(NamedTuple):
    layout: Layout
    confidences: Floats


def average_precisions(
    found: Sequence[Detections], truth: Sequence[Layout], *, iou: float = 0.5
) -> dict[str, float]:
    """Return the average precision of each class that `truth` has; their mean is the mAP."""
    result = {}
    for label in sorted({label for page in truth for label in page.labels}):
        real = [page.unit_boxes[np.isin(page.labels, label)] for page in truth]
        guesses = [
            (confidence, page, box)
            for page, (layout, confidences) in enumerate(found)
            for name, box, confidence in zip(
                layout.labels, layout.unit_boxes, confidences, strict=True
            )
            if name == label
        ]
        taken: set[tuple[int, int]] = set()
        hits = np.zeros(len(guesses))
        for rank, (_, page, box) in enumerate(sorted(guesses, key=lambda guess: -guess[0])):
            shared = intersections(real[page], box)
            overlaps = shared / (areas(real[page]) + areas(box) - shared)
            if (overlaps >= iou).any() and (key := (page, int(overlaps.argmax()))) not in taken:
                taken.add(key)
                hits[rank] = 1
        precision = hits.cumsum() / np.arange(1, len(hits) + 1)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        result[label] = float((envelope * hits).sum() / sum(map(len, real)))
    return result
