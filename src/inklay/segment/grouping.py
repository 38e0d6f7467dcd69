"""The learned grouping: each atom goes to an element, or is a mark between elements."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.features import sigmoid
from inklay.core.options import ReadOptions
from inklay.core.plan import MAX_ELEMENTS, Role
from inklay.ink.note import Note
from inklay.models.notes import note_network
from inklay.segment.candidates import Candidates
from inklay.segment.judge import judge
from inklay.segment.marks import find_arrows, find_dividers, find_heads, mark_chances
from inklay.segment.repairs import (
    to_nearest,
    with_whole_panels,
    with_whole_words,
    without_holes,
    without_offcuts,
    without_scraps,
    without_sprawl,
    without_tears,
)

# How much purity counts against completeness, and the chance of matching an element from which
# one more element is worth having. `normal` was chosen on an artist who was not trained on.
DETAILS = {"coarse": (0.08, 1.1), "normal": (0.38, 0.75), "fine": (0.97, 0.0)}
ELEMENT_WORTH = 0.025  # as a share of the page's ink
SCRAP_MASS = 0.004  # of the page's ink
SURE_CREDIT = 0.6
# The default order finds a doubtful title better by itself; the other methods cannot.
SURE_TITLE, LIKELY_TITLE = 0.55, 0.1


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
    candidates = Candidates.of(graph, verdict, ~marks, finely=options.detail == "fine")
    scorer = note_network("grouping-candidates", options.model)
    scores = sigmoid(scorer.run(None, {"features": candidates.features})[0])
    element = candidates.best_division(
        candidate_worth(candidates.mass, scores, *DETAILS[options.detail])
    )
    element = to_nearest(note, element, (element < 0) & ~marks)
    marks |= find_arrows(note, chance, element)
    marks |= find_heads(note, marks)
    element = without_scraps(note, np.where(marks, -1, element), graph.mass, least)
    element = without_offcuts(note, element, graph.mass)
    element = without_sprawl(note, without_tears(note, element, graph.mass), graph.mass)
    element = with_whole_words(note, element, graph.mass)
    if options.detail != "fine":
        element = with_whole_panels(note, without_holes(note, element, graph.mass))
    element = np.unique(np.r_[-1, element], return_inverse=True)[1][1:] - 1
    if keep_marks:
        element = to_nearest(note, element, marks)
    held = np.eye(element.max() + 2)[element + 1, 1:].T * graph.mass
    held /= held.sum(axis=1, keepdims=True)
    credit, title = held @ verdict.chance("credit"), held @ verdict.chance("title")
    roles: list[Role] = ["credit" if chance > SURE_CREDIT else "body" for chance in credit]
    if title.max() > (SURE_TITLE if options.method == "best" else LIKELY_TITLE):
        roles[int(title.argmax())] = "title"
    return Grouping(element, tuple(roles))


def candidate_worth(mass: Floats, scores: Floats, pureness: float, least_match: float) -> Floats:
    """Return what each candidate is expected to add to the grouping and element scores."""
    match, purity, completeness = scores.T
    grouped = mass * (pureness * purity + (1 - pureness) * completeness)
    return np.asarray(grouped + ELEMENT_WORTH * (match - least_match))
