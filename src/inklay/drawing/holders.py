"""Which shape of a plan holds each object."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from inklay.core.arrays import Ints, Mask
from inklay.core.boxes import boxes_by, centres, distances, gaps
from inklay.core.outlines import owner_map
from inklay.core.plan import Plan, Shape
from inklay.drawing.bundles import bound_bundles, dividers
from inklay.drawing.note import VectorNote
from inklay.ink.masks import majority

NOBODY = -1


def holders(note: VectorNote, plan: Plan) -> Ints:
    """Return each item's element; for one that the user removed, its mark, counted on from those.

    Items off the page, and arrows from one holder to another, have `NOBODY`. A plan's `objects`
    decide where they can, and its outlines elsewhere. The file's groups are never split.
    """
    shapes: list[Shape] = [*plan.elements, *(m for m in plan.marks if m.kind == "removed")]
    bundle, holder = bound_bundles(note), _listed(note, shapes)
    shown = np.isin(bundle, bundle[note.on_page])
    known = holder >= 0
    holder = majority(bundle[known], holder[known] + 1, len(bundle))[0][bundle] - 1
    listed_alone = holder.copy()
    arrows = np.isin(bundle, _arrow_bundles(note, bundle))
    if (open_ := shown & ~arrows & (holder < 0)).any():
        holder[open_] = voted(note, shapes, bundle)[open_]
        holder = to_nearest(note, holder, bundle, open_ & (holder < 0), len(plan.elements))
    for arrow, start, end in note.content.links:
        if arrows[arrow]:
            # A presentation makes an element of such an arrow, to show it in its old place.
            own = listed_alone[arrow] if listed_alone[arrow] not in holder[[start, end]] else NOBODY
            holder[bundle == bundle[arrow]] = holder[start] if holder[start] == holder[end] else own
    return np.asarray(holder)


def samples(note: VectorNote) -> tuple[Ints, Ints]:
    """Return the flat positions of working pixels on the items, and each one's item."""
    inked, shown = np.flatnonzero(note.item_map), np.flatnonzero(note.on_page)
    anchors = note.anchors[shown] @ (note.working_wh[0], 1)
    return np.append(inked, anchors), np.append(note.item_map.take(inked) - 1, shown)


def voted(note: VectorNote, shapes: Sequence[Shape], bundle: Ints) -> Ints:
    """Return for each item the shape that most of its bundle's ink lies in, or `NOBODY`."""
    places, item = samples(note)
    owner = owner_map(shapes, note.working_wh, note.to_working).take(places)
    return np.asarray(
        majority(bundle[item[owner > 0]], owner[owner > 0], len(bundle))[0][bundle] - 1
    )


def to_nearest(note: VectorNote, holder: Ints, bundle: Ints, movers: Mask, count: int) -> Ints:
    """Give each bundle of `movers` to the nearest of the first `count` holders."""
    holder = holder.copy()
    if not len(held := np.unique(holder[~movers & (holder >= 0) & (holder < count)])):
        holder[movers] = 0
        return holder
    settled = ~movers & np.isin(holder, held)
    homes = boxes_by(note.boxes[settled], holder[settled])
    names, place = np.unique(bundle[movers], return_inverse=True)
    strays = boxes_by(note.boxes[movers], bundle[movers])
    chunks = np.array_split(strays, len(names) // 2000 + 1)
    nearest = np.concatenate([distances(c[:, None], homes).argmin(axis=1) for c in chunks])
    holder[movers] = held[nearest][place]
    return holder


def _arrow_bundles(note: VectorNote, bundle: Ints) -> list[int]:
    """Return the bundles that are a bound arrow and its label, and nothing more."""
    members, ends = np.bincount(bundle), {e for link in note.content.links for e in link[1:]}
    others = {bundle[at] for at in ends}
    arrows = {bundle[link.arrow] for link in note.content.links}
    texts = np.bincount(bundle, [item.kind == "text" for item in note.items])
    return [name for name in arrows - others if members[name] - min(texts[name], 1) == 1]


def _listed(note: VectorNote, shapes: Sequence[Shape]) -> Ints:
    """Return the one shape that lists each item and lies where it does, or `NOBODY`."""
    index = {item.id: at for at, item in enumerate(note.items)}
    times = Counter(name for shape in shapes for name in shape.objects)
    holder, middles = np.full(len(index), NOBODY), np.tile(centres(note.boxes), 2)
    for number, shape in enumerate(shapes):
        named = np.array([index[n] for n in shape.objects if n in index and times[n] == 1], int)
        inside = (gaps(middles[named], np.array(shape.box)) <= 0).all(axis=1)
        if not inside.all():
            inside |= dividers(note)[named] | ~note.on_page[named]
        holder[named[inside]] = number
    return holder
