"""What a note's ink and words say about the order of its elements."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import areas, centres, sizes
from inklay.core.features import columns
from inklay.core.outlines import owner_map
from inklay.core.plan import Plan
from inklay.core.quads import quad_boxes, quad_sides
from inklay.ink.arrows import find_links
from inklay.ink.frontiers import Frontiers
from inklay.ink.masks import dilated, spread
from inklay.ink.measure import InkMeasures
from inklay.ink.note import Note
from inklay.ink.words import lines_by_owner
from inklay.order.numbers import Number, read_numbers
from inklay.order.writing import Writing

COARSE = 4  # neighbourhood is measured on every fourth pixel
DIVIDER_REACH = 4  # a divider runs within this many coarse pixels of the frontier


@dataclass(frozen=True)
class Evidence:
    """Arrays with a row, or a row and a column, for each element, on the unit page."""

    aspect: float
    boxes: Floats
    heads: Floats  # the box of the first line of text, or a strip at the top
    looks: Floats  # size of the writing, weight of the pen, amount of text and so on
    colours: Floats
    numbers: Ints  # -1 for none
    marked: Mask  # the number has a ring, a dot or a word
    lines: Floats  # the chance that a drawn arrow joins two elements
    arrows: Floats  # that × how plainly its head is at the second
    gaps: Floats  # between the inks of elements that face each other, or infinity
    contact: Floats  # along how much they do
    dividers: Floats  # the share of that with a drawn line on it
    typeset: bool = False

    @property
    def true_boxes(self) -> Floats:
        """The boxes in their true shape, on a page of unit area."""
        return self.in_true_shape(self.boxes)

    def in_true_shape(self, unit_boxes: Floats) -> Floats:
        return np.asarray(unit_boxes * np.tile(np.sqrt([self.aspect, 1 / self.aspect]), 2))

    def without(self, kinds: Collection[str]) -> Evidence:
        """Return the evidence as if the note had none of these `KINDS`."""
        blanks = {name: getattr(self, name) * 0 for kind in kinds for name in KINDS[kind]}
        return replace(
            self, **blanks | ({"numbers": self.numbers * 0 - 1} if "marked" in blanks else {})
        )

    def select(self, kept: Ints) -> Evidence:
        rows = {name: getattr(self, name)[kept] for name in _ROWS}
        tables = {name: getattr(self, name)[np.ix_(kept, kept)] for name in _TABLES}
        return replace(self, **rows, **tables)


KINDS = {
    "looks": ("looks", "colours"),
    "numbers": ("marked",),
    "arrows": ("arrows", "lines"),
    "dividers": ("dividers",),
}
_ROWS = ("boxes", "heads", "looks", "colours", "numbers", "marked")
_TABLES = ("lines", "arrows", "gaps", "contact", "dividers")


def gather_evidence(note: Note, plan: Plan) -> tuple[Evidence, list[Number | None]]:
    """Return the evidence on a plan's elements, and the numbers that are written on them."""
    count, page = len(plan.elements), np.tile(note.working_wh, 2)
    land = owner_map(plan.elements, note.working_wh, note.to_working)
    owners = land * note.ink.mask
    held = lines_by_owner(note, owners, count)
    with ThreadPoolExecutor(1) as reader:  # OCR leaves the interpreter free
        numbers = reader.submit(read_numbers, note, owners, held)
        links = find_links(note, owners)
        measures = InkMeasures.of(owners, count, note.ink, note.strokes.labels > 0)
    written = numbers.result()
    for index, element in enumerate(plan.elements):
        if isinstance(element.number, int) and 0 <= element.number < 1000:
            written[index] = Number(element.number, element.number, True)

    lines, arrows = np.zeros((2, count, count), np.float32)
    for link in links:
        if link.chance > lines[link.start, link.end]:
            lines[link.start, link.end] = lines[link.end, link.start] = link.chance
            arrows[link.start, link.end], arrows[link.end, link.start] = link.chance * link.head, 0
    for drawn in plan.connectors:
        lines[drawn.start, drawn.end] = lines[drawn.end, drawn.start] = 0.8
        arrows[drawn.start, drawn.end], arrows[drawn.end, drawn.start] = 0.6, 0

    boxes = plan.boxes * np.tile(note.to_working, 2)
    heads, looks = _looks(note, boxes, held, measures)
    loose = cv2.dilate((note.ink.mask & (land == 0)).view(np.uint8), np.ones((4, 4), np.uint8))
    gaps, contact, dividers = neighbourhood(
        land[::COARSE, ::COARSE], count, dilated(loose[::COARSE, ::COARSE] > 0, DIVIDER_REACH)
    )
    writing = Writing.of(note.lines, [*note.typed, *(e.text or "" for e in plan.elements)])
    if writing.backward:  # the networks then see a page that is read from the left
        boxes, heads = (
            b[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + page * (1, 0, 1, 0) for b in (boxes, heads)
        )
        looks[:, -2] *= -1
    evidence = Evidence(
        aspect=plan.width / plan.height,
        boxes=boxes / page,
        heads=heads / page,
        looks=looks,
        colours=measures.colour,
        numbers=np.array([number.value if number else -1 for number in written]),
        marked=np.array([bool(number and number.marked) for number in written]),
        lines=lines,
        arrows=arrows,
        gaps=gaps,
        contact=contact,
        dividers=dividers,
        typeset=writing.typeset or 2 * len(note.typed) > len(note.lines),
    )
    return evidence, written


def neighbourhood(land: Ints, count: int, divided: Mask) -> tuple[Floats, Floats, Floats]:
    """Return the gaps, contacts and dividers between the elements in the image `land`."""
    nearest, distance = spread(land)
    borders, side = Frontiers.of(nearest, count), np.sqrt(land.size)
    length = borders.total()
    return borders.least(2 * distance) / side, length / side, borders.total(divided) / (length + 4)


def _looks(note: Note, boxes: Floats, held: list[Ints], ink: InkMeasures) -> tuple[Floats, Floats]:
    unit, text = note.line_height, quad_boxes(note.lines)
    heights = quad_sides(note.lines).min(axis=1)
    heads = np.column_stack([boxes[:, :3], np.minimum(boxes[:, 1] + unit, boxes[:, 3])])
    writing = np.zeros((len(boxes), 6))
    for index, lines in enumerate(held):
        if len(lines):
            heads[index] = text[lines[0]]
            own = np.log(heights[lines] / unit)
            covered = areas(text[lines]).sum() / areas(boxes[index])
            writing[index] = (
                1,
                own[0],
                own.max(),
                own.mean(),
                np.log(len(lines)) / 2,
                min(covered, 1),
            )
    width = np.log(ink.stroke_width)
    return heads, columns(
        writing * (1, 2, 2, 2, 1, 2),
        3 * (width - np.median(width)),
        np.log(ink.area / areas(boxes) + 0.01) / 2 + 1,
        ink.stroke_area / ink.area,
        2 * np.ptp(ink.colour, axis=1),
        3 * np.linalg.norm(ink.colour - np.median(ink.colour, axis=0), axis=1),
        (4 * (ink.centre - centres(boxes)) / sizes(boxes)).clip(-2, 2),
    )
