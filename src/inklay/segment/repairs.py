"""Mending a division into elements where moving it apart would leave holes or scraps."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import areas, bounds, boxes_by, centres, distances, intersections, sizes
from inklay.core.groups import joined
from inklay.core.quads import corners_of, quad_boxes
from inklay.ink.masks import Components, dilated, majority, spread
from inklay.ink.note import Note

ENCLOSED, OFFCUT = 0.9, 0.85  # of an element's ink
LARGEST_FRAME = 0.3  # of the page
TORN_SHARE = 0.3  # of an element's ink: a larger piece is no accident
# Elements on one panel share a seam of this many working pixels, and this share of their size.
SHORTEST_SEAM, SEAM_SHARE = 40, 0.5
LARGEST_PANEL = 0.2  # of the page
PALE = 110  # of 255: a fill that is nearer to the paper than this is a background
ASTRAY = 1.5  # in line heights: how much nearer to another element than to its own words
LETTER_GAP, LETTER_HEIGHT = 0.2, 0.45  # of their line's height
LEAST_GAIN = 0.03  # of the page
# Longer sides, in line heights. The text detector often takes a dot for a word.
SPECK, DOT = 1.0, 0.5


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
    largest = np.where(note.atoms.line < 0, SPECK, DOT) * unit
    speck = (sizes(boxes).max(axis=1) < largest) & (element >= 0)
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
    corners = corners_of(boxes).astype(np.float32)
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


def without_tears(note: Note, element: Ints, mass: Floats) -> Ints:
    """Give back each wordless piece that was torn off one element and floats in another."""
    seams, element = note.atoms.seams, element.copy()
    touching = np.argwhere((seams > 0) & (element[:, None] == element)).tolist()
    piece = joined(len(element), touching)
    weight, worded = np.bincount(piece, mass), np.bincount(piece, note.atoms.line >= 0) > 0
    own_weight = np.bincount(element + 1, mass)[element + 1]
    for name in np.flatnonzero((weight > 0) & ~worded):
        own = piece == name
        seam = np.bincount(piece, seams[own].sum(axis=0) * ~own * (element >= 0))
        other = int(seam.argmax())
        slight = weight[name] < min(TORN_SHARE * own_weight[name], weight[other])
        if seam[other] > 0 and slight and element[name] >= 0:
            element[own] = element[other]
    return element


def without_sprawl(note: Note, element: Ints, mass: Floats) -> Ints:
    """Hand over drawn bits that lie among other elements and make their own one mostly a hole."""
    boxes, worded = note.atoms.boxes, note.atoms.line >= 0

    def room(of: Ints) -> float:
        return float(areas(boxes_by(boxes[of >= 0], of[of >= 0])).sum())

    for part in np.unique(element[worded & (element >= 0)]):
        own = element == part
        drawn, foreign = np.flatnonzero(own & ~worded), ~own & (element >= 0)
        from_words = distances(boxes[drawn, None], boxes[own & worded]).min(axis=1)
        from_others = distances(boxes[drawn, None], boxes[foreign]).min(axis=1, initial=np.inf)
        astray = drawn[from_words > from_others + ASTRAY * note.line_height]
        if 0 < mass[astray].sum() < TORN_SHARE * mass[own].sum():
            handed = element.copy()
            handed[astray] = to_nearest(note, element, own)[astray]
            if room(element) - room(handed) > LEAST_GAIN * np.prod(note.working_wh):
                element = handed
    return element


def with_whole_words(note: Note, element: Ints, mass: Floats) -> Ints:
    """Give thick letters, which count as drawn, to the element that has most of their word."""
    atoms, element = note.atoms, element.copy()
    for line in quad_boxes(note.lines):
        inside = intersections(atoms.boxes, line) > ENCLOSED * areas(atoms.boxes)
        letters, height = np.flatnonzero(inside & (element >= 0)), sizes(line)[1]
        if len(set(element[letters])) < 2:
            continue
        close = atoms.gaps[np.ix_(letters, letters)] < LETTER_GAP * height
        word = joined(len(letters), np.argwhere(close).tolist())
        for held in (letters[word == name] for name in np.unique(word)):
            owner = np.bincount(element[held], mass[held]).argmax()
            cut = held[element[held] != owner]
            drawn = mass[held] @ (atoms.line[held] < 0) > 0.5 * mass[held].sum()
            if len(cut) and drawn and sizes(bounds(atoms.boxes[cut]))[1] > LETTER_HEIGHT * height:
                element[cut] = owner
    return element


def with_whole_panels(note: Note, element: Ints) -> Ints:
    """Join the elements that a long seam runs between, if together they are no large part."""
    held = np.eye(element.max() + 2, dtype=np.float32)[element + 1, 1:]
    seams, boxes = np.triu(held.T @ note.atoms.seams @ held, 1), note.atoms.boxes
    element, home = element.copy(), np.arange(held.shape[1])
    for at in np.argsort(-seams, axis=None)[: np.count_nonzero(seams > SHORTEST_SEAM)]:
        pair = home[list(np.unravel_index(at, seams.shape))]
        parts = np.array([bounds(boxes[element == part]) for part in pair])
        long = seams.flat[at] > SEAM_SHARE * np.sqrt(areas(parts).min())
        if long and areas(bounds(parts)) < LARGEST_PANEL * np.prod(note.working_wh):
            element[element == pair[1]] = home[home == pair[1]] = pair[0]
    return element


def with_shared_backgrounds(note: Note, element: Ints) -> Ints:
    """Return an image of each pixel's element, from 1.

    A pale fill under several elements is divided halfway between their inks, and not by its tiles.
    """
    atoms = note.atoms
    owners = np.r_[0, element + 1].astype(np.int32).take(atoms.labels)
    torn = atoms.seams * ((element[:, None] != element) & (element >= 0) & (element[:, None] >= 0))
    if torn.sum() < 2 * SHORTEST_SEAM:
        return owners
    solid = dilated(atoms.strokes | (note.ink.strength >= PALE), 2)
    fills = Components.of((owners > 0) & ~solid)
    inside = fills.labels > 0
    main = majority(fills.labels[inside], owners[inside], len(fills.areas))[1]
    shared = fills.select(fills.areas - main > SHORTEST_SEAM)
    seeds = owners * (solid & dilated(shared, 2))
    return np.where(shared, spread(seeds)[0], owners) if seeds.any() else owners
