"""Printed lines, squares and dots, which belong to the paper."""

import cv2
import numpy as np

from inklay.core.arrays import Mask, Pixels
from inklay.ink.masks import Components, dilated, square

# In working pixels.
PITCH_RANGE = (12, 110)
LINE_RUN = 41  # longer than most straight pen strokes, short enough to follow a tilted line
STRIP_WIDTH = 64
LARGEST_DOT = 9
FAINTEST = 7


def find_ruling(strength: Pixels, on_sheet: Mask) -> Mask:
    """Return the pixels that show printed ruling and no ink. `strength` is 0 on bare paper."""
    thin = cv2.morphologyEx(strength, cv2.MORPH_TOPHAT, square(9))
    across = _level_lines(thin, on_sheet)
    down = _level_lines(cv2.transpose(thin), np.ascontiguousarray(on_sheet.T))
    if across is None and down is None:
        return _dots(strength, on_sheet)
    ceiling = np.zeros(strength.shape, np.float32)
    if across is not None:
        ceiling += across
    if down is not None:
        ceiling += down.T  # where lines cross, their print adds up
    on_fill = cv2.subtract(strength, thin) > 2 * FAINTEST
    return np.asarray((strength < ceiling) & ~on_fill)


def _level_lines(thin: Pixels, on_sheet: Mask) -> Pixels | None:
    """Return how strong print can be at each pixel, or None if the page has no level ruling."""
    runs = cv2.morphologyEx(
        cv2.dilate(thin, np.ones((3, 3), np.uint8)), cv2.MORPH_OPEN, np.ones((1, LINE_RUN), "u1")
    )
    lines = (runs > FAINTEST) & on_sheet
    if lines.mean() < 0.02 * on_sheet.mean() or not _is_periodic(lines, on_sheet):
        return None
    typical = np.median(cv2.dilate(runs, np.ones((5, 1), np.uint8))[lines])
    if typical > 130:  # as dark as a pen: a table that the author drew
        return None
    return dilated(lines, 1) * np.float32(1.35 * typical + 14)


def _is_periodic(lines: Mask, on_sheet: Mask) -> bool:
    """Tell whether most upright strips of the sheet repeat at one pitch, from top to bottom."""
    size = (max(lines.shape[1] // STRIP_WIDTH, 1), len(lines))
    strips, cover = (
        cv2.resize(mask.view(np.uint8) * 255, size, interpolation=cv2.INTER_AREA).astype("f4")
        for mask in (lines, on_sheet)
    )
    strips = strips[:, cover.mean(axis=0) > 0.6 * cover.mean(axis=0).max()]
    strips = cv2.blur(strips, (1, 3)) - cv2.blur(strips, (1, PITCH_RANGE[1]))
    spectrum = np.abs(np.fft.rfft(strips, 2 * len(strips), axis=0)) ** 2
    echo = np.fft.irfft(spectrum, axis=0)
    echo = np.median(echo / echo[0].clip(min=1), axis=1)[slice(*PITCH_RANGE)]
    return bool(echo.max(initial=0) > 0.25)


def _dots(strength: Pixels, on_sheet: Mask) -> Mask:
    parts = Components.of((strength > 3 * FAINTEST) & on_sheet)
    small = (parts.boxes[:, 2:] - parts.boxes[:, :2]).max(axis=1) <= LARGEST_DOT
    points = (parts.boxes[small, :2] + parts.boxes[small, 2:]) / 2
    nothing = np.zeros(strength.shape, bool)
    if len(points) < 150:
        return nothing
    sample = points[:: len(points) // 150]
    apart = np.linalg.norm(sample[:, None] - points, axis=2)
    second_nearest = np.partition(apart, 2, axis=1)[:, 2]
    pitch = np.median(second_nearest)
    regular = (np.abs(second_nearest / pitch - 1) < 0.12).mean() > 0.5
    # Dotted dividers are regular too, but only print covers the page.
    if not regular or pitch < PITCH_RANGE[0] or len(points) * pitch**2 < 0.25 * on_sheet.sum():
        return nothing
    peak = cv2.dilate(strength, square(5))
    typical = np.median(peak[parts.select(small)])
    ceiling = 1.3 * typical + 10
    dots = parts.select(small & (parts.count(strength >= ceiling) == 0))
    return np.asarray(dilated(dots, 2) & (strength < ceiling))
