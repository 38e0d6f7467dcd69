"""Arranging on one page: along a given path, or the one nearest the note's own."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from inklay.arrange.cuts import MAX_FITTED, fitted_structure, own_structure
from inklay.arrange.flow import Flow, flowed_pages
from inklay.arrange.grid import RADIAL, on_grid, stretches
from inklay.arrange.place import Placer
from inklay.arrange.problem import UNEVENNESS, Problem, Solution
from inklay.arrange.tree import STACK_GAP, Block, X, Y, largest_scale
from inklay.core.arrays import Floats
from inklay.core.boxes import centres, sizes, xy_cut_order
from inklay.core.cells import cell_path
from inklay.metrics.order import edit_similarity

FLOWS = {"rows": Flow(X), "columns": Flow(Y), "snake": Flow(X, snake=True)}
FINALISTS = 2
HEADER_BONUS = 1.05  # a title on a line of its own is worth writing this much smaller
# A note whose own structure holds its elements at this scale, and reads in order, is left so.
WELL_STRUCTURED_SCALE = 0.84
REGROWTH = 1.15  # how far an element may grow back towards its own size, where there is room
PLAIN_DEPTH = 3
WORTH_A_GRID = 0.27  # below this cost a path over the grid, which is slow to find, seldom wins
FAR_MOVE = 0.12  # in page sides; once the page is new anyway, further moves matter little
# What a path that needs guides must gain in nearness to be chosen, in page sides.
GUIDED_PATH_COST = 0.08
WINDING_PATH_COST = 0.08  # and more, if it is no snake, ring or layout of the author's


def solve(problem: Problem, path: str, cells: tuple[int, ...] = (), chosen: str = "") -> Solution:
    """`chosen` is the path that `auto` took for nearly this problem; others are then not tried."""
    problem = problem.with_outsized_shrunk(
        sizes(problem.room), problem.likely_scale, 1 / UNEVENNESS
    )
    if path in FLOWS:
        return flowed(problem, path, FLOWS[path])
    if path == "auto":
        return _nearest(problem, chosen)
    return gridded(problem, path, cells or RADIAL)


def flowed(problem: Problem, path: str, flow: Flow) -> Solution:
    width, height = sizes(problem.room)
    items, rated = problem.items, list[tuple[float, int, Block, Placer]]()
    for header in {problem.titled, False}:
        bonus = HEADER_BONUS if header else 1
        pages = flowed_pages(items, flow, problem.gap, width / height, header=header)
        pages.sort(key=lambda page: -largest_scale(page, problem.room))
        for page in pages[:FINALISTS]:
            placer = _grown(problem, [(page, problem.room)])
            rated.append((bonus * placer.worth(problem.sizes), len(rated), page, placer))
    _, _, page, placer = max(rated)
    placer.evenly(page, problem.room.tolist(), math.inf, snake=flow.snake)
    return Solution(path, placer.targets, _least_gap(problem, placer), plain=not flow.snake)


def gridded(problem: Problem, path: str, cells: tuple[int, ...]) -> Solution:
    centred = path == "radial"
    route = stretches(cells, first_alone=centred)
    runs = on_grid(problem.items, route, problem.gap, problem.room, first_alone=centred)
    placer = _grown(problem, runs)
    for run, room in runs:
        placer.evenly(run, room.tolist(), math.inf, fill=True)
    plain = cells in (tuple(range(9)), (0, 3, 6, 1, 4, 7, 2, 5, 8))
    return Solution(path, placer.targets, _least_gap(problem, placer), plain)


def _grown(problem: Problem, blocks: list[tuple[Block, Floats]]) -> Placer:
    scale = min(problem.largest_scale, *(largest_scale(block, room) for block, room in blocks))
    placer = Placer(len(problem.sizes), scale)
    limits = problem.limits.clip(max=problem.largest_scale / scale)
    for block, room in blocks:
        placer.grow(block, sizes(room).tolist(), limits)
    if problem.titled:  # the body must not outgrow the title by much
        limits = limits.clip(max=1.12 * placer.scales(problem.sizes)[0] / scale)
        for block, room in blocks:
            placer.grow(block, sizes(room).tolist(), limits)
    return placer


def _least_gap(problem: Problem, placer: Placer) -> float:
    return STACK_GAP * problem.gap * placer.scale


def _nearest(problem: Problem, chosen: str) -> Solution:
    own = _in_place(problem, own_structure(problem.items, problem.wanted, 0.6 * problem.gap))
    scale = np.median(sizes(own.targets)[:, 0] / problem.sizes[:, 0])
    if scale > WELL_STRUCTURED_SCALE and _moved(problem, own) < 0.04 and _followed(own) > 0.88:
        return replace(own, plain=own.plain or _followed(own) == 1)
    cost = partial(_cost, problem)
    candidates = list(_candidates(problem, chosen))
    if not candidates or (not chosen and min(map(cost, candidates)) > WORTH_A_GRID):
        candidates += _on_own_cells(problem)
    return min(candidates or _candidates(problem, ""), key=cost)


def _on_own_cells(problem: Problem) -> Iterator[Solution]:
    """Yield the paper's arrangement: along the note's own path over the 3×3 grid."""
    cells = cell_path(problem.wanted / np.tile(problem.room[:2] + problem.room[2:], 2))
    if problem.titled and cells[0] == RADIAL[0]:
        yield gridded(problem, "radial", RADIAL)
    if len(stretches(cells)) <= 5 and len(problem.sizes) >= 9:
        yield gridded(problem, ",".join(str(cell + 1) for cell in cells), cells)


def _candidates(problem: Problem, chosen: str) -> Iterator[Solution]:
    steps = np.diff(centres(problem.wanted)[problem.titled :], axis=0)
    sideways = np.abs(steps[:, Y]) < 0.5 * np.abs(steps[:, X])
    mirrored = (steps[sideways, X] < 0).sum() > 2 + 3 * (steps[sideways, X] > 0).sum()
    for path, flow in FLOWS.items():
        if chosen in ("", path):
            yield flowed(problem, path, replace(flow, mirrored=bool(mirrored)))
    if chosen in FLOWS:
        return
    if len(problem.sizes) <= MAX_FITTED and not mirrored and chosen in ("", "own"):
        fitted = fitted_structure(problem.items, problem.wanted, 0.8 * problem.gap, problem.room)
        solution = _in_place(problem, fitted)
        yield replace(solution, plain=solution.plain and _followed(solution) == 1)


def _in_place(problem: Problem, block: Block) -> Solution:
    placer = Placer(len(problem.sizes), min(largest_scale(block, problem.room), 1.0))
    limits = problem.limits.clip(max=min(REGROWTH, 1 / placer.scale))
    placer.nearby(block, problem.room.tolist(), problem.wanted, limits)
    return Solution(
        "own", placer.targets, 0.5 * _least_gap(problem, placer), block.depth <= PLAIN_DEPTH
    )


def _moved(problem: Problem, solution: Solution) -> float:
    """Return how far a typical element moves, in page sides; a few far moves count for little."""
    shift = (centres(solution.targets) - centres(problem.wanted)) / sizes(problem.room)
    return float(np.sqrt(np.linalg.norm(shift, axis=1)).mean() ** 2)


def _followed(solution: Solution) -> float:
    return edit_similarity(xy_cut_order(solution.targets)) / 100


def _cost(problem: Problem, solution: Solution) -> float:
    scale = np.median(sizes(solution.targets)[:, 0] / problem.sizes[:, 0]) / problem.likely_scale
    guided = 0 if solution.plain else GUIDED_PATH_COST
    guided += WINDING_PATH_COST * ("," in solution.path and not solution.plain)
    moved = min(moved := _moved(problem, solution), FAR_MOVE + 0.3 * (moved - FAR_MOVE))
    return float(moved - 0.6 * np.log(min(scale, 1.05)) + guided)
