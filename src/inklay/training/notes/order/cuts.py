"""Training the learned XY-cut, and the choice of where to start.

A cut is rated by the error of the whole order when the plain XY-cut finishes both parts. The
network learns to expect the least error, which is one step of policy iteration.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from inklay.core.boxes import cores, widest_cut
from inklay.order.evidence import Evidence
from inklay.order.splits import Splitter
from inklay.order.start import start_features
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.loop import Schedule
from inklay.training.notes.scorer import Choices, Scorer

HIDDEN = 16
ENTROPY_BONUS = 0.01  # keeps the chances soft enough to sample other readings
PAIR_WEIGHT, EDIT_WEIGHT = 3.0, 1.3
MOST_ELEMENTS = 40  # a longer note is learned from its start


def train_cuts(notes: Sequence[Evidence], lessons: Lessons) -> Scorer:
    decisions = Choices([rows for note in notes for rows in _decisions(note, lessons.rng)])
    network = Scorer(decisions.rows.shape[1] - 1, HIDDEN)

    def loss() -> Tensor:
        rows, padding = decisions.batch(192)
        log_chances = (network(rows[..., 1:])[..., 0] + padding).log_softmax(dim=1)
        expected: Tensor = log_chances.exp() * (rows[..., 0] + ENTROPY_BONUS * log_chances)
        return 30 * expected.sum(dim=1).mean()

    lessons.fit(network, "order-cuts", loss, Schedule(400, rate=1e-2, batch=1))
    return network


def train_start(notes: Sequence[Evidence], lessons: Lessons) -> Scorer:
    starts = Choices([torch.from_numpy(start_features(note)) for note in notes])
    network = Scorer(starts.rows.shape[1], hidden=0)

    def loss() -> Tensor:
        rows, padding = starts.batch(128)
        missed: Tensor = -(network(rows)[..., 0] + padding).log_softmax(dim=1)[:, 0].mean()
        return missed + 0.003 * sum(weight.square().sum() for weight in network.parameters())

    lessons.fit(network, "order-start", loss, Schedule(400, rate=4e-2, batch=1))
    return network


def _decisions(note: Evidence, rng: np.random.Generator) -> Iterator[Tensor]:
    """Yield the options, each as its error and its features, at each cut of one way down."""
    splitter, count = Splitter.of(note), min(len(note.boxes), MOST_ELEMENTS)
    boxes = cores(note.true_boxes, 0.15)

    @cache
    def plain(group: tuple[int, ...]) -> list[int]:
        if len(group) < 2:
            return list(group)
        first, rest = (tuple(sorted(part.tolist())) for part in widest_cut(boxes, np.array(group)))
        return plain(first) + plain(rest)

    pending = [np.arange(1, count)]
    while pending:
        if len(group := pending.pop()) < 2:
            continue
        first, features = splitter.cuts(group)
        orders = [plain(tuple(group[s].tolist())) + plain(tuple(group[~s].tolist())) for s in first]
        errors = np.array([_error(order, count) for order in orders])
        yield torch.from_numpy(np.column_stack([errors - errors.min(), features])).float()
        # Mostly go on from a good cut, and at times from the widest gap, as the network will.
        width = features[:, 3] + 0.5 * rng.gumbel(size=len(errors))
        side = first[(30 * errors * (rng.random() < 0.7) - width).argmin()]
        pending += [group[side], group[~side]]


def _error(order: list[int], count: int) -> float:
    """Return the pairs out of order and the elements that must move, as shares of the note's."""
    rising: list[int] = []
    seen: list[int] = []
    inversions = 0
    for rank in order:
        at = bisect(rising, rank)
        rising[at : at + 1] = [rank]
        at = bisect(seen, rank)
        inversions += len(seen) - at
        seen.insert(at, rank)
    moved = len(order) - len(rising)
    return (PAIR_WEIGHT * 2 * inversions / (count - 1) + EDIT_WEIGHT * moved) / count
