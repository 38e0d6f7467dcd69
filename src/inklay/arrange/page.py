"""Arranging a plan: choosing the canvas, solving, polishing, and adding the guides."""

import math
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from inklay.arrange.flow import Flow
from inklay.arrange.guides import guides_for
from inklay.arrange.pins import with_pins
from inklay.arrange.polish import polished
from inklay.arrange.problem import Problem, Solution
from inklay.arrange.scroll import paginated, scrolled
from inklay.arrange.solve import FLOWS, solve
from inklay.core.arrays import Floats
from inklay.core.boxes import grown, sizes
from inklay.core.options import A4_DPI, PHONE_WIDTH, Arrangement
from inklay.core.plan import Plan, as_box

POLISH_STEPS = 12
NUMBERED_SCALE = 0.88  # the least that room for numbers may leave of the writing's size
# Heights of a line of writing, with the space that the text detector leaves around it.
PHONE_LINE_PIXELS = 64
LEAST_PRINTED_LINE_PIXELS = 4.2 / 25.4 * A4_DPI
PHONE_GAIN = 2.2  # against a landscape note shrunk to the screen's width
TALLEST_PHONE = 60_000  # JPEG ends at 65,535


def arrange(plan: Plan, arrangement: Arrangement | None = None) -> Plan:
    """Return the plan with a canvas, a target for each element, and guides.

    `arrangement` defaults to the plan's own. The result depends on nothing else than these two.
    """
    arrangement = arrangement or plan.arrangement or Arrangement()
    canvas = _canvas(plan, arrangement)
    plan = replace(plan, arrangement=arrangement, canvas=canvas, guides=())
    if not plan.elements:
        return plan
    problem = Problem.of(plan, canvas, np.array(arrangement.proposal))
    solution = _solved(plan, arrangement, problem)
    style = _guide_style(plan, arrangement, solution)
    if style == "numbers":
        problem = problem.with_numbers(scale := _scale(problem, solution))
        solution = _solved(plan, arrangement, problem, solution.path)
        if _scale(problem, solution) < NUMBERED_SCALE * scale:  # that path has no room for them
            solution = _solved(plan, arrangement, problem)
    targets = _polished(problem, solution, arrangement.seed)
    if any(element.pin for element in plan.elements):
        endless = arrangement.size == "phone" and not solution.pages
        targets = with_pins(plan, problem, changed(solution, targets=targets), endless=endless)

    # Each target gives up the room that was kept for its number.
    number_room = problem.number_room * sizes(targets)[:, 1] / problem.sizes[:, 1]
    targets[:, 0] += number_room
    if arrangement.size == "phone" and not solution.pages:
        canvas = (PHONE_WIDTH, math.ceil(targets[:, 3].max() + targets[:, 1].min()))
        if (excess := canvas[1] / TALLEST_PHONE) > 1:
            canvas, targets = (PHONE_WIDTH, TALLEST_PHONE), targets / excess
    pages = solution.pages if any(solution.pages) else (None,) * len(targets)
    elements = tuple(
        replace(element, target=as_box(target), page=page)
        for element, target, page in zip(plan.elements, targets, pages, strict=True)
    )
    plan = replace(plan, elements=elements, canvas=canvas, meta=plan.meta | {"path": solution.path})
    return replace(plan, guides=guides_for(plan, style, float(number_room.min())))


def _canvas(plan: Plan, arrangement: Arrangement) -> tuple[int, int]:
    if arrangement.size == "phone":
        return PHONE_WIDTH, 2 * PHONE_WIDTH  # until the elements tell how tall it is
    return arrangement.fixed_size or (plan.width, plan.height)


def _solved(plan: Plan, arrangement: Arrangement, problem: Problem, chosen: str = "") -> Solution:
    assert plan.canvas
    flow = FLOWS.get(arrangement.path)
    per_pixel = math.sqrt(math.prod(plan.canvas) / (plan.width * plan.height))
    line = per_pixel * (plan.line_height or math.sqrt(plan.width * plan.height) / 40)
    if arrangement.size == "phone":
        if flow or arrangement.path == "auto":
            shrunk = PHONE_WIDTH / plan.width / per_pixel
            least = shrunk * (PHONE_GAIN if plan.width > plan.height else 1)
            return scrolled(problem, flow or Flow(), (least, PHONE_LINE_PIXELS / line))
        solution = solve(problem, arrangement.path, arrangement.cells)
        lift = solution.targets[:, 1].min() - problem.room[1]
        return changed(solution, targets=solution.targets - (0, lift, 0, lift))
    solution = solve(problem, arrangement.path, arrangement.cells, chosen)
    if arrangement.paged and (flow or arrangement.path == "auto"):
        least = LEAST_PRINTED_LINE_PIXELS / line
        if _scale(problem, solution) < least:
            spread = paginated(problem, flow or Flow(), 1.15 * least)
            return spread if _scale(problem, spread) > 1.1 * _scale(problem, solution) else solution
    return solution


def _scale(problem: Problem, solution: Solution) -> float:
    return float(np.median(sizes(solution.targets)[:, 1] / problem.sizes[:, 1]))


def _guide_style(plan: Plan, arrangement: Arrangement, solution: Solution) -> str:
    if arrangement.guides != "auto":
        return arrangement.guides
    if solution.plain or len(plan.elements) < 4:
        return "none"
    # Our numbers would contradict those that the author wrote.
    numbered = any(element.number is not None for element in plan.elements)
    return "arrows" if numbered or solution.path == "snake" else "numbers"


def _polished(problem: Problem, solution: Solution, seed: int) -> Floats:
    """Polish within slots that are too small to blur the gaps that show the groups."""
    if solution.pages:
        return solution.targets
    slots = grown(solution.targets, 0.12 * solution.gap)
    rng = np.random.default_rng(seed)
    return polished(solution.targets, slots, problem.side, rng, POLISH_STEPS, shrink=0.004)
