"""Small operations on masks and label images, in NumPy's terms."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask, Pixels
from inklay.ink.runs import RowRuns


def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)


def dilated(mask: Mask, radius: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), square(2 * radius + 1))).view(bool)


def opened(mask: Mask, height: int, width: int) -> Mask:
    """Keep what a `height` × `width` rectangle fits into."""
    shape = np.ones((height, width), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, shape)).view(bool)


def resized(pixels: Pixels, size_wh: tuple[int, int]) -> Pixels:
    """Resize by averaging when shrinking and by interpolating when enlarging."""
    method = cv2.INTER_AREA if size_wh[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(pixels, size_wh, interpolation=method)


def strongest_channel(pixels: Pixels) -> Pixels:
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


@dataclass(frozen=True)
class Components:
    """A mask's connected parts. Part 0 is the background."""

    labels: Ints
    boxes: Ints
    areas: Ints

    @staticmethod
    def of(mask: Mask) -> Components:
        count, labels = cv2.connectedComponents(mask.view(np.uint8))
        runs = RowRuns.of(labels)  # OpenCV's own statistics take four times as long
        return Components(labels, runs.boxes(count), runs.areas(count))

    def count(self, mask: Mask) -> Ints:
        """Return how many of each part's pixels lie in `mask`."""
        return np.bincount(self.labels[mask], minlength=len(self.areas))

    def select(self, chosen: Mask) -> Mask:
        """Return the pixels of the `chosen` parts."""
        return np.asarray(np.r_[False, chosen[1:]].take(self.labels))


def spread(labels: Ints) -> tuple[Ints, Floats]:
    """Give every pixel the nearest label above 0. Return those labels and the distances."""
    seeds = labels > 0
    if not seeds.any():
        return labels, np.full(labels.shape, np.inf, np.float32)
    distance, nearest = cv2.distanceTransformWithLabels(
        (~seeds).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    names = np.r_[0, labels[seeds]].astype(labels.dtype)
    return names.take(np.asarray(nearest, np.int32)), distance


def paint(shape: tuple[int, ...], polygons: Any, labels: Any = None) -> Ints:
    """Return an image with each polygon filled with its label, from 1 by default, in turn."""
    canvas = np.zeros(shape[:2], np.int32)
    for index, polygon in enumerate(polygons):
        corners = np.round(np.asarray(polygon)).astype(np.int32)
        cv2.fillPoly(canvas, [corners], index + 1 if labels is None else int(labels[index]))
    return canvas


def majority(groups: Ints, votes: Ints, count: int) -> tuple[Ints, Ints]:
    """Return each group's commonest vote and how many it got; 0 and 0 for an empty group."""
    choices = int(votes.max(initial=0)) + 1
    pairs, tallies = np.unique(groups.astype(np.int64) * choices + votes, return_counts=True)
    rising = np.argsort(tallies, kind="stable")
    winner, tally = np.zeros((2, count), np.int32)
    winner[pairs[rising] // choices] = pairs[rising] % choices
    tally[pairs[rising] // choices] = tallies[rising]
    return winner, tally
