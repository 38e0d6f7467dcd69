"""From a plan's shapes to the ink that each one owns, and from owned ink back to shapes."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Pixels
from inklay.core.boxes import bounds, grown, sizes
from inklay.core.outlines import owner_map
from inklay.core.plan import Polygon, Shape, as_box, as_points
from inklay.ink.masks import majority, spread, square
from inklay.ink.note import Note
from inklay.ink.runs import label_boxes

# In working pixels.
OUTLINE_REACH = 14  # an outline runs this far from the ink, or halfway to a neighbour's
SOFT_EDGE = 2
LARGEST_LETTER = 120
# Outlines are rough: a letter with this share of its ink in one shape is not cut in two.
MOSTLY = 0.7


def claimed_ink(note: Note, shapes: Sequence[Shape]) -> Ints:
    """Return an image of each ink pixel's shape, counted from 1; 0 for paper and for strays."""
    owners = owner_map(shapes, note.working_wh, note.to_working)
    owners *= note.ink.mask
    strokes = note.strokes
    flat = np.flatnonzero(strokes.labels > 0)
    part, owner = strokes.labels.take(flat), owners.take(flat)
    winner, tally = majority(part[owner > 0], owner[owner > 0], len(strokes.areas))
    small = sizes(strokes.boxes).max(axis=1) < LARGEST_LETTER
    whole = (small & (tally > MOSTLY * strokes.areas))[part]
    owners.ravel()[flat[whole]] = winner[part[whole]]
    return owners


def owned_ink(note: Note, shapes: Sequence[Shape]) -> Ints:
    """Return `claimed_ink` with each stray pixel given to the shape of the nearest claimed one."""
    owners = claimed_ink(note, shapes)
    rows, columns = np.divmod(np.flatnonzero(note.ink.mask & (owners == 0)), owners.shape[1])
    if len(rows):
        step = 2 if owners[::2, ::2].any() else 1
        owners[rows, columns] = spread(owners[::step, ::step])[0][rows // step, columns // step]
    return owners


def ink_boxes(note: Note, owners: Ints, count: int) -> Floats:
    """Return the box around each owner's ink in the page's pixels; inside out where it has none."""
    boxes = grown(label_boxes(owners, count), SOFT_EDGE)
    return np.asarray((boxes / np.tile(note.to_working, 2)).clip(0, note.size_wh * 2))


def shapes_of(
    note: Note, owners: Ints, count: int, only: Collection[int] | None = None
) -> list[Shape | None]:
    """Return a box and an outline for each of the owners 1 to `count`; None for one without ink.

    With `only`, the other owners get None too, and cost no time.
    """
    boxes = ink_boxes(note, owners, count)
    wanted = np.asarray((sizes(boxes) > 0).all(axis=1))
    near = np.s_[:, :]
    if only is not None and (wanted := wanted & np.isin(range(1, count + 1), list(only))).any():
        around = grown(bounds(boxes[wanted]) * np.tile(note.to_working, 2), 2 * OUTLINE_REACH)
        left, top, right, bottom = around.clip(min=0).astype(int)
        near = np.s_[top:bottom, left:right]
    land = owners.copy()
    np.copyto(land[near], _surroundings(owners[near]), where=owners[near] == 0)
    shapes: list[Shape | None] = []
    for label, box in enumerate(boxes, 1):
        if not wanted[label - 1]:
            shapes.append(None)
            continue
        left, top, right, bottom = (box * np.tile(note.to_working, 2)).round().astype(int)
        window = np.s_[top:bottom, left:right]
        foreign = (owners[window] > 0) & (owners[window] != label)
        polygons: list[Polygon] = [
            as_points((ring + np.array([left, top]) + 0.5) / note.to_working)
            for ring in _rings((land[window] == label).view(np.uint8), foreign.view(np.uint8))
        ]
        shapes.append(Shape(as_box(box), tuple(polygons)))
    return shapes


def _surroundings(owners: Ints) -> Ints:
    """Return the owner of the paper near the ink, found on every second pixel for speed."""
    seeds = cv2.dilate(owners.astype(np.uint16), square(2), anchor=(0, 0))[::2, ::2]
    nearest, distance = spread(seeds)
    land = cv2.resize(
        nearest * (2 * distance <= OUTLINE_REACH), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST
    )
    return land[: len(owners), : owners.shape[1]]


def _rings(land: Pixels, foreign: Pixels) -> list[Ints]:
    """Return a polygon for each island. A hole that holds foreign ink is cut out by a keyhole."""
    contours, tree = cv2.findContours(land, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parents: list[int] = tree[0, :, 3].tolist() if contours else []
    rings = {i: _simplified(contours[i]) for i, parent in enumerate(parents) if parent < 0}
    for contour, parent in zip(contours, parents, strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        if parent >= 0 and foreign[y : y + height, x : x + width].any():
            ring, hole = rings[parent], _simplified(contour)
            apart = np.linalg.norm(ring[:, None] - hole, axis=2)
            at, into = np.unravel_index(apart.argmin(), apart.shape)
            rings[parent] = np.vstack([ring[: at + 1], hole[into:], hole[: into + 1], ring[at:]])
    return list(rings.values())


def _simplified(contour: Ints) -> Ints:
    ring = cv2.approxPolyDP(contour, 1.4, closed=True).reshape(-1, 2)
    x, y, width, height = cv2.boundingRect(contour)
    around = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    return ring if len(ring) > 2 else np.array(around)
