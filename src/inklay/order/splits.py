"""The ways to cut a group of elements in two, and what speaks for each: a learned XY-cut."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.features import columns
from inklay.order.evidence import Evidence
from inklay.order.numbers import number_trust

CORE = 0.2  # elements reach into each other's rows by about this share of their size
READINGS, CUT_BUDGET = 8, 150  # readings × elements is at most the budget
GAP_UNIT = 0.02  # of the page's mean side


@dataclass(frozen=True)
class Splitter:
    """A note's boxes, and `(N, N, K)` ties between elements that a cut would sever."""

    boxes: Floats
    aspect: float
    ties: Floats

    @staticmethod
    def of(evidence: Evidence) -> Splitter:
        boxes = evidence.true_boxes
        contact = evidence.contact
        trust = number_trust(evidence.numbers, evidence.marked)
        both = np.minimum(trust[:, None], trust)
        counted = evidence.numbers - evidence.numbers[:, None]
        aligned = np.exp(-np.abs(boxes[:, None] - boxes) / GAP_UNIT) * (contact > 0)[..., None]
        ties = columns(
            contact,
            contact * np.arcsinh(np.minimum(evidence.gaps, 1) / GAP_UNIT),
            contact * evidence.dividers,
            contact * np.linalg.norm(evidence.colours - evidence.colours[:, None], axis=2),
            contact * np.abs(evidence.looks[:, 3] - evidence.looks[:, None, 3]),
            contact * (evidence.looks[:, 1] - evidence.looks[:, None, 3]),
            contact * aligned[..., ::2].mean(axis=2),
            contact * aligned[..., 1::2].mean(axis=2),
            evidence.arrows,
            evidence.arrows.T,
            both * (counted < 0),
            both * (counted == 1),
            lead=2,
        )
        return Splitter(boxes, evidence.aspect, ties)

    def cuts(self, group: Ints) -> tuple[Mask, Floats]:
        """Return which of the `group` each cut puts first, `(C, n)`, and its features."""
        boxes, count = self.boxes[group], len(group)
        cores = bx.cores(boxes, CORE)
        keys = np.hstack([bx.centres(boxes), boxes[:, :2]]).T
        places = np.argsort(np.argsort(keys, axis=1, kind="stable"), axis=1)
        first = (places[:, None] < np.arange(1, count)[:, None]).reshape(-1, count)
        axis = np.repeat([0, 1, 0, 1], count - 1)
        by_start = np.arange(len(axis)) >= len(axis) // 2
        repeated = np.roll(first, len(axis) // 2, axis=0) == first
        kept = ~(by_start & repeated.all(axis=1))
        first, axis, by_start = first[kept], axis[kept], by_start[kept]

        def free(boxes: Floats) -> tuple[Floats, Floats]:
            ends = np.where(first, boxes.T[axis + 2], -np.inf).max(axis=1)
            return ends, np.where(first, np.inf, boxes.T[axis]).min(axis=1)

        (end, start), (core_end, core_start) = free(boxes), free(cores)
        gap, core_gap = start - end, core_start - core_end
        line = (end + start)[:, None] / 2
        wrong = np.where(first, boxes.T[axis + 2] - line, line - boxes.T[axis]).clip(min=0)
        whole = bx.bounds(boxes)
        along, across = bx.sizes(whole)[axis], bx.sizes(whole)[1 - axis]
        breadth = bx.sizes(boxes).T[1 - axis]
        spans = [
            np.where(side, boxes.T[3 - axis], -np.inf).max(axis=1)
            - np.where(side, boxes.T[1 - axis], np.inf).min(axis=1)
            for side in (first, ~first)
        ]
        held = first.sum(axis=1)
        ties = np.tensordot(first.astype(np.float32), self.ties[np.ix_(group, group)], 1)
        ties = (ties * ~first[..., None]).sum(axis=1)
        shared = ties[:, :1]
        best_of_axis = np.array([core_gap[axis == a].max() for a in (0, 1)])
        features = columns(
            2.0 * axis - 1,
            by_start,
            np.arcsinh(gap / GAP_UNIT),
            np.arcsinh(core_gap / GAP_UNIT),
            np.arcsinh((gap - gap.max()) / GAP_UNIT),
            np.arcsinh((core_gap - core_gap.max()) / GAP_UNIT),
            np.arcsinh((core_gap - best_of_axis[axis]) / GAP_UNIT),
            np.arcsinh(2 * (wrong * breadth).sum(axis=1) / across / GAP_UNIT),
            4 * (wrong / bx.sizes(boxes).T[axis]).max(axis=1).clip(max=1),
            np.log(along),
            np.log(across),
            4 * (line[:, 0] - whole[axis]) / along - 2,
            3 * (spans[0] / across - 1),
            3 * (spans[1] / across - 1),
            2 * (breadth * first).max(axis=1) / across,
            2 * (breadth * ~first).max(axis=1) / across,
            np.log(held),
            np.log(count - held),
            np.full(len(axis), 2 * np.log(self.aspect)),
            np.full(len(axis), 2 * count / len(self.boxes)),
            shared[:, 0] / across,
            ties[:, 1:8] / (shared + 0.02) * (1, 3, 3, 1, 1, 3, 3),
            3 * np.tanh(ties[:, 8:]),
        )
        return first, features


def cut_readings(
    evidence: Evidence, start: int, score: Callable[[Floats], Floats], rng: np.random.Generator
) -> Ints:
    """Return orders that begin at `start` and cut the rest, `(S, N)`. The first is greedy."""
    splitter, count = Splitter.of(evidence), len(evidence.boxes)
    scored: dict[bytes, tuple[Mask, Floats]] = {}
    readings = []
    for reading in range(int(np.clip(CUT_BUDGET // count, 1, READINGS))):
        order, pending = [start], [np.delete(np.arange(count), start)]
        while pending:
            if len(group := pending.pop()) < 2:
                order.extend(group)
                continue
            if (key := group.tobytes()) not in scored:
                first, features = splitter.cuts(group)
                scored[key] = first, score(features)
            first, logits = scored[key]
            side = first[(logits + (reading > 0) * rng.gumbel(size=len(logits))).argmax()]
            pending += [group[~side], group[side]]
        readings.append(order)
    return np.array(readings)
