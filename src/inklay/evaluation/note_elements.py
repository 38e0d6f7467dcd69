"""Elements and order from the pixels alone, and whether the tidied page is easier to follow."""

from pathlib import Path

import numpy as np

from inklay.core.arrays import Mask
from inklay.core.boxes import xy_cut_order
from inklay.core.options import ReadOptions
from inklay.core.plan import Plan
from inklay.evaluation.tables import Scores
from inklay.ink.note import Note
from inklay.metrics.elements import score_elements, shared_ink
from inklay.metrics.order import edit_similarity, pair_order
from inklay.pipeline import plan_for


def score_found(note: Note, labels: Plan, ink: Mask, model: Path | None) -> Scores:
    settings = {
        "dilate and merge, XY-cut": ReadOptions(segment="dilate", method="xycut"),
        "best": ReadOptions(model=model),
        "best, coarse": ReadOptions(detail="coarse", model=model),
        "best, fine": ReadOptions(detail="fine", model=model),
    }
    scores: Scores = {}
    for name, options in settings.items():
        plan = plan_for(note, options, None)
        found = score_elements(ink, labels, plan)
        scores[name, "Grouping F1"] = found.grouping_f1
        scores[name, "Element F1"] = found.element_f1
        scores[name, "Ink in an element"] = found.ink_covered
        scores[name, "End-to-end pair order"] = found.pair_order
        scores[name, "Elements"] = len(plan.elements)
    return scores


def score_following(labels: Plan, ink: Mask, arranged: Plan) -> Scores:
    """Score the widest-gap reader on the labelled elements, before and after tidying.

    A labelled element goes where the found one with most of its ink does.
    """
    read = np.array([element.role != "credit" for element in labels.elements])
    before = xy_cut_order(labels.boxes[read])
    holder = shared_ink(ink, labels, arranged)[read, 1:].argmax(axis=1)
    turn = np.argsort(xy_cut_order(arranged.targets))[holder]
    after = before[np.argsort(turn[before], kind="stable")]
    return {
        (name, column): measure(order)
        for name, order in (("before", before), ("after", after))
        for column, measure in (("Edit similarity", edit_similarity), ("Pair order", pair_order))
    }
