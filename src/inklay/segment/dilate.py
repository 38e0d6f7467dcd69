"""The design-order paper's segmentation (section 3.2): dilate, then merge boxes. A baseline."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import areas, boxes_by, distances, intersections
from inklay.core.plan import MAX_ELEMENTS
from inklay.ink.masks import Components, spread

# The paper gives no kernel sizes; these are in working pixels, as rows and columns.
FIRST_KERNEL = (7, 15)
SECOND_KERNEL = (15, 31)
OVERLAP_RATIO = 0.3
NEAR_PIXELS = 3


def dilate_and_merge(ink: Mask) -> Ints:
    """Return an image of each ink pixel's element, counted from 1."""
    labels, boxes = _merged_blobs(ink, FIRST_KERNEL)
    wide_labels, _ = _merged_blobs(ink, SECOND_KERNEL)
    wide = np.zeros(len(boxes), int)
    wide[labels[ink] - 1] = wide_labels[ink]
    group = _joined((distances(boxes[:, None], boxes) < NEAR_PIXELS) & (wide[:, None] == wide))
    labels = np.r_[0, group + 1][labels] * ink
    ranks = np.argsort(np.argsort(-np.bincount(labels[ink]), kind="stable")) + 1
    kept = (ranks * (ranks <= MAX_ELEMENTS)).astype(np.int32)[labels] * ink
    return np.asarray(spread(kept)[0] * ink)


def _merged_blobs(ink: Mask, kernel: tuple[int, int]) -> tuple[Ints, Floats]:
    parts = Components.of(cv2.dilate(ink.view(np.uint8), np.ones(kernel, np.uint8)) > 0)
    group, boxes = np.arange(len(parts.boxes) - 1), parts.boxes[1:].astype(np.float32)
    while True:
        smaller = np.minimum.outer(areas(boxes), areas(boxes))
        joined = _joined(intersections(boxes[:, None], boxes) > OVERLAP_RATIO * smaller)
        if joined.max() + 1 == len(boxes):
            return np.r_[0, group + 1][parts.labels], boxes
        group, boxes = joined[group], boxes_by(boxes, joined)


def _joined(linked: Mask) -> Ints:
    from scipy.sparse.csgraph import connected_components  # slow to import, and rarely needed

    return np.asarray(connected_components(linked, directed=False)[1])
