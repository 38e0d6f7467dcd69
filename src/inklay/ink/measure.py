"""Measurements of the ink in each part of a label image: atoms, elements or marks."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.ink.masks import square
from inklay.ink.runs import RowRuns
from inklay.ink.separate import Ink


@dataclass(frozen=True)
class InkMeasures:
    """Arrays with a row for each part. Lengths are in working pixels."""

    area: Floats
    stroke_area: Floats
    stroke_width: Floats
    centre: Floats  # (N, 2)
    spread: Floats  # (N, 3): the variances along x and y, and the covariance
    colour: Floats  # (N, 3): the strokes' distance from the paper in each channel, from 0 to 1
    anchor: Ints  # (N, 2): the row and column of one of its pixels

    @staticmethod
    def of(labels: Ints, count: int, ink: Ink, strokes: Mask) -> InkMeasures:
        """Measure the parts labelled 1 to `count`."""
        runs = RowRuns.of(2 * labels + strokes)
        part, is_stroke = np.divmod(runs.label, 2)

        def total(values: Floats) -> Floats:
            return np.bincount(part, values, count + 1)

        length, middle = runs.length, runs.x + (runs.length - 1) / 2
        area, stroke_area = total(length).clip(min=1), total(length * is_stroke)
        x, y = total(length * middle) / area, total(length * runs.y) / area
        dx, dy = middle - x[part], runs.y - y[part]
        moments = [dx * dx + (length * length - 1) / 12, dy * dy, dx * dy]
        rim = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_GRADIENT, square(2))
        weight = is_stroke + 0.02
        tints = [total(runs.sums(channel) * weight) for channel in cv2.split(ink.tint)]
        anchor = np.zeros(count + 1, int)
        anchor[part] = runs.start
        anchor[part[is_stroke > 0]] = runs.start[is_stroke > 0]
        return InkMeasures(
            area=area[1:],
            stroke_area=stroke_area[1:],
            stroke_width=((2 * stroke_area + 3) / (total(runs.sums(rim)) + 1))[1:],
            centre=np.stack([x, y], axis=1)[1:],
            spread=np.stack([total(length * moment) / area for moment in moments], axis=1)[1:],
            colour=(np.array(tints) / (255 * total(length * weight).clip(min=1e-6))).T[1:],
            anchor=np.stack(np.divmod(anchor[1:], labels.shape[1]), axis=1),
        )

    @property
    def mass(self) -> Floats:
        """How much each part matters to a reader: strokes count far more than fills."""
        return np.asarray(self.stroke_area + 0.05 * self.area)

    @property
    def axes(self) -> tuple[Floats, Floats, Floats]:
        """The spread along and across each part's main direction, and that direction's angle."""
        xx, yy, xy = self.spread.T
        mean, difference = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        along, across = np.sqrt(mean + difference + 0.25), np.sqrt(mean - difference + 0.25)
        return along, across, np.arctan2(2 * xy, xx - yy) / 2
