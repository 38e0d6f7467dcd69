"""Mending a division into elements where moving it apart would leave holes or scraps."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import centres, distances, sizes
from inklay.ink.masks import Components, majority
from inklay.ink.note import Note

ENCLOSED, OFFCUT = 0.9, 0.85  # of an element's ink
LARGEST_FRAME = 0.3  # of the page
SPECK = 1.0  # its longer side, in line heights


def to_nearest(note: Note, element: Ints, movers: Mask) -> Ints:
    """Give each of the `movers` the element of the nearest atom that has one and stays."""
    stays = np.flatnonzero(~movers & (element >= 0))
    element = element.copy()
    if len(stays):
        apart = distances(note.atoms.boxes[movers][:, None], note.atoms.boxes[stays])
        element[movers] = element[stays[apart.argmin(axis=1)]]
    return element


def without_scraps(note: Note, element: Ints, mass: Floats, least: float) -> Ints:
    """Hand slight elements, and specks far from their own, to the nearest element."""
    boxes, unit = note.atoms.boxes, note.line_height
    speck = (sizes(boxes).max(axis=1) < SPECK * unit) & (note.atoms.line < 0) & (element >= 0)
    apart = distances(boxes[speck][:, None], boxes[~speck])
    own = np.where(element[speck][:, None] == element[~speck], apart, np.inf)
    other = np.where(element[~speck] >= 0, apart, np.inf)
    nearest_own = own.min(axis=1, initial=np.inf)
    astray = np.isfinite(nearest_own) & (nearest_own > other.min(axis=1, initial=np.inf) + unit)
    element = element.copy()
    element[np.flatnonzero(speck)[astray]] = to_nearest(note, element, speck)[speck][astray]
    weight = np.bincount(element + 1, mass)[element + 1]
    return to_nearest(note, element, (element >= 0) & (weight < least))


def without_offcuts(note: Note, element: Ints, mass: Floats) -> Ints:
    """Give back what has no words and was cut off a larger drawing, lightest first."""
    atoms, element = note.atoms, element.copy()
    worded = np.bincount(element + 1, atoms.line >= 0)[1:] > 0
    if worded.all():
        return element
    labels = atoms.labels[::2, ::2]
    inked = labels > 0
    blot, tally = majority(labels[inked] - 1, Components.of(inked).labels[inked], len(atoms))
    for part in np.argsort(np.bincount(element + 1, mass)[1:]):
        own = element == part
        if worded[part] or not own.any():
            continue
        main = np.bincount(blot[own], mass[own]).argmax()
        shared = (blot == main) & (tally > 0) & (element >= 0) & ~own
        if shared.any() and mass[own & (blot == main)].sum() > OFFCUT * mass[own].sum():
            apart = distances(atoms.boxes[own][:, None], atoms.boxes[shared]).mean(axis=0)
            element[own] = element[shared][apart.argmin()]
    return element


def without_holes(note: Note, element: Ints, mass: Floats) -> Ints:
    """Join each element to one whose drawing surrounds it, as a frame does."""
    boxes, element = note.atoms.boxes, element.copy()
    corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)
    page = np.prod(note.working_wh)
    for outer in range(element.max() + 1):
        if not (own := (element == outer) & (note.atoms.line < 0)).any():
            continue
        hull = cv2.convexHull(corners[own].reshape(-1, 2), clockwise=False).reshape(-1, 2)
        if cv2.contourArea(hull) > LARGEST_FRAME * page:
            continue
        sides, offsets = np.roll(hull, -1, axis=0) - hull, centres(boxes)[:, None] - hull
        inside = (sides[:, 0] * offsets[..., 1] >= sides[:, 1] * offsets[..., 0]).all(axis=1)
        enclosed = np.bincount(element + 1, mass * inside) > ENCLOSED * np.bincount(
            element + 1, mass
        )
        element[enclosed[element + 1] & (element >= 0)] = outer
    return element
