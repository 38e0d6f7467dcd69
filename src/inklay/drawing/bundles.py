"""Which objects must stay together: by the file's word, and because they touch."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np

from inklay.core.arrays import Ints, Mask
from inklay.core.boxes import bounds, gaps, sizes
from inklay.core.groups import joined
from inklay.drawing.note import VectorNote
from inklay.ink.masks import Components, dilated

# In line heights.
END_REACH = 0.7  # a line that ends this near something points at it
AHEAD = {"line": 2.0, "pen": 0.6}  # and so does one that heads for it from this much further
NEXT_WORD, NEXT_MARK = 2.2, 0.35  # how far the pen jumps along a line of writing, and across it
SHORTEST_POINTER = 2.0
SHORTEST_DIVIDER = 8.0
DIVIDER_SHARE = 0.4  # of the ink's width or height
DIVIDER_SLANT = 0.05
TOUCH = 1  # working pixels around each object

_dividers: WeakKeyDictionary[VectorNote, Mask] = WeakKeyDictionary()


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
    pairs += _written_on(note, drawn)
    covered = _covered(note, drawn)
    extent = sizes(note.boxes).max(axis=1) * note.to_working[0] / note.line_height
    for at in np.flatnonzero(drawn & (extent > SHORTEST_POINTER)).tolist():
        if reach := AHEAD.get(note.items[at].kind):
            _extend(covered, max(note.outlines[at], key=_span), reach, note.line_height)
    outer = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    blobs = Components.of(cv2.drawContours(covered, outer, -1, (1,), cv2.FILLED).view(bool)).labels
    first: dict[int, int] = {}
    for at in np.flatnonzero(drawn).tolist():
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
    others = _covered(note, note.on_page & ~found) > 0
    touched = note.footprints(found)[others]
    found[touched[touched > 0] - 1] = False
    return np.asarray(found)


def _span(path: Ints) -> int:
    return int(np.ptp(path, axis=0).sum())


def _extend(covered: Ints, path: Ints, reach: float, unit: float) -> None:
    """Draw a line on from both its ends, the way that it was going."""
    for way in (path, path[::-1]):
        away = np.linalg.norm(way - way[0], axis=1)
        behind = int((away > unit).argmax())
        tip = way[0] + (way[0] - way[behind]) * reach * unit / max(away[behind], 1)
        width = min(round(2 * END_REACH * unit) + 1, 255)
        cv2.line(covered, way[0].tolist(), tip.astype(int).tolist(), (1,), width)


def _written_on(note: VectorNote, drawn: Mask) -> list[tuple[int, int]]:
    """Return the strokes that the next one carries on from, in the same word, line or formula."""
    free = gaps(note.boxes[:-1], note.boxes[1:]) * note.to_working / note.line_height
    pens = drawn & note.is_pen
    near = pens[:-1] & pens[1:] & (free < (NEXT_WORD, NEXT_MARK)).all(axis=1)
    return [(at, at + 1) for at in np.flatnonzero(near).tolist()]


def _covered(note: VectorNote, chosen: Mask) -> Ints:
    return dilated(note.footprints(chosen) > 0, TOUCH).view(np.uint8)
