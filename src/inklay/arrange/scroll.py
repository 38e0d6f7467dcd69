"""Canvases that are as long as the note needs: a phone's screen, or several sheets of paper."""

import math
from dataclasses import replace

import numpy as np

from inklay.arrange.flow import Flow, LineBreaker
from inklay.arrange.place import Placer
from inklay.arrange.problem import UNEVENNESS, Problem, Solution
from inklay.arrange.tree import GROUP_GAP, STACK_GAP, Block, X, Y, joined, largest_scale
from inklay.core.boxes import sizes

# An element that is too wide for a phone may be this much smaller than the others, if only so
# does the writing reach its least size.
NARROWEST = 0.67


def scrolled(problem: Problem, flow: Flow, scales: tuple[float, float]) -> Solution:
    """Return rows as wide as the room, from its top down, between the least and the best scale."""
    width = sizes(problem.room)[X]
    widest_fit = width / problem.sizes[:, X].max()
    scale = min(max(min(scales[1], widest_fit * UNEVENNESS), scales[0]), widest_fit / NARROWEST)
    problem = problem.with_outsized_shrunk(np.array([0.999 * width, math.inf]), scale, 0)
    page = joined(_rows(problem, flow, scale), Y, 1.6 * GROUP_GAP * problem.gap)
    placer = Placer(len(problem.sizes), min(scale, width / page.size[X]))
    size = placer.grow(page, [width, math.inf], np.ones(len(problem.sizes)))
    room = [*problem.room[:3], problem.room[1] + size[Y]]
    placer.evenly(page, room, math.inf, snake=flow.snake)
    return _solution(problem, placer, flow)


def paginated(problem: Problem, flow: Flow, scale: float) -> Solution:
    """Return rows at about `scale` on as many pages as they need, evenly filled."""
    space = sizes(problem.room)
    scale = min(scale, UNEVENNESS * (space / problem.sizes).min())
    problem = problem.with_outsized_shrunk(0.999 * space, scale, 0)
    rows, gap = _rows(problem, flow, scale), GROUP_GAP * problem.gap
    heights = [row.size[Y] + gap for row in rows]
    fewest = _pages_of(heights, space[Y] / scale + gap)
    limits = np.linspace(0.5, 1, 21) * (space[Y] / scale + gap)
    page_of = next(
        p for p in (_pages_of(heights, limit) for limit in limits) if p[-1] <= fewest[-1]
    )
    sheets = [
        joined([row for row, page in zip(rows, page_of, strict=True) if page == number], Y, gap)
        for number in range(page_of[-1] + 1)
    ]
    placer = Placer(
        len(problem.sizes), min(scale, *(largest_scale(s, problem.room) for s in sheets))
    )
    pages = [number for number, sheet in enumerate(sheets) for _ in sheet.elements]
    for sheet in sheets:
        height = placer.grow(sheet, space.tolist(), problem.limits.clip(max=1.15))[Y]
        room = [*problem.room[:3], min(problem.room[3], problem.room[1] + 1.15 * height)]
        placer.evenly(sheet, room, math.inf, snake=flow.snake)
    return replace(_solution(problem, placer, flow), pages=tuple(pages))


def _rows(problem: Problem, flow: Flow, scale: float) -> list[Block]:
    limit, items = sizes(problem.room)[X] / scale, problem.items
    head, body = items[: problem.titled], items[problem.titled :]
    if flow.axis == Y:
        return items
    breaker = LineBreaker(body, X, problem.gap, limit)
    return head + breaker.lines(breaker.breaks(np.array([limit]))[0], flow)


def _pages_of(heights: list[float], limit: float) -> list[int]:
    pages, used = [0], heights[0]
    for height in heights[1:]:
        overflows = used + height > limit
        pages.append(pages[-1] + overflows)
        used = height if overflows else used + height
    return [int(page) for page in pages]


def _solution(problem: Problem, placer: Placer, flow: Flow) -> Solution:
    path = "snake" if flow.snake else "rows" if flow.axis == X else "columns"
    return Solution(path, placer.targets, STACK_GAP * problem.gap * placer.scale, not flow.snake)
