"""The learned grouping: each atom goes to an element, or is a mark between elements."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import distances
from inklay.core.options import ReadOptions
from inklay.core.plan import MAX_ELEMENTS, Role
from inklay.ink.note import Note
from inklay.segment.judge import judge
from inklay.segment.linkage import Links, link
from inklay.segment.marks import find_arrows, find_dividers, mark_chances

# The mean chance of belonging together at which two groups still join.
THRESHOLDS = {"coarse": 0.1, "normal": 0.3, "fine": 0.75}
SCRAP_MASS = 0.004  # of the page's ink
SURE_CREDIT = 0.6
SURE_TITLE = 0.45


@dataclass(frozen=True)
class Grouping:
    element: Ints  # each atom's element, from 0; -1 for a mark
    roles: tuple[Role, ...]


def group_atoms(note: Note, options: ReadOptions, *, keep_marks: bool = False) -> Grouping:
    graph, verdict = judge(note, options.model)
    chance = mark_chances(note, options.model)
    marks = find_dividers(note, chance)
    if marks.all():
        marks[:] = False
    least = max(SCRAP_MASS * min(1, 100 / max(len(note.lines), 1)), 1 / MAX_ELEMENTS)
    links = Links.of(graph, verdict)
    element = link(links, ~marks, graph.mass, THRESHOLDS[options.detail], least)
    marks |= find_arrows(note, chance, element)
    element = _without_scraps(note, np.where(marks, -1, element), graph.mass, least)
    if keep_marks:
        element = to_nearest(note, element, marks)
    held = np.eye(element.max() + 2)[element + 1, 1:].T * graph.mass
    held /= held.sum(axis=1, keepdims=True)
    credit, title = held @ verdict.chance("credit"), held @ verdict.chance("title")
    roles: list[Role] = ["credit" if chance > SURE_CREDIT else "body" for chance in credit]
    if title.max() > SURE_TITLE:
        roles[int(title.argmax())] = "title"
    return Grouping(element, tuple(roles))


def to_nearest(note: Note, element: Ints, movers: Mask) -> Ints:
    """Give each of the `movers` the element of the nearest atom that has one and stays."""
    stays = np.flatnonzero(~movers & (element >= 0))
    element = element.copy()
    if len(stays):
        apart = distances(note.atoms.boxes[movers][:, None], note.atoms.boxes[stays])
        element[movers] = element[stays[apart.argmin(axis=1)]]
    return element


def _without_scraps(note: Note, element: Ints, mass: Floats, least: float) -> Ints:
    """Hand the scraps that only marks surround to the nearest element, and number afresh."""
    weight = np.bincount(element + 1, mass)[element + 1]
    element = to_nearest(note, element, (element >= 0) & (weight < least))
    return np.asarray(np.unique(np.append(-1, element), return_inverse=True)[1][1:] - 1)
