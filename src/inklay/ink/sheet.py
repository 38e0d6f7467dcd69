"""Finding the sheet in a photo, and the warp that straightens it."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Mask
from inklay.core.quads import quad_sides
from inklay.ink.masks import Components, dilated, opened, paint, square, strongest_channel
from inklay.ink.paper import Thumbnail

# Handwriting drifts by a degree or so on a straight page.
LEAST_SKEW_DEGREES = 2.0
WIDEST_LINE = 12  # in thumbnail pixels
SAME_LIGHT = 0.03  # of the paper's brightness


def find_sheet(thumbnail: Thumbnail, lines: Floats) -> tuple[Mask, Floats | None]:
    """Return where the paper is and, if all four show, its corners. All in thumbnail pixels.

    Writing is never cut off: an outline that leaves a long text line outside is rejected.
    """
    paperlike = thumbnail.paper_tinted & (thumbnail.brightness > 0.55)
    edges = strongest_channel(cv2.morphologyEx(thumbnail.bare, cv2.MORPH_GRADIENT, square(3)))
    shape = paperlike.shape
    written = paint(shape, lines) > 0
    wordy = _longer(lines, 2.5)
    along = np.array([0.08, 0.5, 0.92])[:, None, None]
    stops = (1 - along) * wordy[:, [0, 3]].mean(axis=1) + along * wordy[:, 1:3].mean(axis=1)
    columns, rows = stops.reshape(-1, 2).astype(int).clip(0, np.array(shape[::-1]) - 1).T
    found: tuple[Mask, Floats | None] = np.ones(shape, bool), None
    # By the paper's colour first; on a pale table only its edge tells, and must show four corners.
    for region in (paperlike, paperlike & (edges < 9)):
        parts = Components.of(opened(region, 3, 3))
        largest = parts.areas[1:].max(initial=1)
        has_writing = parts.count(written) > (20 if written.any() else -1)
        paper = parts.select(has_writing & (parts.areas > 0.1 * largest))
        if paper.mean() < 0.12:
            continue
        paper = _with_same_paper(paper, parts, thumbnail.brightness)
        hull = cv2.convexHull(cv2.findNonZero(paper.view(np.uint8)))
        on_sheet = paint(shape, [hull]) > 0
        if not on_sheet[rows, columns].all():
            continue
        if (corners := _corners(hull, shape)) is not None:
            return on_sheet, corners
        if region is paperlike:
            found = on_sheet, None
            if on_sheet.mean() < 0.93:
                break  # the table shows by its colour, so any other edge is a drawn line
    return found


def _with_same_paper(paper: Mask, parts: Components, brightness: Floats) -> Mask:
    """Add what lies beyond a thick drawn line, and is lit just as the paper on this side is."""
    near = dilated(paper, WIDEST_LINE) & ~paper
    for label in np.flatnonzero(parts.count(near)[1:] > 0.002 * paper.size) + 1:
        part = parts.labels == label
        here, beyond = brightness[paper & dilated(part, WIDEST_LINE)], brightness[part & near]
        if abs(np.median(here) - np.median(beyond)) < SAME_LIGHT:
            paper = paper | part
    return paper


def _corners(hull: Floats, shape: tuple[int, ...]) -> Floats | None:
    if len(hull) < 4:
        return None
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
    if len(quad) != 4 or cv2.contourArea(hull) < 0.95 * cv2.contourArea(quad):
        return None
    middles = (quad + np.roll(quad, 1, axis=0)) / 2
    if (middles < 2).any() or (middles > np.array(shape[::-1]) - 3).any():
        return None  # that side is the picture's edge, which says nothing about the paper's
    x, y = (quad - quad.mean(axis=0)).T
    clockwise = quad[np.argsort(np.arctan2(y, x))]
    along = np.roll(clockwise, -1, axis=0) - clockwise
    top = (along[:, 0] / np.linalg.norm(along, axis=1)).argmax()
    return np.asarray(np.roll(clockwise, -top, axis=0) + 0.5)


def skewed_sheet(lines: Floats, size_wh: tuple[int, int]) -> Floats | None:
    """Return the page's corners turned to the writing's angle, if all long lines agree on one."""
    long = _longer(lines, 5)
    if len(long) < 6:
        return None
    x, y = (long[:, 1] - long[:, 0]).T
    low, angle, high = np.percentile(np.degrees(np.arctan2(y, x)), [25, 50, 75])
    if abs(angle) < max(LEAST_SKEW_DEGREES, 1.3 * (high - low)):
        return None
    middle = (size_wh[0] / 2, size_wh[1] / 2)
    return np.roll(cv2.boxPoints((middle, size_wh, angle)), -1, axis=0)


def straightening(sheet: Floats | None) -> Floats:
    """Return the 3×3 warp that makes `sheet` an upright rectangle of about its own size."""
    if sheet is None or not cv2.isContourConvex(sheet.astype(np.float32)):
        return np.eye(3)
    top, right, bottom, left = np.linalg.norm(np.roll(sheet, -1, axis=0) - sheet, axis=1)
    flat = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * ((top + bottom) / 2, (left + right) / 2)
    return cv2.getPerspectiveTransform(sheet.astype(np.float32), flat.astype(np.float32))


def _longer(lines: Floats, heights: float) -> Floats:
    length, height = quad_sides(lines).T
    return np.asarray(lines[length > heights * height])
