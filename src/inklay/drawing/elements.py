"""Making a plan true to a drawing: whole objects, whole diagrams, and none left out."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import areas, bounds, distances, grown, intersections, row_order, sizes
from inklay.core.outlines import owner_map
from inklay.core.plan import Connector, Element, Mark, Plan, as_box
from inklay.drawing.bundles import dividers, drawn_bundles, joined
from inklay.drawing.holders import NOBODY, boxes_by, holders, samples, to_nearest, voted
from inklay.drawing.note import VectorNote
from inklay.ink.masks import majority
from inklay.ink.ownership import ink_boxes, shapes_of

MOSTLY = 0.5
FEWEST_TURNS = 3  # once there and back is only a correction
CAPTION_LINES = 4
CAPTION_REACH = 0.8  # in the heights of its own lines
FOOT = 0.12  # of the ink's height; only there does a drawing have a signature
# A divider this much longer than its element is shortened to that element's side.
LONGEST_KEPT_DIVIDER = 1.25
DIVIDER_ROOM = 0.4  # in line heights


def with_whole_objects(note: VectorNote, found: Plan, *, split_diagrams: bool) -> Plan:
    """Return elements that were found in the pixels, regrouped so that no bundle is divided."""
    bundle, count = drawn_bundles(note, split_diagrams=split_diagrams), len(found.elements)
    holder = voted(note, found.elements, bundle)
    places, item = samples(note)
    owner = owner_map(found.elements, note.working_wh, note.to_working).take(places) - 1
    item, owner = item[owner >= 0], owner[owner >= 0]
    # Where a diagram takes most of an element, the rest of that element comes along.
    taker, taken = majority(owner, holder[item], count)
    follows = np.flatnonzero(taken > MOSTLY * np.bincount(owner, minlength=count))
    holder = _merged(holder, count, zip(follows.tolist(), taker[follows].tolist(), strict=True))
    shown = np.isin(bundle, bundle[note.on_page])
    holder = to_nearest(note, holder, bundle, shown & ((holder < 0) | dividers(note)), count)
    if not split_diagrams:
        titles = [at for at, element in enumerate(found.elements) if element.role == "title"]
        holder = _merged(holder, count, _captions(note, holder, titles))
        holder = _merged(holder, count, _interlocked(note, holder))

    # An element's role is that of the found one which gives it most of its ink.
    source, share = majority(holder[item], owner, count)
    pure = share > MOSTLY * np.bincount(holder[item], minlength=count)
    _, top, _, bottom = bounds(note.boxes[holder >= 0])
    elements = []
    for at in np.unique(holder[holder >= 0]):
        box, role = grown(bounds(note.boxes[holder == at]), 1), found.elements[source[at]].role
        if not pure[at] or (role == "credit" and box[1] < bottom - FOOT * (bottom - top)):
            role = "body"
        elements.append(Element(as_box(box), objects=_ids(note, holder == at), role=role))
    plan = replace(found, elements=tuple(elements), marks=(), connectors=())
    return _redrawn(note, plan, holders(note, plan), keep_boxes=False)


def with_all_objects(note: VectorNote, given: Plan) -> Plan:
    """Return the plan with each object listed once. One that inklay made comes back unchanged."""
    holder = holders(note, given)
    if all(e.objects == _ids(note, holder == at) != () for at, e in enumerate(given.elements)):
        return given
    return _redrawn(note, given, holder, keep_boxes=True)


def whole_page(note: VectorNote) -> Plan:
    """Return the plan that leaves a page as it is."""
    box = as_box((0, 0, *note.size_wh))
    element = Element(box, objects=tuple(item.id for item in note.items), target=box)
    return Plan(*note.size_wh, (element,), canvas=note.size_wh)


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
    together = intersections(boxes[:, None], boxes) > MOSTLY * areas(boxes)
    written = made[note.is_pen[body]]
    turns = np.zeros(together.shape, int)
    np.add.at(turns, (written[:-1], written[1:]), 1)
    near = distances(boxes[:, None], boxes) * note.to_working[0] < note.line_height
    together |= near & (turns + turns.T >= FEWEST_TURNS)
    return [(first, second) for first, second in names[np.argwhere(together)].tolist()]


def _merged(holder: Ints, count: int, pairs: Iterable[tuple[int, int]]) -> Ints:
    return np.asarray(np.append(joined(count, pairs), NOBODY)[holder])


def _redrawn(note: VectorNote, plan: Plan, holder: Ints, *, keep_boxes: bool) -> Plan:
    """Return the plan with the boxes, outlines and words of what each element holds."""
    count, removed = len(plan.elements), tuple(m for m in plan.marks if m.kind == "removed")
    riders = _riders(note, holder)
    owners = (
        np.append(0, (holder + 1) * (holder < count) * ~riders).astype("i4").take(note.item_map)
    )
    inked, shapes = ink_boxes(note, owners, count), shapes_of(note, owners, count)
    elements = list(plan.elements)
    for at in (filled := np.unique(holder[(holder >= 0) & (holder < count)])):
        element, held, shape = elements[at], holder == at, shapes[at]
        boxes = [*grown(note.boxes[held & ~riders], 1), *([inked[at]] if shape else [])]
        box = _with_room(note, bounds(np.array(boxes)), note.boxes[held & riders])
        if keep_boxes and (np.abs(box - element.box) < note.line_height / note.to_working[0]).all():
            box = bounds(np.array([box, element.box]))
        elements[at] = replace(
            element,
            box=as_box(box),
            outline=shape.outline if shape else (),
            objects=_ids(note, held),
            text=element.text if element.text is not None else _typed_text(note, held),
        )
    loose = [
        link for link in note.content.links if holder[link.arrow] < 0 and note.on_page[link[0]]
    ]
    arrows = tuple(
        Mark(as_box(grown(note.boxes[at], 1)), objects=(note.items[at].id,), kind="arrow")
        for at, _, _ in loose
    )
    ends = (holder[[link.start, link.end]].tolist() for link in loose)
    drawn = (
        Connector(start, end)
        for start, end in ends
        if 0 <= min(start, end) <= max(start, end) < count
    )
    connectors = tuple(dict.fromkeys((*plan.connectors, *drawn)))
    plan = replace(plan, elements=tuple(elements), marks=removed + arrows, connectors=connectors)
    return plan.reordered(filled)


def _riders(note: VectorNote, holder: Ints) -> Mask:
    """Return the dividers that would make their elements far larger than they are."""
    lines = dividers(note)
    riders = np.zeros(len(holder), bool)
    for at in np.flatnonzero(lines):
        if (body := (holder == holder[at]) & ~lines).any():
            box = bounds(note.boxes[body])
            with_it = bounds(np.array([box, note.boxes[at]]))
            axis = sizes(note.boxes[at]).argmax()
            riders[at] = sizes(with_it)[axis] > LONGEST_KEPT_DIVIDER * sizes(box)[axis]
    return riders


def _with_room(note: VectorNote, box: Floats, riders: Floats) -> Floats:
    sides = {side_for(rider, box) for rider in riders}
    room = DIVIDER_ROOM * note.line_height / note.to_working[0]
    return np.asarray(box + room * np.array([-1, -1, 1, 1]) * np.isin(range(4), list(sides)))


def side_for(divider: Floats, box: Floats) -> int:
    """Return the index in `box` of the side that a divider lies along."""
    across = int(sizes(divider).argmin())
    return across + 2 * bool(divider[across::2].sum() > box[across::2].sum())


def _typed_text(note: VectorNote, held: Mask) -> str | None:
    """Return None where there may be handwriting, which has to be read."""
    if (note.is_pen & held).any() and len(note.lines) > len(note.typed):
        return None
    texts = [at for at in np.flatnonzero(held) if note.items[at].lines]
    ordered = (note.items[texts[at]] for at in row_order(note.boxes[texts]))
    return "\n".join(line.text for item in ordered for line in item.lines)


def _ids(note: VectorNote, held: Mask) -> tuple[str, ...]:
    return tuple(note.items[at].id for at in np.flatnonzero(held))
