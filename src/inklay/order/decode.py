"""From chances to one path: sample many readings, and keep the one that agrees most with them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.metrics.order import edit_distances
from inklay.order.chains import Steps, chains

# Given each reading's visited elements `(S, N)` and its steps so far `(S, T)`, returns the logits
# of the element that it reads next, `(S, N)`.
NextStep = Callable[[Mask, Ints], Floats]

TEMPERATURE = 0.75
SAMPLE_BUDGET = 16_000  # readings × elements², which is what sampling costs
MOST_SAMPLES, FEWEST_SAMPLES = 40, 2
EDIT_WEIGHT = 0.4  # against pairs in order, which vary less


@dataclass(frozen=True)
class Walk:
    order: Ints
    confidence: Floats  # for each place, the share of readings that take the same step to it


def most_agreed(readings: Ints, weights: Floats) -> Walk:
    """Return the one of the `readings` `(S, N)` with the least expected error against them all."""
    count, weights = readings.shape[1], weights / weights.sum()
    places = np.argsort(readings, axis=1)
    before = places[:, :, None] < places[:, None]
    pairs = (before * np.tensordot(weights, before, 1)).sum(axis=(1, 2))
    edits = edit_distances(readings[:, None], readings) @ weights
    best = (pairs / max(count * (count - 1) / 2, 1) - EDIT_WEIGHT * edits / count).argmax()
    previous = np.hstack([np.full((len(readings), 1), count), readings[:, :-1]])
    taken = np.zeros((count + 1, count))
    np.add.at(taken, (previous, readings), weights[:, None])
    return Walk(readings[best], taken[previous[best], readings[best]].clip(max=1))


def sample_readings(
    next_step: NextStep, count: int, fixed: Steps, rng: np.random.Generator
) -> Ints:
    """Return whole orders that keep the `fixed` steps, `(S, N)`. The first takes no chances."""
    samples = int(np.clip(SAMPLE_BUDGET // count**2, FEWEST_SAMPLES, MOST_SAMPLES))
    lead, *runs = chains(count, fixed)
    forced, opens = np.full(count + 1, -1), np.zeros(count, bool)
    for run in ([count, *lead], *runs):
        forced[run[:-1]] = run[1:]
    opens[[run[0] for run in runs]] = True
    readings, visited = np.zeros((samples, count), int), np.zeros((samples, count), bool)
    noise = TEMPERATURE * (np.arange(samples) > 0)[:, None]
    last = np.full(samples, count)
    for step in range(count):
        logits = next_step(visited, readings[:, :step]) + noise * rng.gumbel(size=visited.shape)
        free = np.where(opens & ~visited, logits, -np.inf).argmax(axis=1)
        last = readings[:, step] = np.where(forced[last] < 0, free, forced[last])
        visited[np.arange(samples), last] = True
    return readings
