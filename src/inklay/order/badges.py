"""Rings and discs, which often hold a number. OCR reads it far better with the rim cut away."""

from collections.abc import Iterator

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Pixels
from inklay.core.boxes import centres, cores, sizes
from inklay.ink.masks import Components, dilated, strongest_channel
from inklay.ink.note import Note

SIDES = (0.55, 3.2)  # in line heights
INK_LEVELS = (25, 150)  # a disc may be pale, or dark on a pale background
ROUNDNESS = (0.88, 1.12)  # a shape's area against that of the ellipse in its box
RIM = 0.08  # of a badge's width, on each side
LEAST_CONTRAST = 50


def find_badges(note: Note, owners: Ints, starts: dict[int, Floats]) -> dict[int, Pixels]:
    """Return what is in the badge nearest to the start of each element that has one."""
    found = []
    for box in _round_shapes(note):
        left, top, right, bottom = cores(box, RIM).round().astype(int)
        window = np.s_[top:bottom, left:right]
        if (element := int(owners[window].max()) - 1) in starts:
            found.append((np.linalg.norm(starts[element] - centres(box)), element, window))
    badges: dict[int, Pixels] = {}
    for _, element, window in sorted(found, key=lambda entry: entry[0]):
        if element not in badges and (sign := _sign_in(note.ink.pixels[window])) is not None:
            badges[element] = sign
    return badges


def _round_shapes(note: Note) -> Iterator[Floats]:
    least, most = np.multiply(SIDES, note.line_height).clip(min=8)
    for level in INK_LEVELS:
        inked = (note.ink.strength > level).view(np.uint8)
        for contour in cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(contour)
            if max(least, 0.72 * max(width, height)) < min(width, height) < most:
                filled = cv2.contourArea(contour) / (np.pi / 4 * (width - 1) * (height - 1))
                if ROUNDNESS[0] < filled < ROUNDNESS[1]:
                    yield np.array([x, y, x + width, y + height], float)


def _sign_in(pixels: Pixels) -> Pixels | None:
    """Return what stands free in the ellipse inside `pixels`, dark on white, if it is tall."""
    height, width = pixels.shape[:2]
    inside = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, height)) > 0
    contrast = strongest_channel(np.abs(pixels - np.median(pixels[inside], axis=0))) * inside
    parts = Components.of(contrast > max(LEAST_CONTRAST, 0.45 * contrast.max()))
    edge = dilated(~np.pad(inside, 1), 1)[1:-1, 1:-1]
    free = parts.count(edge) < 0.12 * parts.areas
    if not 1 <= (free[1:] & (sizes(parts.boxes[1:])[:, 1] > 0.35 * height)).sum() <= 2:
        return None
    contrast *= dilated(parts.select(free), 1)
    grey = (255 - contrast * 255 / contrast.max()).astype(np.uint8)
    grey = np.pad(grey, ((height // 8,) * 2, (width // 3,) * 2), constant_values=255)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
