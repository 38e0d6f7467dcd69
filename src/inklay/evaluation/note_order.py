"""The design-order paper's Table 1: orders of the labelled shapes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.boxes import centres
from inklay.core.plan import Element, Plan
from inklay.evaluation.tables import Scores, Table, estimate, gathered
from inklay.ink.note import Note
from inklay.metrics.order import edit_similarity, mean_minimum_distance, pair_order
from inklay.models.notes import network_file
from inklay.order.evidence import KINDS, gather_evidence
from inklay.order.grid import ABLATIONS, network_name, read_grid
from inklay.order.learned import Votes, networks_in, walk_over
from inklay.order.ranking import rank_by_cells
from inklay.order.reading import GEOMETRIC

EDIT, PAIRS, MMD = "Edit similarity", "Pair order", "MMD"
MMD_SIDE = 1000  # the paper measures in pixels; this is the long side
CUED = ("numbers", "arrows")
_READERS = {"pointer alone": Votes(cuts=0), "cuts alone": Votes(pointer=0)}


def bare_shapes(labels: Plan) -> tuple[Plan, Ints]:
    """Return the shapes that are read, sorted by place and with nothing else, and their ranks."""
    read = [Element(e.box, e.outline) for e in labels.elements if e.role != "credit"]
    plan = Plan(labels.width, labels.height, tuple(read))
    ranks = np.lexsort(plan.boxes.T)
    return plan.reordered(ranks), ranks


def score_orders(note: Note, labels: Plan, model: Path | None, *, with_grid: bool) -> Scores:
    plan, ranks = bare_shapes(labels)
    if len(ranks) < 2:
        return {}
    orders = dict(_orders(note, plan, model, with_grid))
    return order_scores(plan, ranks, orders)


def order_scores(plan: Plan, ranks: Ints, orders: Mapping[str, Ints]) -> Scores:
    """Score each order of the plan's elements, whose true `ranks` are given, and plain ones."""
    random = np.random.default_rng(len(ranks)).permutation(len(ranks))
    plain = {"random": random} | {name: sort(plan.boxes) for name, sort in GEOMETRIC.items()}
    points = centres(plan.boxes)[np.argsort(ranks)] * MMD_SIDE / max(plan.width, plan.height)
    scores = {}
    for name, order in {**plain, **orders}.items():
        scores[name, EDIT] = edit_similarity(ranks[order])
        scores[name, PAIRS] = pair_order(ranks[order])
        scores[name, MMD] = mean_minimum_distance(ranks[order], points)
    return scores


def order_tables(scores: Sequence[Scores], labels: Sequence[Plan]) -> Iterator[Table]:
    yield _table("Order of the labelled shapes", scores)
    cued = [
        {key: value for key, value in note.items() if key[0] in ("xycut", "best")}
        for note, plan in zip(scores, labels, strict=True)
        if plan.meta.get("basis") in CUED
    ]
    if any(cued):
        yield _table("Order where numbers or arrows decide it", cued)


def _table(title: str, scores: Sequence[Scores]) -> Table:
    values = gathered(scores)
    cells = {key: estimate(found) for key, found in values.items()}
    for (row, column), found in values.items():
        if column != MMD and row not in ("random", *GEOMETRIC):
            # The paper compares its network with rows.
            baseline = values["rows" if row.startswith("grid") else "xycut", column]
            cells[row, f"{column}: error removed"] = estimate(
                found, baseline, of=_removed, digits=0
            )
    return Table(f"{title} ({sum(map(bool, scores))} notes)", cells)


def _removed(score: Floats, baseline: Floats) -> Floats:
    return np.asarray(100 * (score - baseline) / (100 - baseline))


def _orders(
    note: Note, plan: Plan, model: Path | None, with_grid: bool
) -> Iterator[tuple[str, Ints]]:
    for ablation, said in {"": "", **ABLATIONS}.items() if with_grid else ():
        trained = network_file(network_name(ablation), model).parent
        if trained == network_file("grid-encoder", model).parent:
            cells = read_grid(note, model, ablation).ranks
            yield (
                f"grid, {said}".rstrip(", "),
                rank_by_cells(plan.boxes / (note.size_wh * 2), cells),
            )
    evidence, networks = gather_evidence(note, plan)[0], networks_in(model)
    yield "best", walk_over(evidence, networks).order
    for name, votes in _READERS.items():
        yield (
            f"best, {name}",
            walk_over(replace(evidence, typeset=False), networks, (), votes).order,
        )
    for kind in KINDS:
        yield f"best, no {kind}", walk_over(evidence.without([kind]), networks).order
