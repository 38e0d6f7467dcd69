"""Where the lands of neighbouring parts meet, once each pixel belongs to the nearest part."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Frontiers:
    """Each pair of touching pixels of two parts. Results are symmetric `(count, count)` tables."""

    count: int
    pair: Ints
    pixels: Ints  # (2, P): flat indices

    @staticmethod
    def of(nearest: Ints, count: int) -> Frontiers:
        """`nearest` is an image of the parts, counted from 1."""
        width, flat = nearest.shape[1], nearest.ravel()
        beside = np.flatnonzero(flat[:-1] != flat[1:])
        beside = beside[beside % width < width - 1]
        below = np.flatnonzero(flat[:-width] != flat[width:])
        pixels = np.hstack([[beside, beside + 1], [below, below + width]])
        return Frontiers(count, (flat[pixels[0]] - 1) * count + flat[pixels[1]] - 1, pixels)

    def total(self, image: Floats | Mask | None = None) -> Floats:
        """Return each frontier's length, or the sum of `image` along it."""
        values = None if image is None else image.ravel()[self.pixels[0]]
        totals = np.bincount(self.pair, values, self.count**2).astype(np.float32)
        table = totals.reshape(self.count, self.count)
        return table + table.T

    def least(self, image: Floats) -> Floats:
        """Return the least of `image` along each frontier, or infinity where there is none."""
        table = np.full(self.count**2, np.inf, np.float32)
        np.minimum.at(table, self.pair, image.ravel()[self.pixels].mean(axis=0))
        square = table.reshape(self.count, self.count)
        return np.asarray(np.minimum(square, square.T))
