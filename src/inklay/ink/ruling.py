"""Printed lines, squares and dots, which belong to the paper."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Mask, Pixels
from inklay.core.colours import Colour
from inklay.ink.masks import Components, dilated, opened, square

# In working pixels.
PITCH_RANGE = (12, 110)
LINE_RUN = 41  # longer than most straight pen strokes, short enough to follow a tilted line
STRIP_WIDTH = 64
LARGEST_DOT, FEWEST_DOTS = 9, 40
FAINTEST = 7
SAME_HUE = 0.88  # a cosine


def find_ruling(strength: Pixels, on_sheet: Mask) -> Mask:
    """Return the pixels that show printed ruling and no ink. `strength` is 0 on bare paper."""
    thin = cv2.morphologyEx(strength, cv2.MORPH_TOPHAT, square(9))
    across = _level_lines(thin, on_sheet)
    down = _level_lines(cv2.transpose(thin), np.ascontiguousarray(on_sheet.T))
    if across is None and down is None:
        return _dots(strength, on_sheet)
    first, second = (np.float32(0) if c is None else c for c in (across, down))
    # Where lines cross their print adds up, but never to the strength of a pen.
    ceiling = np.maximum(first, second.T) + 0.35 * np.minimum(first, second.T)
    on_fill = cv2.subtract(strength, thin) > 2 * FAINTEST
    return np.asarray((strength < ceiling) & ~on_fill)


def other_hues(ruling: Mask, page: Pixels, strength: Pixels, paper: Colour) -> Mask:
    """Return what is as pale as the ruling but of another colour: a drawn frame, say."""
    other = np.zeros(ruling.shape, bool)
    if not len(flat := np.flatnonzero(ruling & (strength > 4 * FAINTEST))):
        return other
    offsets = np.abs(page.reshape(-1, 3).take(flat, axis=0) - np.array(paper, np.float32))
    hues = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    usual = np.median(hues[::7], axis=0)
    other.ravel()[flat] = hues @ usual < SAME_HUE * np.linalg.norm(usual)
    # Where it crosses the ruling the colours mix, so those gaps are bridged.
    return cv2.morphologyEx(opened(other, 2, 2).view(np.uint8), cv2.MORPH_CLOSE, square(9)) > 0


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
    return np.asarray(dilated(lines, 1) * np.float32(1.35 * typical + 14))


def _is_periodic(lines: Mask, on_sheet: Mask) -> bool:
    """Tell whether most upright strips of the sheet repeat at one pitch, from top to bottom."""
    starts = np.arange(0, max(lines.shape[1] - STRIP_WIDTH // 2, 1), STRIP_WIDTH)
    strips, cover = (
        np.add.reduceat(mask.view(np.uint8), starts, axis=1, dtype=np.uint8) * np.float32(4)
        for mask in (lines, on_sheet)
    )
    strips = strips[:, cover.mean(axis=0) > 0.6 * cover.mean(axis=0).max()]
    strips = cv2.blur(strips, (1, 3)) - cv2.blur(strips, (1, PITCH_RANGE[1]))
    spectrum = np.abs(np.fft.rfft(strips, 2 * len(strips), axis=0)) ** 2
    echo = np.fft.irfft(spectrum, axis=0)
    echo = np.median(echo / echo[0].clip(min=1), axis=1)[slice(*PITCH_RANGE)]
    return bool(echo.max(initial=0) > 0.25)


def _dots(strength: Pixels, on_sheet: Mask) -> Mask:
    """Find a printed lattice of dots, of which a scanner may have bleached away many."""
    parts = Components.of((strength > 2 * FAINTEST) & on_sheet)
    small = (parts.boxes[:, 2:] - parts.boxes[:, :2]).max(axis=1) <= LARGEST_DOT
    small[0] = False
    alone = small & (parts.count(dilated(parts.select(~small), 4)) == 0)
    points = (parts.boxes[alone, :2] + parts.boxes[alone, 2:]) / 2
    nothing = np.zeros(strength.shape, bool)
    if len(points) < FEWEST_DOTS:
        return nothing
    offsets = np.abs(points[:: len(points) // 200 + 1, None] - points)
    apart, aside = offsets.max(axis=2), offsets.min(axis=2)
    in_line = (aside < 1 + 0.08 * apart) & (apart > PITCH_RANGE[0]) & (apart < PITCH_RANGE[1])
    across, down = (_repeats(apart, in_line & (offsets[..., axis] > aside)) for axis in (0, 1))
    # Dotted dividers are regular too, but only print has neighbours both ways.
    if (across & down).mean() < 0.12:
        return nothing
    peaks = np.zeros(len(parts.areas), np.uint8)
    np.maximum.at(peaks, parts.labels[inside := parts.select(small)], strength[inside])
    ceiling = min(1.3 * np.percentile(peaks[alone], 85) + 10, 0.85 * strength.max())
    return np.asarray(dilated(parts.select(small & (peaks < ceiling)), 2) & (strength < ceiling))


def _repeats(apart: Floats, in_line: Mask) -> Mask:
    """Tell which dots have another in line with them, at the commonest such distance."""
    spacings = np.convolve(np.bincount(apart[in_line].astype(int), minlength=5), np.ones(5), "same")
    return np.asarray((in_line & (np.abs(apart - spacings.argmax()) < 3)).any(axis=1))
