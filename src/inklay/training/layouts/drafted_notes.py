"""Note-like layouts made by rule, to pretrain the `notes` model on.

A few hundred real notes cannot teach a network to share a page among a given number of elements.
These can, and the real ones then add how artists size and place them.
"""

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import sizes
from inklay.core.layout import Layout, LayoutSet
from inklay.formats.layouts.files import ROLES

LONG_SIDE = 1600
MOST_BODIES = 48
TITLES = {"above": 0.64, "first": 0.2, "hub": 0.08, "none": 0.08}
CREDITED = 0.4
IN_ROWS = 0.6
X, Y = 0, 1


def draft_notes(n: int, seed: int = 0) -> LayoutSet:
    rng = np.random.default_rng(seed)
    return LayoutSet([_note(rng) for _ in range(n)], ROLES, ordered=True)


def _note(rng: np.random.Generator) -> Layout:
    aspect = np.exp(rng.uniform(-0.6, 0.7))
    page = np.round(LONG_SIDE * np.array([aspect, 1]) / max(aspect, 1), -1)
    free = np.concatenate([page * rng.uniform(0, 0.05, 2), page * rng.uniform(0.95, 1, 2)])
    bodies = int(np.clip(rng.lognormal(np.log(11), 0.65), 1, MOST_BODIES))
    style = rng.choice(list(TITLES), p=list(TITLES.values()))
    lanes, shape = (Y if rng.random() < IN_ROWS else X), rng.lognormal(np.log(1.7), 0.3)

    titles, credits = [], []
    if rng.random() < CREDITED:
        free, foot = _split(free, Y, [1, rng.uniform(0.04, 0.09)])
        credits = [_split(foot, X, [1, rng.uniform(2, 7), 1])[rng.choice([0, 2], p=[0.3, 0.7])]]
    if style == "above":
        head, free = _split(free, Y, [rng.uniform(0.08, 0.26), 1])
        spare, before = rng.uniform(0, 1.2), rng.choice([0, 0.5])
        titles = [_split(head, X, [spare * before, 1, spare * (1 - before)])[1]]
    if style == "hub" and bodies >= 4:
        top, middle, bottom = _split(free, Y, rng.uniform(0.8, 1.2, 3))
        left, hub, right = _split(middle, X, rng.uniform(0.8, 1.2, 3))
        counts = 1 + rng.multinomial(bodies - 4, [0.4, 0.1, 0.4, 0.1])
        sides = zip(
            (top, right, bottom, left), counts.tolist(), (X, Y, X, Y), (1, 1, -1, -1), strict=True
        )
        titles = [hub]
        cells = [
            c for side, k, axis, way in sides for c in _cells(side, k, axis, shape, rng)[::way]
        ]
    elif style == "first":
        first, *cells = _cells(free, bodies + 1, lanes, shape, rng)
        titles = [first]
    else:
        cells = _cells(free, bodies, lanes, shape, rng)

    # Ink fills its cell more or less, and the same artist leaves much the same room everywhere.
    boxes = np.array(titles + cells + credits)
    room = rng.uniform(0.01, 0.05) + rng.uniform(0, 0.14) * rng.random(boxes.shape) ** 2
    boxes += room * np.tile(sizes(boxes), 2) * (1, 1, -1, -1)
    labels = ("title",) * len(titles) + ("body",) * len(cells) + ("credit",) * len(credits)
    return Layout(labels, boxes, (float(page[0]), float(page[1])))


def _cells(
    area: Floats, count: int, axis: int, shape: float, rng: np.random.Generator
) -> list[Floats]:
    """Divide `area` along `axis`, and its parts across, into cells about `shape` times as wide."""
    if count == 1:
        return [area]
    extent = sizes(area) / (shape, 1)
    ideal = np.sqrt(count * extent[axis] / extent[1 - axis])
    parts = int(np.clip(round(ideal * rng.lognormal(0.1, 0.15)), 2, count))
    counts = count // parts + np.bincount(rng.integers(parts, size=count % parts), minlength=parts)
    lanes = _split(area, axis, np.sqrt(counts) * rng.lognormal(0, 0.22, parts))
    return [
        cell
        for lane, inside in zip(lanes, counts.tolist(), strict=True)
        for cell in _cells(lane, inside, 1 - axis, shape, rng)
    ]


def _split(area: Floats, axis: int, weights: Floats | list[float]) -> list[Floats]:
    edges = area[axis] + sizes(area)[axis] * np.cumsum([0, *weights]) / sum(weights)
    parts = np.tile(area, (len(weights), 1))
    parts[:, axis], parts[:, axis + 2] = edges[:-1], edges[1:]
    return list(parts)
