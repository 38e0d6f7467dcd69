"""Paths over the paper's 3×3 grid: each straight stretch of cells holds a run of elements."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from inklay.arrange.runs import Runs
from inklay.arrange.tree import GROUP_GAP, Block, X, Y
from inklay.core.arrays import Floats

RADIAL = (4, 0, 1, 2, 5, 8, 7, 6, 3)
# Where the two inner grid lines of an axis may lie, so that the cells suit their elements.
GRID_LINES = ((0.33, 0.67), (0.25, 0.75), (0.38, 0.62), (0.42, 0.74), (0.26, 0.58), (0.2, 0.6))
LEVELS = 24
BALANCE = 8  # the power of a run's tightness in the cost; the tightest decides the scale


@dataclass(frozen=True)
class Stretch:
    cells: tuple[int, ...]
    axis: int
    backward: bool


def stretches(path: tuple[int, ...], *, first_alone: bool = False) -> list[Stretch]:
    """Cluster the path's cells into groups that are read in one direction (section 3.3)."""
    groups = [[path[0]]]
    for cell in path[1:]:
        group = groups[-1]
        step = cell - group[-1]
        adjacent = abs(step) == 3 or (abs(step) == 1 and cell // 3 == group[-1] // 3)
        straight = len(group) == 1 or step == group[1] - group[0]
        if adjacent and straight and not (first_alone and len(groups) == 1):
            group.append(cell)
        else:
            groups.append([cell])
    found = []
    for before, group in zip([[path[0]], *groups], groups, strict=False):
        step = group[-1] - group[0] or group[0] - before[-1]
        axis = Y if step and step % 3 == 0 else X
        found.append(Stretch(tuple(group), axis, step < 0 and (len(group) > 1 or axis == Y)))
    return found


def on_grid(
    items: list[Block], route: list[Stretch], gap: float, room: Floats, *, first_alone: bool = False
) -> list[tuple[Block, Floats]]:
    """Return a run for each stretch of the route that gets elements, and its box in `room`."""
    total, size = len(items), room[2:] - room[:2]
    route = route[:total]
    sizes = np.array([item.size for item in items])
    longest = min(total, math.ceil(total * max(len(s.cells) for s in route) / 9 * 1.5) + 3)
    snug = math.sqrt((sizes + gap).prod(axis=1).sum() / size.prod())
    tables = {}
    for axis in {stretch.axis for stretch in route}:
        across = sizes[:, 1 - axis]
        thickest = max(across.max(), 0.6 * snug * size[1 - axis])
        levels = np.geomspace(max(across.min(), 0.12 * thickest), thickest, LEVELS)
        tables[axis] = Runs.of(sizes, axis, gap, levels, longest, math.isqrt(total) + 1)

    choices = GRID_LINES if total <= 60 else GRID_LINES[:1]
    lines = np.array([[(0, *x, 1), (0, *y, 1)] for x, y in product(choices, repeat=2)])
    boxes = np.stack([_box(stretch, lines) for stretch in route])  # (stretch, choice, 4)
    between = GROUP_GAP * gap / (1.3 * snug) / np.tile(size, 2) / 2
    boxes += np.where((boxes > 0) & (boxes < 1), between.clip(max=0.05) * (1, 1, -1, -1), 0)
    boxes = boxes * np.tile(size, 2) + np.tile(room[:2], 2)

    rest = np.full((total + longest + 1, len(lines)), np.inf)
    rest[total] = 0
    ends = np.arange(total)[:, None] + np.arange(1, longest + 1)
    decisions = []
    for number in reversed(range(len(route))):
        runs, extent = tables[route[number].axis], boxes[number, :, 2:] - boxes[number, :, :2]
        extent = (extent * snug).astype(np.float32)
        tightness = np.maximum(
            runs.lengths[:, 1:, :, None] / extent[:, runs.axis],
            runs.thicknesses[:, None].astype(np.float32) / extent[:, 1 - runs.axis],
        )
        options = tightness.min(axis=2).astype(float) ** BALANCE + rest[ends]
        if first_alone and number == 0:
            options[:, 1:] = np.inf
        rest = np.vstack([options.min(axis=1), np.full((longest + 1, len(lines)), np.inf)])
        decisions.append((options.argmin(axis=1), tightness.argmin(axis=2)))
    choice, first, placed = int(rest[0].argmin()), 0, []
    for stretch, box, (counts, levels) in zip(route, boxes, decisions[::-1], strict=True):
        count = int(counts[first, choice]) + 1
        level = int(levels[first, count - 1, choice])
        run = tables[stretch.axis].block(items, first, count, level, stretch.backward, False)
        placed.append((run, box[choice]))
        first += count
    return placed


def _box(stretch: Stretch, lines: Floats) -> Floats:
    """Return the stretch's box on the unit page, for each choice of grid lines."""
    rows, columns = np.divmod(stretch.cells, 3)
    edges = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    return np.asarray(lines[:, [X, Y, X, Y], edges])
