"""The fold between facing pages in a photo, and its shadow."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask, Pixels
from inklay.core.boxes import centres
from inklay.ink.edges import is_only_shade
from inklay.ink.masks import Components
from inklay.ink.paper import THUMBNAIL_SHRINK, Thumbnail

SLOPES = np.linspace(-0.08, 0.08, 17)
FAINTEST_VALLEY = 0.035  # of the paper's brightness
LEAST_SHARE = 0.8  # of the sheet's height; a drawing seldom runs so far
# In working pixels.
WIDEST_SHADOW, CREASE = 70, 10  # to each side
NOTCH = 60  # the table shows this deep at the ends of the fold
SHORTEST_RUN = 31
PEN_CONTRAST = 40


def find_fold(thumbnail: Thumbnail, on_sheet: Mask) -> Floats | None:
    """Return the x at the top and the slope of a valley of shade down the sheet's middle."""
    brightness = np.ascontiguousarray(thumbnail.brightness)
    depth = cv2.morphologyEx(brightness, cv2.MORPH_BLACKHAT, np.ones((1, 31), np.uint8))
    rows, columns = (np.flatnonzero(on_sheet.mean(axis=axis) > 0.3) for axis in (1, 0))
    if len(rows) < 30 or len(columns) < 0.9 * len(rows):
        return None
    sampled, middle = rows[::3, None], columns[len(columns) * 7 // 20 : len(columns) * 13 // 20]
    crossed = (middle + (SLOPES[:, None, None] * (sampled - rows.mean()))).round().astype(int)
    along = depth[sampled, crossed.clip(0, depth.shape[1] - 1)]
    floor = np.quantile(along, 1 - LEAST_SHARE, axis=1)
    if floor.max() <= FAINTEST_VALLEY:
        return None
    deepest = np.where(floor > FAINTEST_VALLEY, along.mean(axis=1), 0).argmax()
    slope, at = np.unravel_index(deepest, floor.shape)
    top = (middle[at] + 0.5 - SLOPES[slope] * rows.mean()) * THUMBNAIL_SHRINK
    return np.array([top, SLOPES[slope]])


def fold_shadow(strength: Pixels, fold: Floats) -> tuple[Ints, Ints]:
    """Return the rows and columns that show only the fold. Ink that is written over it stays."""
    rows = np.arange(len(strength))[:, None]
    offsets = np.arange(-WIDEST_SHADOW, WIDEST_SHADOW + 1)
    columns = (fold[0] + fold[1] * rows + offsets).astype(int).clip(0, strength.shape[1] - 1)
    strip = strength[rows, columns]
    upright = np.ones((SHORTEST_RUN, 1), np.uint8)
    shade = cv2.morphologyEx(cv2.dilate(strip, np.ones((2, 3), np.uint8)), cv2.MORPH_OPEN, upright)
    is_pen = cv2.morphologyEx(strip, cv2.MORPH_TOPHAT, np.ones((1, 13), np.uint8)) > PEN_CONTRAST
    creased = np.abs(offsets) <= CREASE
    joined = (shade > 5) | creased
    for side in (joined[:, WIDEST_SHADOW:], joined[:, WIDEST_SHADOW::-1]):
        np.logical_and.accumulate(side, axis=1, out=side)
    found = joined & is_only_shade(strip, shade) & (creased | ~is_pen)
    return np.broadcast_to(rows, found.shape)[found], columns[found]


def is_fold_remnant(parts: Components, fold: Floats, on_sheet: Mask) -> Mask:
    """Tell which parts are bits of the crease, or of the table at its ends."""
    rows = np.flatnonzero(on_sheet.any(axis=1))
    x = fold[0] + fold[1] * centres(parts.boxes)[:, 1:]
    left, right = (parts.boxes[:, ::2] - x).T
    at_end = (parts.boxes[:, 3] < rows[0] + NOTCH) | (parts.boxes[:, 1] > rows[-1] - NOTCH)
    in_crease = (left > -2 * CREASE) & (right < 2 * CREASE)
    return np.asarray(in_crease | (at_end & (left < 2 * CREASE) & (right > -2 * CREASE)))
