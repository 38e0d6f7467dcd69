"""Scores of a reading order, as percentages. An order lists the true ranks as it reads them."""

import numpy as np

from inklay.core.arrays import Floats, Ints


def edit_similarity(order: Ints) -> float:
    """Return 1 − the Levenshtein distance to the true order ÷ the number of elements."""
    return float(100 * (1 - edit_distances(order, np.sort(order)) / max(len(order), 1)))


def edit_distances(first: Ints, second: Ints) -> Ints:
    """Return the Levenshtein distances between sequences along the last axis; others broadcast."""
    first, second = (np.moveaxis(a, -1, 0) for a in np.broadcast_arrays(first, second))
    steps = np.arange(len(second) + 1, dtype=np.int16).reshape(-1, *[1] * (second.ndim - 1))
    row = steps + np.zeros(second.shape[1:], np.int16)
    for read in first:
        row[1:] = np.minimum(row[:-1] + (second != read), row[1:] + 1)
        row[0] += 1
        row = np.minimum.accumulate(row - steps) + steps
    return np.asarray(row[-1])


def pair_order(order: Ints) -> float:
    """Return the share of pairs in the true order (the paper's POMR); ties count half."""
    first, second = np.triu_indices(len(order), 1)
    return float(50 + 50 * np.sign(order[second] - order[first]).mean()) if len(first) else 100.0


def mean_minimum_distance(order: Ints, points: Floats) -> float:
    """Return the paper's MMD over runs of 2 to 5 steps, in the unit of `points`, per step.

    `points` holds the elements' centres in the true order.
    """
    means = []
    for length in range(2, min(5, len(order)) + 1):
        runs = np.arange(len(order) - length + 1)[:, None] + np.arange(length)
        apart = points[order][runs][:, None] - points[runs]
        means.append(np.sqrt((apart**2).sum(axis=(2, 3))).min(axis=1).mean() / length)
    return float(np.mean(means)) if means else 0.0
