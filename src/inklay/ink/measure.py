"""Measurements of the ink in each part of a label image: atoms, elements or marks."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.ink.masks import square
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
    def of(labels: Ints, count: int, ink: Ink, strokes: Mask) -> "InkMeasures":
        """Measure the parts labelled 1 to `count`."""
        flat = np.flatnonzero(labels)
        ys, xs = np.divmod(flat, labels.shape[1])
        part = labels.take(flat) - 1

        def total(values: Floats | None = None) -> Floats:
            return np.bincount(part, values, count).astype(float)

        area = total().clip(min=1)
        is_stroke = strokes.take(flat)
        rim = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_GRADIENT, square(2)).take(flat)
        x, y = total(xs) / area, total(ys) / area
        dx, dy = xs - x[part], ys - y[part]
        weight = is_stroke + 0.02
        paper = np.array(ink.paper.colour, np.float32)
        tint = np.abs(ink.pixels.reshape(-1, 3).take(flat, axis=0) - paper)
        colour = np.stack([total(tint[:, c] * weight) for c in range(3)], axis=1)
        anchor = np.zeros(count, int)
        anchor[part] = flat
        anchor[part[is_stroke]] = flat[is_stroke]
        return InkMeasures(
            area=area,
            stroke_area=total(is_stroke),
            stroke_width=(2 * total(is_stroke) + 3) / (total(rim) + 1),
            centre=np.stack([x, y], axis=1),
            spread=np.stack([total(dx * dx), total(dy * dy), total(dx * dy)], 1) / area[:, None],
            colour=colour / (255 * total(weight).clip(min=1e-6))[:, None],
            anchor=np.stack(np.divmod(anchor, labels.shape[1]), axis=1),
        )

    @property
    def mass(self) -> Floats:
        """How much each part matters to a reader: strokes count far more than fills."""
        return self.stroke_area + 0.05 * self.area

    @property
    def axes(self) -> tuple[Floats, Floats, Floats]:
        """The spread along and across each part's main direction, and that direction's angle."""
        xx, yy, xy = self.spread.T
        mean, difference = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        along, across = np.sqrt(mean + difference + 0.25), np.sqrt(mean - difference + 0.25)
        return along, across, np.arctan2(2 * xy, xx - yy) / 2
