"""Which objects must stay together: by the file's word, and because they touch."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from inklay.core.arrays import Ints, Mask
from inklay.core.boxes import bounds, sizes
from inklay.drawing.note import VectorNote
from inklay.ink.masks import Components, dilated

# In line heights.
END_REACH = 0.7  # a line that stops this short of something points at it
SHORTEST_POINTER = 2.0
SHORTEST_DIVIDER = 8.0
DIVIDER_SHARE = 0.4  # of the ink's width or height
DIVIDER_SLANT = 0.05
TOUCH = 1  # working pixels around each object

_dividers: WeakKeyDictionary[VectorNote, Mask] = WeakKeyDictionary()


def joined(count: int, pairs: Iterable[tuple[int, int]]) -> Ints:
    """Return, for each of `count` things, the lowest one that the pairs connect it with."""
    parent = list(range(count))

    def root(at: int) -> int:
        while parent[at] != at:
            parent[at] = parent[parent[at]]
            at = parent[at]
        return at

    for pair in pairs:
        low, high = sorted(map(root, pair))
        parent[high] = low
    return np.array([root(at) for at in range(count)], int)


def bound_bundles(note: VectorNote) -> Ints:
    """Return each item's bundle by the file's groups, frames and containers alone."""
    return joined(len(note.items), note.content.ties)


def drawn_bundles(note: VectorNote, *, split_diagrams: bool) -> Ints:
    """Return each item's bundle, where whatever touches, encloses or points at another joins it."""
    links, drawn = note.content.links, note.on_page & ~dividers(note)
    pairs = list(note.content.ties)
    if split_diagrams:
        bundle = bound_bundles(note)
        drawn &= ~np.isin(bundle, bundle[[link.arrow for link in links]])
    else:
        pairs += [(link.arrow, end) for link in links for end in (link.start, link.end)]
    chosen = np.flatnonzero(drawn)
    covered = _covered(note, chosen)
    long = sizes(note.boxes).max(axis=1) * note.to_working[0] > SHORTEST_POINTER * note.line_height
    for at in np.flatnonzero(drawn & long):
        for path in note.outlines[at] if note.items[at].kind in ("line", "pen") else ():
            for end in path[[0, -1]].tolist():
                cv2.circle(covered, end, round(END_REACH * note.line_height), (1,), cv2.FILLED)
    outer = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    blobs = Components.of(cv2.drawContours(covered, outer, -1, (1,), cv2.FILLED).view(bool)).labels
    first: dict[int, int] = {}
    for at in chosen.tolist():
        for path in note.outlines[at]:
            x, y = path[len(path) // 2].tolist()
            if 0 <= y < len(blobs) and 0 <= x < blobs.shape[1] and blobs[y, x]:
                pairs.append((at, first.setdefault(blobs[y, x], at)))
    return joined(len(note.items), pairs)


def dividers(note: VectorNote) -> Mask:
    """Return the long level or upright lines that touch nothing and belong to nothing."""
    if note not in _dividers:
        _dividers[note] = _find_dividers(note)
    return _dividers[note]


def _find_dividers(note: VectorNote) -> Mask:
    size = sizes(note.boxes)
    length, shown = size.max(axis=1), np.flatnonzero(note.on_page)
    found = note.on_page & (size.min(axis=1) < DIVIDER_SLANT * length)
    found &= np.array([i.kind in ("pen", "line") and len(i.paths) == 1 for i in note.items], bool)
    found[[at for facts in (*note.content.ties, *note.content.links) for at in facts]] = False
    if found.any():
        found &= length > DIVIDER_SHARE * sizes(bounds(note.boxes[shown]))[size.argmax(axis=1)]
        found &= length * note.to_working[0] > SHORTEST_DIVIDER * note.line_height
    if not found.any() or found.sum() == len(shown):
        return np.zeros(len(found), bool)
    others = _covered(note, np.flatnonzero(note.on_page & ~found)) > 0
    touched = note.footprints(np.flatnonzero(found).tolist())[others]
    found[touched[touched > 0] - 1] = False
    return np.asarray(found)


def _covered(note: VectorNote, indices: Ints) -> Ints:
    return dilated(note.footprints(indices.tolist()) > 0, TOUCH).view(np.uint8)
