"""Ordering a plan's elements by any of the methods."""

from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Ints
from inklay.core.boxes import areas, column_order, row_order, xy_cut_order
from inklay.core.options import ReadOptions
from inklay.core.plan import Plan
from inklay.ink.note import Note
from inklay.order.chains import FIRST, Steps, keeping
from inklay.order.evidence import Evidence, gather_evidence
from inklay.order.grid import read_grid
from inklay.order.learned import Votes, networks_in, walk_over
from inklay.order.numbers import Number, sure_numbers
from inklay.order.ranking import rank_by_cells
from inklay.order.timing import leaning

SURE_START = 0.8
GEOMETRIC = {"rows": row_order, "columns": column_order, "xycut": xy_cut_order}

# Ordering the same elements around other fixed steps needs no second look at the ink.
_latest: WeakKeyDictionary[Note, tuple[object, tuple[Evidence, list[Number | None]]]]
_latest = WeakKeyDictionary()


def order_elements(note: Note, plan: Plan, options: ReadOptions, fixed: Steps = ()) -> Plan:
    """Return the plan in reading order, whatever order it had, keeping the `fixed` steps.

    A title comes first and credits come last, unless a fixed step says otherwise.
    """
    by_place = np.lexsort(plan.boxes.T)
    place = {FIRST: FIRST} | {int(old): new for new, old in enumerate(by_place)}
    plan, fixed = plan.reordered(by_place), [(place[a], place[b]) for a, b in fixed]
    unread = not fixed and all(e.confidence is None and e.role != "title" for e in plan.elements)
    plan = replace(plan, elements=tuple(replace(e, confidence=None) for e in plan.elements))
    plan = replace(plan, meta={k: value for k, value in plan.meta.items() if k != "text_weight"})
    roles = np.array([element.role for element in plan.elements])
    titles, body, credits = (np.flatnonzero(roles == r) for r in ("title", "body", "credit"))
    titles, credits = (part[row_order(plan.boxes[part])] for part in (titles, credits))
    if len(body) > 1 and options.method == "best":
        plan, order = _learned(note, plan, np.append(titles, body), options.model, fixed)
        plan = _titled(plan, int(order[0])) if unread else plan
    elif len(body) > 1 and options.method == "grid":
        grid = read_grid(note, options.model)
        order = np.append(
            titles, body[rank_by_cells(plan.boxes[body] / (note.size_wh * 2), grid.ranks)]
        )
        plan = replace(
            plan, meta=plan.meta | {"text_weight": grid.text_weight.astype(float).round(2).tolist()}
        )
    else:
        order = np.append(titles, body[GEOMETRIC.get(options.method, row_order)(plan.boxes[body])])
    return plan.reordered(keeping([*order.tolist(), *credits.tolist()], fixed))


def _titled(plan: Plan, first: int) -> Plan:
    """Take a first element that is sure, and no major part of the note, for the title."""
    elements, area = list(plan.elements), areas(plan.boxes)
    if (elements[first].confidence or 0) > SURE_START and area[first] < 0.25 * area.sum():
        elements[first] = replace(elements[first], role="title")
    return replace(plan, elements=tuple(elements))


def _remembered_evidence(note: Note, plan: Plan) -> tuple[Evidence, list[Number | None]]:
    key = [(e.box, e.outline, e.number, e.role) for e in plan.elements], plan.connectors
    if note not in _latest or _latest[note][0] != key:
        _latest[note] = key, gather_evidence(note, plan)
    return _latest[note][1]


def _learned(
    note: Note, plan: Plan, read: Ints, model: Path | None, fixed: Steps
) -> tuple[Plan, Ints]:
    """Return the plan with confidences and written numbers, and the order of the `read` ones."""
    evidence, written = _remembered_evidence(note, plan)
    evidence = evidence.select(read)
    place = {FIRST: FIRST} | {int(old): new for new, old in enumerate(read)}
    titles = sum(element.role == "title" for element in plan.elements)
    steps = [(index - 1, index) for index in range(titles)]
    steps += [(place[a], place[b]) for a, b in fixed if a in place and b in place]
    votes, lean = None, None
    if note.trust_in_time:
        votes = Votes(cuts=0.5)  # only the pointer weighs when the ink was made
        lean = partial(leaning, times=note.made_at(plan)[read], weight=note.trust_in_time)
    walk = walk_over(evidence, networks_in(model), steps, votes, lean)
    counted = sure_numbers(evidence.numbers, evidence.marked)
    elements = list(plan.elements)
    for at, confidence in zip(walk.order, walk.confidence, strict=True):
        element, number = elements[read[at]], written[read[at]]
        if number and counted[at] and element.number is None:
            element = replace(element, number=number.label)
        elements[read[at]] = replace(element, confidence=round(float(confidence), 2))
    return replace(plan, elements=tuple(elements)), read[walk.order]
