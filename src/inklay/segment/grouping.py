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

# The mean chance of belonging together at which two groups still join.
THRESHOLDS = {"coarse": 0.15, "normal": 0.33, "fine": 0.8}
SCRAP_MASS = 0.004  # of the page's ink
# Leaving out content is far worse than keeping an arrow.
SURE_MARK = 0.8
SURE_CREDIT = 0.6


@dataclass(frozen=True)
class Grouping:
    element: Ints  # each atom's element, from 0; -1 for a mark
    roles: tuple[Role, ...]


def group_atoms(note: Note, options: ReadOptions, *, keep_marks: bool = False) -> Grouping:
    graph, verdict = judge(note, options.model)
    marks = mark_chances(note, options) > SURE_MARK
    if marks.all():
        marks[:] = False
    least = max(SCRAP_MASS * min(1, 100 / max(len(note.lines), 1)), 1 / MAX_ELEMENTS)
    links = Links.of(graph, verdict)
    element = link(links, ~marks, graph.mass, THRESHOLDS[options.detail], least)
    element = _without_scraps(note, element, graph.mass, least)
    if keep_marks:
        element = to_nearest(note, element, marks)
    held = np.eye(element.max() + 2)[element + 1, 1:].T * graph.mass
    held /= held.sum(axis=1, keepdims=True)
    credit, title = held @ verdict.chance("credit"), held @ verdict.chance("title")
    roles: list[Role] = ["credit" if chance > SURE_CREDIT else "body" for chance in credit]
    if title.max() > 0.3:
        roles[int(title.argmax())] = "title"
    return Grouping(element, tuple(roles))


def mark_chances(note: Note, options: ReadOptions) -> Floats:
    """Return each atom's chance of being an arrow, a divider or a border. Words never are.

    The pieces of one long stroke sway each other, so that it is not left out in patches.
    """
    graph, verdict = judge(note, options.model)
    drawn = note.atoms.line < 0
    chance = verdict.chance("mark") * drawn
    kin = verdict.near * drawn[graph.neighbours] * np.sqrt(graph.mass)[graph.neighbours]
    own = 2 * np.sqrt(graph.mass)
    swayed = (own * chance + (kin * chance[graph.neighbours]).sum(axis=1)) / (own + kin.sum(axis=1))
    return np.asarray(swayed * drawn)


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
