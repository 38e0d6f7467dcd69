"""A deck: one page's ink in movable pieces, and the steps in which it is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image

from inklay.compose.cutouts import Cutter
from inklay.compose.guides import guide_picture
from inklay.compose.lines import text_lines
from inklay.compose.sprites import Sprite
from inklay.core.arrays import Floats
from inklay.core.boxes import bounds, centres, distances, grown, placed_on, sizes
from inklay.core.colours import Colour
from inklay.core.plan import Element, Plan
from inklay.ink.note import Note
from inklay.ink.sheet import straightening
from inklay.ink.words import with_text

# A close-up of a tenth of such a page fills a full HD screen.
SHARPEST_PAGE_PIXELS = 12_000_000
LONGEST_HEADING = 80
MARGIN = 0.02  # of the ink's longer side, where the page has to be framed anew
ALWAYS = -1


@dataclass(frozen=True)
class Piece:
    """An element, or a mark or guide between elements. Boxes are in the deck's pixels."""

    picture: Image.Image
    box: Floats
    step: int  # the one that brings it in, or ALWAYS
    element: Element | None = None
    lines: Sequence[tuple[str, Floats]] = ()

    @property
    def text(self) -> str:
        return "\n".join(text for text, _ in self.lines)

    @property
    def heading(self) -> str:
        """The first line that has a word in it; a lone digit or a misread doodle has none."""
        worded = (text for text, _ in self.lines if sum(map(str.isalpha, text)) > 1)
        return next(worded, "")[:LONGEST_HEADING]

    @property
    def alt(self) -> str:
        if self.element is None:
            return "A line between the elements"
        return " ".join(self.text.split()) or "A drawing"


@dataclass(frozen=True)
class Step:
    pieces: Sequence[Piece]
    heading: str

    @property
    def box(self) -> Floats:
        return bounds(np.array([piece.box for piece in self.pieces]))

    @property
    def text(self) -> str:
        return words_of(self.pieces)


@dataclass(frozen=True)
class Deck:
    name: str  # stands in for a title where the note has none
    frame: Floats
    paper: Colour
    elements: Sequence[Piece]  # in reading order
    between: Sequence[Piece]

    @property
    def pieces(self) -> list[Piece]:
        """Everything, from the back to the front."""
        return [*self.between, *self.elements]

    @property
    def size_wh(self) -> tuple[int, int]:
        width, height = sizes(self.frame).round().astype(int).tolist()
        return width, height

    @property
    def title(self) -> str:
        titles = (p for p in self.elements if p.element and p.element.role == "title")
        return _heading(titles) or self.name

    @property
    def steps(self) -> list[Step]:
        count = 1 + max(piece.step for piece in self.elements)
        groups = [[p for p in self.elements if p.step == step] for step in range(count)]
        return [Step(group, _heading(group) or f"Step {n}") for n, group in enumerate(groups, 1)]


def words_of(pieces: Iterable[Piece]) -> str:
    return "\n\n".join(piece.text for piece in pieces if piece.text)


def steps_of(plan: Plan) -> list[int]:
    """Return each element's step. Credits and skipped elements have none: they are always there."""
    steps, last = [], ALWAYS
    for element in plan.elements:
        shown = element.step != "skip" and element.role != "credit"
        last += shown and (element.step == "own" or last == ALWAYS)
        steps.append(last if shown else ALWAYS)
    return steps


def drawn_deck(note: Note, plan: Plan, name: str) -> Deck:
    """Return the note as it was drawn, upright and on even paper."""
    plan, count = with_text(note, plan), len(plan.elements)
    kept = tuple(Element(m.box, m.outline, m.objects) for m in plan.marks if m.kind != "removed")
    removed = tuple(mark for mark in plan.marks if mark.kind == "removed")
    everything = replace(plan, elements=plan.elements + kept, marks=removed)
    cutter, boxes = Cutter(note, everything), everything.boxes
    frame = np.array([0, 0, plan.width, plan.height], float)
    if plan.sheet is not None:
        middles = centres(boxes)
        flat = cv2.perspectiveTransform(middles[None], straightening(np.array(plan.sheet)))[0]
        boxes = boxes + np.tile(flat - middles, 2)
        frame = grown(bounds(boxes), MARGIN * sizes(bounds(boxes)).max())
    elements, marks = _elements(cutter, plan, boxes[:count]), []
    for index, box in enumerate(boxes[count:], count):
        sprite = Sprite.of(cutter, index, SHARPEST_PAGE_PIXELS)
        # An arrow comes with the later of the two elements that it joins.
        nearest = np.argsort(distances(box, boxes[:count]), kind="stable")[:2]
        step = max(elements[near].step for near in nearest)
        marks.append(Piece(sprite.picture, placed_on(box, sprite.extent), step))
    return Deck(name, frame, note.ink.paper.colour, elements, marks)


def tidied_deck(note: Note, plan: Plan, name: str) -> Deck:
    """Return the page of a plan that is arranged on one canvas."""
    plan, paper = with_text(note, plan), note.ink.paper.colour
    assert plan.canvas
    width, height = plan.canvas
    elements, guides = _elements(Cutter(note, plan), plan, plan.targets), []
    for guide in plan.guides:
        ends = np.tile(np.array(guide.points)[[0, -1]], 2)
        nearest = distances(ends[:, None], plan.targets).argmin(axis=1)
        step = max(elements[near].step for near in nearest)
        guides.append(Piece(*guide_picture(guide, paper), step))
    return Deck(name, np.array([0, 0, width, height], float), paper, elements, guides)


def _elements(cutter: Cutter, plan: Plan, boxes: Floats) -> list[Piece]:
    pieces = []
    rows = zip(plan.elements, boxes, steps_of(plan), text_lines(cutter.note, plan), strict=True)
    for index, (element, box, step, lines) in enumerate(rows):
        sprite = Sprite.of(cutter, index, SHARPEST_PAGE_PIXELS)
        placed = [(text, placed_on(box, where)) for text, where in lines]
        pieces.append(Piece(sprite.picture, placed_on(box, sprite.extent), step, element, placed))
    return pieces


def _heading(pieces: Iterable[Piece]) -> str:
    return next((piece.heading for piece in pieces if piece.heading), "")
