"""Making a plan true to a drawing: whole objects, whole diagrams, and none left out."""

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import bounds, boxes_by, grown, row_order, sizes
from inklay.core.plan import Connector, Element, Mark, Plan, as_box
from inklay.drawing.bundles import dividers
from inklay.drawing.holders import holders
from inklay.drawing.note import VectorNote
from inklay.drawing.regroup import regrouped
from inklay.ink.ownership import ink_boxes, shapes_of

# A divider this much longer than its element is shortened to that element's side.
LONGEST_KEPT_DIVIDER = 1.25
DIVIDER_ROOM = 0.4  # in line heights


def with_whole_objects(note: VectorNote, found: Plan, *, split_diagrams: bool) -> Plan:
    """Return elements that were found in the pixels, regrouped to suit the objects."""
    holder, roles = regrouped(note, found, split_diagrams=split_diagrams)
    boxes = grown(boxes_by(note.boxes[holder >= 0], holder[holder >= 0]), 1)
    elements = tuple(
        Element(as_box(box), objects=_ids(note, holder == at), role=role)
        for at, (box, role) in enumerate(zip(boxes, roles, strict=True))
    )
    plan = replace(found, elements=elements, marks=(), connectors=())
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


def _redrawn(note: VectorNote, plan: Plan, holder: Ints, *, keep_boxes: bool) -> Plan:
    """Return the plan with the boxes, outlines and words of what each element holds."""
    count, removed = len(plan.elements), tuple(m for m in plan.marks if m.kind == "removed")
    riders = _riders(note, holder)
    owners = np.r_[0, (holder + 1) * (holder < count) * ~riders].astype("i4").take(note.item_map)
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
