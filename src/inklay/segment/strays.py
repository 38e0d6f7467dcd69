"""Finding a home for the ink that a given plan leaves in no element and no mark."""

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Ints
from inklay.core.boxes import bounds
from inklay.core.options import ReadOptions
from inklay.core.plan import Plan, as_box
from inklay.ink.masks import majority, spread
from inklay.ink.note import Note
from inklay.ink.ownership import claimed_ink, ink_boxes
from inklay.segment.elements import plan_of, with_page_facts
from inklay.segment.marks import CROSSING_SHARE, find_arrows, find_dividers, mark_chances

# In working pixels.
FRINGE = 4  # ink this near an outline's ink is the rest of the same stroke
OVERHANG = 9  # and this much of it may stand out of a box
# The plan's author left this ink out too, which adds to its chance of being a mark; less so
# where words were left out with it, which points to a forgotten element.
LEFT_OUT_BONUS = (0.4, 0.2)


def settle_strays(note: Note, plan: Plan, options: ReadOptions, *, keep_marks: bool) -> Plan:
    """Return the plan with all ink accounted for. One that inklay made comes back unchanged.

    Stray arrows and dividers become marks. Other stray ink joins the nearest element, whose box
    grows to hold it.
    """
    plan = with_page_facts(note, plan)
    if keep_marks:
        plan = replace(plan, marks=tuple(m for m in plan.marks if m.kind == "removed"))
    count = len(plan.elements)
    claimed = claimed_ink(note, plan.elements + plan.marks)
    if not claimed.any():
        return plan
    nearest, distance = spread(claimed)
    owners = nearest * note.ink.mask
    strays = note.ink.mask & (distance > FRINGE)
    if strays.any():
        owners[strays] = spread(claimed * (claimed <= count))[0][strays]
        if not keep_marks:
            atom = note.atoms.labels
            held = majority(atom[atom > 0], owners[atom > 0], len(note.atoms) + 1)[0][1:]
            astray = np.bincount(atom[strays], minlength=len(held) + 1)[1:]
            loose = astray > 0.3 * np.bincount(atom.ravel())[1:]
            forgotten = bool((loose & (note.atoms.line >= 0)).any())
            chance = (mark_chances(note, options.model) + LEFT_OUT_BONUS[forgotten]) * loose
            chance *= note.atoms.line < 0
            dividers = find_dividers(note, chance, CROSSING_SHARE if forgotten else 0)
            element = np.where(dividers | (held > count), -1, held - 1)
            is_mark = np.r_[False, loose & (dividers | find_arrows(note, chance, element))]
            owners[is_mark[atom] & (claimed == 0)] = 0
    elif not _overhangs(note, plan, owners):
        return plan
    return _redrawn(note, plan, owners)


def _overhangs(note: Note, plan: Plan, owners: Ints) -> bool:
    inked = ink_boxes(note, owners, len(plan.elements + plan.marks))[: len(plan.elements)]
    beyond = (inked - plan.boxes) * (-1, -1, 1, 1) * np.tile(note.to_working, 2)
    return bool((beyond > OVERHANG).any())


def _redrawn(note: Note, plan: Plan, owners: Ints) -> Plan:
    """Return the plan with outlines that follow `owners`, and marks for the ink that has none."""
    count = len(plan.elements)
    found = plan_of(note, owners * (owners <= count), [e.role for e in plan.elements])
    elements = []
    for given, drawn in zip(plan.elements, found.elements, strict=True):
        box = bounds(np.array([given.box, drawn.box]))
        grows = (np.abs(box - given.box) * np.tile(note.to_working, 2) > OVERHANG).any()
        settled = replace(given, box=as_box(box) if grows else given.box, outline=drawn.outline)
        elements.append(settled if drawn.outline else given)
    # A removed element comes first and is smaller than any cluster of marks that holds it.
    marks = tuple(mark for mark in plan.marks if mark.kind == "removed") + found.marks
    connectors = plan.connectors or found.connectors
    return replace(plan, elements=tuple(elements), marks=marks, connectors=connectors)
