"""Scores of found elements against labelled ones, as percentages of ink."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from inklay.core.arrays import Ints, Mask
from inklay.core.outlines import owner_map
from inklay.core.plan import Plan
from inklay.metrics.order import pair_order

# Fixed by the measure, and independent of how inklay itself finds ink.
LONG_SIDE = 1000
MEDIAN_WINDOW = 21
INK_CONTRAST = 40


@dataclass(frozen=True)
class ElementScores:
    grouping_f1: float
    element_f1: float
    ink_covered: float
    pair_order: float  # end to end: each labelled element ranks as the one that holds its ink


def scored_ink(picture: Image.Image) -> Mask:
    """Return the pixels that count as ink."""
    factor = LONG_SIDE / max(picture.size)
    size = (max(round(picture.width * factor), 1), max(round(picture.height * factor), 1))
    pixels = np.asarray(picture.resize(size, Image.Resampling.LANCZOS))
    contrast = cv2.absdiff(pixels, cv2.medianBlur(pixels, MEDIAN_WINDOW))
    return np.asarray(contrast.max(axis=2) > INK_CONTRAST)


def ink_owners(ink: Mask, plan: Plan) -> Ints:
    """Return the element of each ink pixel, counted from 1, or 0."""
    size = (ink.shape[1], ink.shape[0])
    return owner_map(plan.elements, size, np.divide(size, (plan.width, plan.height)))[ink]


def shared_ink(ink: Mask, truth: Plan, found: Plan) -> Ints:
    """Return the ink of each labelled element (rows) in none, then in each found element."""
    rows, columns = len(truth.elements) + 1, len(found.elements) + 1
    pairs = ink_owners(ink, truth) * columns + ink_owners(ink, found)
    return np.bincount(pairs, minlength=rows * columns).reshape(rows, columns)[1:]


def score_elements(ink: Mask, truth: Plan, found: Plan) -> ElementScores:
    read = np.array([element.role != "credit" for element in truth.elements])
    return score_shared_ink(shared_ink(ink, truth, found), read)


def score_shared_ink(table: Ints, read: Mask) -> ElementScores:
    """Score a table from `shared_ink`; `read` tells which labelled elements are not credits."""
    shared = table[:, 1:].astype(float)
    if not shared.any():
        return ElementScores(0, 0, 0, 50)
    true_ink, found_ink = table.sum(axis=1, keepdims=True), shared.sum(axis=0)
    precision = (shared**2 / found_ink.clip(min=1)).sum() / shared.sum()
    recall = (shared**2 / true_ink.clip(min=1)).sum() / table.sum()
    matches = (shared > 0.5 * (true_ink + found_ink - shared)).sum()
    return ElementScores(
        grouping_f1=float(200 * precision * recall / (precision + recall)),
        element_f1=float(200 * matches / (np.count_nonzero(true_ink) + len(found_ink))),
        ink_covered=float(100 * shared.sum() / table.sum()),
        pair_order=pair_order(shared.argmax(axis=1)[read]),
    )
