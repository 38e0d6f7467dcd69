"""The design-order paper's Table 2: scramble a well-structured note, tidy it, and compare."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from inklay.arrange.page import arrange
from inklay.arrange.polish import polished
from inklay.core.arrays import Floats
from inklay.core.boxes import centres, sizes, xy_cut_order
from inklay.core.options import Arrangement
from inklay.core.plan import Element, Plan, as_box
from inklay.evaluation.tables import Scores, Table, estimate, gathered
from inklay.metrics.order import edit_similarity

TRIALS = 5
BASELINE_STEPS = 60
SCALES = (0.55, 1.45)
ERRORS = ("Alignment", "Position", "Size")


def score_recovery(labels: Plan) -> Scores:
    """Return the errors before and after, or nothing for a note that is not well structured."""
    read = tuple(Element(e.box, role=e.role) for e in labels.elements if e.role != "credit")
    plan = Plan(labels.width, labels.height, read)
    if len(read) < 6 or edit_similarity(xy_cut_order(plan.boxes)) < 90:
        return {}
    page, rng = np.array([plan.width, plan.height] * 2), np.random.default_rng(len(read))
    whole = np.tile(page * (0, 0, 1, 1), (len(read), 1))
    side = float(np.sqrt(plan.width * plan.height))
    trials = []
    for _ in range(TRIALS):
        boxes = _scrambled(plan.boxes, page[:2], rng)
        moved = tuple(replace(e, box=as_box(box)) for e, box in zip(read, boxes, strict=True))
        results = {
            "input": boxes,
            "refined without the order": polished(boxes, whole, side, rng, BASELINE_STEPS, 0.2),
            "tidied": arrange(replace(plan, elements=moved), Arrangement(guides="none")).targets,
        }
        trials.append({
            (name, error): value
            for name, result in results.items()
            for error, value in zip(ERRORS, _errors(result / page, plan.boxes / page), strict=True)
        })  # fmt: skip
    return {key: float(values.mean()) for key, values in gathered(trials).items()}


def recovery_table(notes: Sequence[Scores]) -> Table:
    values = gathered(notes)
    cells = {
        (row, error): f"{found.mean():.3f}"
        if row == "input"
        else estimate(found, values["input", error], of=np.divide, digits=2)
        for (row, error), found in values.items()
    }
    title = f"Errors after scrambling, as shares of the input's ({sum(map(bool, notes))} notes)"
    return Table(title, cells)


def _scrambled(boxes: Floats, page: Floats, rng: np.random.Generator) -> Floats:
    boxes = boxes.copy()
    for index in rng.permutation(len(boxes))[: len(boxes) // 2]:
        size = sizes(boxes[index])
        size *= min(rng.uniform(*SCALES), (page / size).min())
        corner = rng.random(2) * (page - size)
        boxes[index] = *corner, *(corner + size)
    return boxes


def _errors(boxes: Floats, truth: Floats) -> tuple[float, float, float]:
    shift = centres(boxes) - centres(truth)
    alignment = np.abs(np.hstack([boxes - truth, shift[:, :1]])).mean()
    size = np.abs(sizes(boxes)[:, 0] / sizes(truth)[:, 0] - 1).mean()
    return float(alignment), float(np.linalg.norm(shift, axis=1).mean()), float(size)
