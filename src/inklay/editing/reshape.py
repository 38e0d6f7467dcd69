"""Moving ink between elements, and carrying over what was known about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import distances, xy_cut_order
from inklay.core.errors import UsageError
from inklay.core.plan import MAX_ELEMENTS, Connector, Element, Mark, Plan, Shape
from inklay.editing.gestures import InkPixels
from inklay.editing.sequence import settled, with_settled
from inklay.ink.masks import majority, spread
from inklay.ink.ownership import owned_ink, shapes_of
from inklay.ink.words import lines_by_owner

# An element is known by its words, though a coloured doodle has far more ink.
WORD_WEIGHT = 20
SCRAPS = (0.004, 0.015)  # of the page's ink: the most that is a scrap, with words and without


@dataclass(frozen=True)
class Holdings:
    """Who holds each bit of ink. Labels count from 1: the elements, and then the marks."""

    ink: InkPixels
    image: Ints
    count: int  # of the elements

    @staticmethod
    def of(ink: InkPixels, plan: Plan) -> Holdings:
        return Holdings(ink, owned_ink(ink.note, plan.elements + plan.marks), len(plan.elements))

    @cached_property
    def labels(self) -> Ints:
        return self.ink.read(self.image)

    @cached_property
    def lines(self) -> list[Ints]:
        return lines_by_owner(self.ink.note, self.image, self.count)


class _Successor(NamedTuple):
    element: Element
    place: int  # the index of the old element whose place in the order it takes


def handed_over(
    plan: Plan, held: Holdings, moved: Mask, to: int | Mark | None = None
) -> tuple[Plan, Holdings]:
    """Give the `moved` ink to the element at index `to`, to a new mark, or to a new element."""
    ink, new = held.ink, len(plan.elements + plan.marks) + 1
    receiver = to + 1 if isinstance(to, int) else new
    after = np.where(moved, np.int32(receiver), held.labels)
    if to is None:
        after = _without_scraps(held, after, new)
    differs = after != held.labels
    changed = np.flatnonzero(np.bincount(np.r_[held.labels[differs], after[differs], receiver]))
    now = Holdings(ink, ink.image(after), new)
    shapes = shapes_of(ink.note, now.image, new, only=changed.tolist())
    # `flow[a, b]`: how much of the ink of the element at index a is now label b's.
    weights = np.where(ink.run > 0, WORD_WEIGHT, 1)
    pairs = np.bincount(held.labels * (new + 1) + after, weights, (new + 1) ** 2)
    flow = pairs.reshape(new + 1, new + 1)[1 : held.count + 1]
    heirs = np.where(flow.any(axis=1), flow.argmax(axis=1), np.arange(held.count) + 1)
    texts = _texts(plan, held, now, heirs, changed)

    elements: dict[int, _Successor] = {}
    marks: dict[int, Mark] = {}
    for label, old in enumerate((*plan.elements, *plan.marks, to), 1):
        shape = shapes[label - 1] if label in changed else old
        if not isinstance(shape, Shape):
            continue
        if isinstance(old, Mark):
            marks[label] = old if shape is old else Mark(shape.box, shape.outline, kind=old.kind)
        elif isinstance(shape, Element):
            elements[label] = _Successor(shape, label - 1)
        else:
            element = Element(shape.box, shape.outline, text=texts[label])
            elements[label] = _successor(plan, element, flow[:, label], heirs == label)
    _check_count(len(elements))

    order = _in_order(elements)
    renamed = np.zeros(new + 1, np.int32)
    renamed[[*order, *marks]] = np.arange(len(order) + len(marks)) + 1
    ends = (renamed[heirs[[link.start, link.end]]].tolist() for link in plan.connectors)
    links = (
        Connector(a - 1, b - 1)
        for a, b in ends
        if a != b and 0 < min(a, b) <= max(a, b) <= len(order)
    )
    reshaped = replace(
        with_settled(plan, sum(place < settled(plan) for _, place in elements.values())),
        elements=tuple(elements[label].element for label in order),
        marks=tuple(marks.values()),
        connectors=tuple(dict.fromkeys(links)),
    )
    return reshaped, Holdings(ink, ink.image(renamed[after]), len(order))


def without(plan: Plan, indices: Sequence[int]) -> Plan:
    """Return the plan with these elements as marks that the page leaves out."""
    gone = [plan.elements[index] for index in sorted(set(indices))]
    marks = tuple(Mark(e.box, e.outline, e.objects, kind="removed") for e in gone)
    kept = [index for index in range(len(plan.elements)) if index not in indices]
    _check_count(len(kept))
    fixed = sum(index < settled(plan) for index in kept)
    return with_settled(replace(plan.reordered(kept), marks=plan.marks + marks), fixed)


def _without_scraps(held: Holdings, after: Ints, new: int) -> Ints:
    """Hand what is left of elements that were gathered into a new one to the nearest element.

    What a split of one element leaves is meant, however small.
    """
    ink = held.ink
    had, has = (np.bincount(labels, minlength=new + 1) for labels in (held.labels, after))
    worded = np.bincount(after, ink.run > 0, new + 1) > 0.3 * has
    is_element = np.isin(np.arange(new + 1), [*range(1, held.count + 1), new])
    scraps = is_element & (has < had / 2) & (has < np.where(worded, *SCRAPS) * len(after))
    if np.count_nonzero(is_element & (has < had)) < 2 or not (loose := scraps[after]).any():
        return after
    stays = ink.image(after * (is_element & ~scraps)[after])
    nearest = spread(stays[::2, ::2].copy())[0][ink.rows[loose] // 2, ink.columns[loose] // 2]
    homes = majority(ink.drawing[loose], nearest, ink.drawing.max() + 1)[0][ink.drawing[loose]]
    after = after.copy()
    after[loose] = np.where(homes > 0, homes, new)
    return after


def _successor(plan: Plan, element: Element, given: Floats, bequeathed: Mask) -> _Successor:
    """Find whom a reshaped element stands in for: a title that it has taken, or its main giver."""
    titles = bequeathed & [old.role == "title" for old in plan.elements]
    nearness = -distances(np.array(element.box), plan.boxes)
    place = int((titles if titles.any() else given if given.any() else nearness).argmax())
    if bequeathed[place]:
        inherited = ("role", "step", "zoom", "confidence")
        element = replace(element, **{n: getattr(plan.elements[place], n) for n in inherited})
    return _Successor(element, place)


def _in_order(elements: dict[int, _Successor]) -> list[int]:
    """Return the labels by place. Those that share one go as they lie on the page."""
    order: list[int] = []
    for shared in sorted({place for _, place in elements.values()}):
        rivals = {label: e for label, (e, place) in elements.items() if place == shared}
        lying = np.array(list(rivals))[xy_cut_order(np.array([e.box for e in rivals.values()]))]
        order += sorted(lying.tolist(), key=lambda label: elements[label].element.role != "title")
    return order


def _texts(plan: Plan, held: Holdings, now: Holdings, heirs: Ints, changed: Ints) -> dict[int, str]:
    """Return the words of each changed label. A user's corrections follow their lines of ink."""
    note = held.ink.note
    said = dict(enumerate(note.words(range(len(note.lines)))))
    rewritten: dict[int, list[str]] = {label: [] for label in changed.tolist()}
    for index in changed[(changed > 0) & (changed <= held.count)] - 1:
        lines = [line for line in held.lines[index].tolist() if said[line]]
        written = (plan.elements[index].text or "").splitlines()
        if lines:
            said.update(zip(lines, _matched([said[line] for line in lines], written), strict=True))
        else:
            rewritten[int(heirs[index])] += written
    return {
        label: "\n".join(filter(None, [*whole, *(said[line] for line in now.lines[label - 1])]))
        for label, whole in rewritten.items()
    }


def _matched(read: list[str], written: list[str]) -> list[str]:
    """Return, for each line as it was read, what the user has made of it."""
    made: list[list[str]] = [[] for _ in read]
    for _, start, end, first, last in SequenceMatcher(None, read, written, False).get_opcodes():
        for offset, text in enumerate(written[first:last]):
            made[max(min(start + offset, end - 1), 0)].append(text)
    return ["\n".join(texts) for texts in made]


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_ELEMENTS:
        raise UsageError(f"A note keeps from 1 to {MAX_ELEMENTS} elements, so that cannot be done.")
