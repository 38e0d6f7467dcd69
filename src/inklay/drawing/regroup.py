"""Correcting the elements that were found in a drawing's pixels by what its objects tell."""

from collections.abc import Iterable

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.boxes import (
    any_overlap,
    areas,
    bounds,
    boxes_by,
    centres,
    distances,
    grown,
    intersections,
    sizes,
)
from inklay.core.groups import joined
from inklay.core.outlines import owner_map
from inklay.core.plan import MAX_ELEMENTS, Plan, Role
from inklay.drawing.bundles import dividers, drawn_bundles
from inklay.drawing.holders import NOBODY, samples, to_nearest, voted
from inklay.drawing.note import VectorNote
from inklay.ink.masks import majority

MOSTLY = 0.5
FEWEST_TURNS = 3  # once there and back is only a correction
HULL_REACH = 2.0  # in line heights
CAPTION_LINES = 4
CAPTION_REACH = 0.8  # in the heights of its own lines
# A figure with this many objects, and this share of the ink's box, can stand alone.
FIGURE_OBJECTS, FIGURE_SHARE = 3, 0.05
# Shares of the ink's height: a drawing's title is in its head, and a signature in its foot.
HEAD, FOOT = 0.1, 0.12


def regrouped(note: VectorNote, found: Plan, *, split_diagrams: bool) -> tuple[Ints, list[Role]]:
    """Return each item's element, so that no bundle is divided, and the elements' roles."""
    bundle, count = drawn_bundles(note, split_diagrams=split_diagrams), len(found.elements)
    holder = voted(note, found.elements, bundle)
    places, item = samples(note)
    owner = owner_map(found.elements, note.working_wh, note.to_working).take(places) - 1
    item, owner = item[owner >= 0], owner[owner >= 0]
    # Where a diagram takes most of an element, the rest of that element comes along.
    taker, taken = majority(owner, holder[item], count)
    follows = np.flatnonzero(taken > MOSTLY * np.bincount(owner, minlength=count))
    holder = _merged(holder, zip(follows.tolist(), taker[follows].tolist(), strict=True))
    shown = np.isin(bundle, bundle[note.on_page])
    holder = to_nearest(note, holder, bundle, shown & (holder < 0), count)
    holder = _figures_apart(note, holder, bundle)
    holder = to_nearest(note, holder, bundle, dividers(note), MAX_ELEMENTS)
    if not split_diagrams:
        titles = [at for at, element in enumerate(found.elements) if element.role == "title"]
        holder = _merged(holder, _captions(note, holder, titles))
        holder = _merged(holder, _interlocked(note, holder))

    holder = np.unique(np.append(NOBODY, holder), return_inverse=True)[1][1:] - 1
    boxes = boxes_by(note.boxes[holder >= 0], holder[holder >= 0])
    source, share = majority(holder[item], owner, len(boxes))
    pure = share > MOSTLY * np.bincount(holder[item], minlength=len(boxes))
    depth = (boxes[:, 1] - boxes[:, 1].min()) / max(sizes(bounds(boxes))[1], 1)
    typed = np.isin(np.arange(len(boxes)), holder[[bool(item.lines) for item in note.items]])
    heading = (depth < HEAD) & (typed | note.is_handwritten)
    plausible = {"title": heading, "credit": depth > 1 - FOOT, "body": pure}
    roles = [found.elements[at].role for at in source]
    return holder, [r if pure[at] and plausible[r][at] else "body" for at, r in enumerate(roles)]


def _figures_apart(note: VectorNote, holder: Ints, bundle: Ints) -> Ints:
    """Divide an element that holds several large drawn figures with nothing to connect them."""
    names, place, members = np.unique(bundle, return_inverse=True, return_counts=True)
    boxes = boxes_by(note.boxes, place)
    drawn = np.bincount(place, [item.kind in ("shape", "line") for item in note.items]) > 0
    large = areas(boxes) > FIGURE_SHARE * areas(bounds(note.boxes[holder >= 0]))
    is_figure = drawn & large & (members >= FIGURE_OBJECTS) & (holder[names] >= 0)
    holder = holder.copy()
    for element in np.unique(holder[names[is_figure]]):
        own = holder[names] == element
        figures = boxes[own & is_figure]
        if 1 < len(figures) < MAX_ELEMENTS - holder.max() and not any_overlap(figures):
            nearest = distances(boxes[:, None], figures).argmin(axis=1)[place]
            holder = np.where(own[place] & (nearest > 0), holder.max() + nearest, holder)
    return holder


def _captions(note: VectorNote, holder: Ints, titles: list[int]) -> list[tuple[int, int]]:
    """Return each element that is a few typed lines with a figure that it stands right beside."""
    is_text = np.array([item.kind == "text" for item in note.items])
    figures = np.flatnonzero((holder >= 0) & ~is_text & ~dividers(note))
    pairs = []
    for name in np.setdiff1d(holder[holder >= 0], [*titles, *holder[figures]]):
        lines = [line for at in np.flatnonzero(holder == name) for line in note.items[at].lines]
        if len(figures) and 0 < len(lines) <= CAPTION_LINES:
            box = bounds(note.boxes[holder == name])
            apart = distances(box, note.boxes[figures])
            if apart.min() < CAPTION_REACH * sizes(box)[1] / len(lines):
                pairs.append((int(name), int(holder[figures[apart.argmin()]])))
    return pairs


def _interlocked(note: VectorNote, holder: Ints) -> list[tuple[int, int]]:
    """Return the elements that lie mostly in one another, or that were written by turns."""
    body = (holder >= 0) & ~dividers(note)
    names, made = np.unique(holder[body], return_inverse=True)
    boxes = grown(boxes_by(note.boxes[body], made), 1)
    together = intersections(boxes[:, None], boxes) > MOSTLY * areas(boxes)[:, None]
    for inner, outer in np.argwhere(together & ~np.eye(len(names), dtype=bool)):
        guest, host = (np.flatnonzero(body)[made == at] for at in (inner, outer))
        is_label = all(note.items[at].kind == "text" for at in guest)
        together[inner, outer] = is_label or _reaches(note, host, boxes[inner])
    written = made[note.is_pen[body]]
    turns = np.zeros(together.shape, int)
    np.add.at(turns, (written[:-1], written[1:]), 1)
    near = distances(boxes[:, None], boxes) * note.to_working[0] < note.line_height
    together |= near & (turns + turns.T >= FEWEST_TURNS)
    return [(first, second) for first, second in names[np.argwhere(together)].tolist()]


def _reaches(note: VectorNote, items: Ints, box: Floats) -> bool:
    """Tell whether a box is in or at the hull of some items, and not just in an empty corner."""
    hull = cv2.convexHull(np.vstack([path for at in items for path in note.outlines[at]]))
    middle = centres(box) * note.to_working
    return cv2.pointPolygonTest(hull, middle.tolist(), True) > -HULL_REACH * note.line_height


def _merged(holder: Ints, pairs: Iterable[tuple[int, int]]) -> Ints:
    return np.asarray(np.append(joined(MAX_ELEMENTS, pairs), NOBODY)[holder])
