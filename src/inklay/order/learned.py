"""The default order: a vote between a pointer network and a learned XY-cut.

They err differently. The pointer follows cues and nearness; the cuts keep sections whole.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import xy_cut_order
from inklay.core.features import softmax
from inklay.models.notes import note_network
from inklay.order.chains import FIRST, Steps, chains, keeping
from inklay.order.decode import NextStep, Walk, most_agreed, sample_readings
from inklay.order.evidence import Evidence
from inklay.order.features import order_features
from inklay.order.numbers import counted_order, sure_numbers
from inklay.order.splits import cut_readings
from inklay.order.start import start_features

# Runs a network by name: the shipped one, a user's, or one in training.
Networks = Callable[[str, dict[str, Floats]], list[Floats]]


@dataclass(frozen=True)
class Votes:
    """How much each reader counts."""

    pointer: float = 1.0
    cuts: float = 1.0
    plain: float = 0.0  # the widest-gap reader
    plain_start: float = 0.0  # added to the logit of the element where that reader starts


# The networks learn from handwriting. A typeset page without cues is read block by block.
TYPESET_VOTES = Votes(plain=1.5, plain_start=7.0)


def networks_in(model: Path | None) -> Networks:
    return lambda name, inputs: note_network(name, model).run(None, inputs)


def walk_over(
    evidence: Evidence,
    networks: Networks,
    fixed: Steps = (),
    votes: Votes | None = None,
    lean: Callable[[NextStep], NextStep] | None = None,
) -> Walk:
    """Return the order of two or more elements. `lean` may change the pointer's logits."""
    sure = sure_numbers(evidence.numbers, evidence.marked)
    cued = sure.mean() > 0.5 or (evidence.arrows > 0.4).sum() > 0.4 * len(sure)
    votes = votes or (TYPESET_VOTES if evidence.typeset and not cued else Votes())
    count, rng = len(evidence.boxes), np.random.default_rng(0)
    next_step, plain = _stepper(evidence, networks), xy_cut_order(evidence.true_boxes)
    next_step = lean(next_step) if lean else next_step
    lead, *runs = chains(count, fixed)
    sure_of_start = 1.0
    if not lead:
        openers = [run[0] for run in runs]
        logits = next_step(np.zeros((1, count), bool), np.zeros((1, 0), int))[0]
        logits = logits + networks("order-start", {"features": start_features(evidence)})[0][:, 0]
        logits[plain[0]] += votes.plain_start
        chances = softmax(0.6 * logits[openers])
        lead, sure_of_start = [openers[chances.argmax()]], float(chances.max())
        fixed = [(FIRST, lead[0]), *fixed]

    def cut_scores(features: Floats) -> Floats:
        return networks("order-cuts", {"features": features})[0][:, 0]

    readers = [(plain[None], votes.plain)] if votes.plain else []
    if votes.cuts:
        readers.append((cut_readings(evidence, lead[0], cut_scores, rng), votes.cuts))
    if votes.pointer:
        readers.append((sample_readings(next_step, count, fixed, rng), votes.pointer))
    readings = [
        keeping(counted_order(reading, evidence.numbers, sure).tolist(), fixed)
        for sampled, _ in readers
        for reading in sampled
    ]
    weights = np.concatenate(
        [np.full(len(sampled), vote / len(sampled)) for sampled, vote in readers]
    )
    walk = most_agreed(np.array(readings), weights)
    return Walk(walk.order, np.r_[sure_of_start, walk.confidence[1:]])


def _stepper(evidence: Evidence, networks: Networks) -> NextStep:
    """Encode the note once, and return the function that scores each next step."""
    elements, pairs = order_features(evidence)
    steps, context = networks("order-encoder", {"elements": elements, "pairs": pairs})
    count, made = len(elements), steps.clip(min=0)
    total = latest = np.zeros(0, np.float32)

    def next_step(visited: Mask, so_far: Ints) -> Floats:
        nonlocal total, latest
        path = np.hstack([np.full((len(so_far), 1), count), so_far])
        if path.shape[1] == 1:
            total = latest = np.zeros((len(steps), len(path), steps.shape[-1]), np.float32)
        else:
            latest = made[:, path[:, -2], path[:, -1]]
            total = total + latest
        inputs = {
            "steps": steps,
            "context": context,
            "read": visited.astype(np.float32),
            "last": np.eye(count + 1, dtype=np.float32)[path[:, -1]],
            "taken": np.concatenate([latest, total / path.shape[1]], axis=-1),
        }
        return networks("order-pointer", inputs)[0]

    return next_step
