"""Where an element's words are, for text that lies unseen over its writing."""

from collections.abc import Iterator

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import relative_to
from inklay.core.plan import Plan
from inklay.core.quads import quad_boxes
from inklay.ink.note import Note
from inklay.ink.ownership import claimed_ink
from inklay.ink.words import lines_by_owner


def text_lines(note: Note, plan: Plan) -> Iterator[list[tuple[str, Floats]]]:
    """Yield each element's lines of text, and where they are with its box as the unit square."""
    held = lines_by_owner(note, claimed_ink(note, plan.elements), len(plan.elements))
    for element, lines in zip(plan.elements, held, strict=True):
        texts = [line.strip() for line in (element.text or "").splitlines() if line.strip()]
        if texts and len(lines) > len(texts):
            lines = lines[[bool(words) for words in note.words(lines)]]
        if len(lines) == len(texts) and plan.sheet is None:
            found = quad_boxes(note.lines[lines]) / np.tile(note.to_working, 2)
            boxes = relative_to(element.box, found).clip(0, 1)
        else:  # the text was rewritten or the ink turned, so it is spread over the element
            edges = np.linspace(0, 1, len(texts) + 1)
            boxes = np.column_stack([0 * edges[1:], edges[:-1], 0 * edges[1:] + 1, edges[1:]])
        yield list(zip(texts, boxes, strict=True))
