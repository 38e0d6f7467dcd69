"""Which text lines each element holds, and what they say."""

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Ints
from inklay.core.boxes import row_order
from inklay.core.plan import Plan
from inklay.core.quads import quad_boxes
from inklay.ink.masks import majority, paint
from inklay.ink.note import Note
from inklay.ink.ownership import claimed_ink


def lines_by_owner(note: Note, owners: Ints, count: int) -> list[Ints]:
    """Return the indices of each owner's text lines, row by row."""
    line = paint(owners[::2, ::2].shape, note.lines / 2)
    both = (line > 0) & (owners[::2, ::2] > 0)
    owner = majority(line[both] - 1, owners[::2, ::2][both], len(note.lines))[0]
    boxes = quad_boxes(note.lines)
    # Boxes of neighbouring lines overlap, so they are sorted by their middle bands.
    boxes[:, 1::2] += np.outer(boxes[:, 3] - boxes[:, 1], (0.15, 0.15))
    held = [np.flatnonzero(owner == label) for label in range(1, count + 1)]
    return [lines[row_order(boxes[lines])] for lines in held]


def with_text(note: Note, plan: Plan) -> Plan:
    """Return the plan with the words of each element that has none yet, a line of ink to a line."""
    if all(element.text is not None for element in plan.elements):
        return plan
    held = lines_by_owner(note, claimed_ink(note, plan.elements), len(plan.elements))
    pairs = list(zip(plan.elements, held, strict=True))
    note.words(line for element, lines in pairs if element.text is None for line in lines)
    elements = tuple(
        replace(element, text="\n".join(filter(None, note.words(lines))))
        if element.text is None
        else element
        for element, lines in pairs
    )
    return replace(plan, elements=elements)
