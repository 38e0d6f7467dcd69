"""What the lines of text say about a page as a whole: its direction, and whether it is typeset."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import gaps, sizes
from inklay.core.quads import quad_boxes

FLUSH, RAGGED = 0.3, 1.0  # how far the edges of two lines differ, in line heights
LEVEL_DEGREES = 0.25


@dataclass(frozen=True)
class Writing:
    backward: bool = False  # the page is read from the right
    typeset: bool = False

    @staticmethod
    def of(lines: Floats, texts: Iterable[str] = ()) -> Writing:
        """Judge by the `texts` where they are in a right-to-left script, else by the margins."""
        directions = [unicodedata.bidirectional(letter) for text in texts for letter in text]
        by_script = directions.count("R") + directions.count("AL") > directions.count("L")
        boxes = quad_boxes(lines)
        width, height = sizes(boxes).T
        if (height > 3 * width).sum() > 5 + (width > 3 * height).sum():
            return Writing(backward=True, typeset=True)  # upright lines, as in Japanese
        free = gaps(boxes[:, None], boxes) / height[:, None, None]
        below = (boxes[:, 1] > boxes[:, None, 1]) & (free[..., 1] < 0.7) & (free[..., 0] < -2)
        upper, lower = np.nonzero(below & (np.abs(np.log(height / height[:, None])) < 0.35))
        left, right = (np.abs(boxes[upper] - boxes[lower])[:, ::2] / height[upper, None]).T
        flush_left = ((left < FLUSH) & (right > RAGGED)).sum()
        flush_right = ((right < FLUSH) & (left > RAGGED)).sum()
        x, y = (lines[:, 1] - lines[:, 0])[width > 4 * height].T
        level = np.abs(np.degrees(np.arctan2(y, x))) < LEVEL_DEGREES
        flush = np.minimum(left, right) < FLUSH / 2
        return Writing(
            backward=bool(by_script or flush_right > 4 + 2 * flush_left),
            typeset=bool(len(flush) > 3 and flush.mean() > 0.6 and level.sum() > 0.5 * len(level)),
        )
