"""A label image as runs of equal pixels along its rows. There are far fewer runs than pixels."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints, Pixels


@dataclass(frozen=True)
class RowRuns:
    """Arrays with an entry for each run; together the runs cover the image."""

    start: Ints  # its first pixel, in the flattened image
    label: Ints
    x: Ints
    y: Ints
    length: Ints

    @staticmethod
    def of(labels: Ints) -> RowRuns:
        begins = np.ones(labels.shape, bool)
        np.not_equal(labels[:, 1:], labels[:, :-1], out=begins[:, 1:])
        start = np.flatnonzero(begins)
        y, x = np.divmod(start, labels.shape[1])
        return RowRuns(start, labels[y, x].astype(int), x, y, np.diff(start, append=labels.size))

    def areas(self, count: int) -> Ints:
        """Return the number of pixels with each label, from 0 to below `count`."""
        return np.bincount(self.label, self.length, count).astype(int)

    def boxes(self, count: int) -> Ints:
        """Return the box around each label's pixels; inside out where it has none."""
        edges = np.repeat(np.array([[1 << 30], [1 << 30], [-1], [-1]]), count, axis=1)
        for axis, (low, extent) in enumerate(((self.x, self.length), (self.y, 1))):
            np.minimum.at(edges[axis], self.label, low)
            np.maximum.at(edges[axis + 2], self.label, low + extent)
        return np.ascontiguousarray(edges.T)

    def sums(self, image: Pixels) -> Floats:
        """Return the sum of an 8-bit image along each run."""
        return np.add.reduceat(image.ravel(), self.start, dtype=np.int32)


def label_boxes(labels: Ints, count: int) -> Floats:
    """Return the boxes of the labels 1 to `count` in an image."""
    return RowRuns.of(labels).boxes(count + 1)[1:].astype(float)
