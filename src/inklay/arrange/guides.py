"""What is drawn between the elements: numbers, the path, and the author's arrows."""

import math
from itertools import pairwise
from typing import Literal

import numpy as np

from inklay.arrange.routes import route
from inklay.core.boxes import distances
from inklay.core.plan import Guide, Plan, as_points

LINE_WIDTH = 0.0017  # of the canvas's mean side, or of its width if it is long


def guides_for(plan: Plan, style: str, number_room: float) -> tuple[Guide, ...]:
    """Return the guides of an arranged plan; `number_room` is free left of each element."""
    assert plan.canvas
    targets, canvas = plan.targets, np.array(plan.canvas)
    pages = np.array([element.page or 0 for element in plan.elements])
    side = min(math.sqrt(canvas.prod()), 1.4 * min(plan.canvas))
    width = max(LINE_WIDTH * side, 1.0)
    read = [i for i, element in enumerate(plan.elements) if element.role == "body"]
    guides = []
    if style == "numbers":
        radius = number_room / 2.3
        for number, index in enumerate(read, 1):
            centre = targets[index, :2] + (radius - number_room, radius)
            points = as_points(centre[None].clip(radius, canvas - radius))
            guides.append(Guide("number", points, round(radius, 1), str(number), int(pages[index])))
        targets[read, 0] -= number_room
    # Neighbours in the order need no arrow of their own: the layout says it.
    arrows: dict[tuple[int, int], Literal["step", "connector"]] = {
        (c.start, c.end): "connector" for c in plan.connectors if c.end - c.start not in (0, 1)
    }
    if style == "arrows":
        arrows |= dict.fromkeys(pairwise(read), "step")
    for (start, end), kind in arrows.items():
        if pages[start] != pages[end]:
            continue
        here = np.flatnonzero(pages == pages[start])
        apart = np.sort(distances(targets[[start, end], None], targets[here]), axis=1)[:, 1]
        clearance = float(np.clip(0.5 * apart.min(), 1.5 * width, 7 * width))
        ends = np.searchsorted(here, (start, end)).tolist()
        points = as_points(route(targets[here], ends[0], ends[1], clearance, canvas))
        guides.append(Guide(kind, points, round(width, 1), page=int(pages[start])))
    return tuple(guides)
