"""Pinned elements stay where a user put them, and the others give way.

Each pair keeps the side that it is on, left or above, and a linear program finds the least
moving and shrinking that makes room. Those sides all agree with one set of points clear of the
pins, so it has a solution unless the pins leave no room at all.
"""

import numpy as np

from inklay.arrange.problem import Problem, Solution
from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import centres, gaps, grown, sizes
from inklay.core.errors import UsageError
from inklay.core.plan import Plan

SMALLEST = 0.08  # of an element's size without pins
# What it costs to shrink one element, or all alike, by its whole size; moving it a page costs 1.
SHRINKING, UNEVENNESS = 0.6, 0.6


def with_pins(plan: Plan, problem: Problem, solution: Solution, *, endless: bool) -> Floats:
    """Return the solution's targets with the plan's pins kept; an `endless` page may grow."""
    targets = solution.targets.copy()
    pages = np.array(solution.pages or [0] * len(targets))
    for page in np.unique(pages):
        here, pins = np.flatnonzero(pages == page), {}
        for at, index in enumerate(here):
            if (pin := plan.elements[index].pin) and (sizes(np.array(pin)) > 0).all():
                # A target has room for a number on its left, which a pin does not include.
                spare = problem.number_room * (pin[3] - pin[1]) / problem.sizes[index, 1]
                pins[at] = np.array(pin) - (spare, 0, 0, 0)
        if pins:
            room, boxes = problem.room.copy(), np.array(list(pins.values()))
            if endless:
                room[3] = max(targets[:, 3].max(), boxes[:, 3].max())
                room[3] += (sizes(boxes)[:, 1] + 2 * solution.gap).sum()
            targets[here] = around_pins(targets[here], pins, room, solution.gap)
    return targets


def around_pins(boxes: Floats, pins: dict[int, Floats], room: Floats, gap: float) -> Floats:
    """Return `boxes` with those in `pins` fitted to their pins, and the rest clear of them.

    A pin is pushed onto the page, `room` grown by its margin. One that covers an earlier one is
    only a wish.
    """
    boxes, fixed = boxes.copy(), np.zeros(len(boxes), bool)
    page = grown(room, room[0])
    for index, pin in pins.items():
        own = sizes(boxes[index])
        half = own * (np.minimum(sizes(pin), sizes(page)) / own).min() / 2
        middle = centres(pin).clip(page[:2] + half, page[2:] - half)
        boxes[index] = *(middle - half), *(middle + half)
        fixed[index] = not (gaps(boxes[index], boxes[fixed]) < 0).all(axis=1).any()
    if fixed.all():
        return boxes
    points = centres(boxes)
    for index in np.flatnonzero(~fixed).tolist():
        points[index] = _clear_spot(boxes[index], boxes[fixed], room, gap)
    # Elements that were pushed to one spot still need an order.
    points += 1e-3 * (centres(boxes) - points) / sizes(room)
    return _made_room(boxes, fixed, _sides(boxes, fixed, points, gap), room, gap)


def _clear_spot(box: Floats, pins: Floats, room: Floats, gap: float) -> Floats:
    """Return the nearest centre at which the box, as large as may be, is clear of the pins."""
    middle = centres(box)
    for scale in (1, 0.7, 0.45, 0.25, SMALLEST):
        half = scale * (sizes(box) / 2 + gap)
        low, high = room[:2] + half - scale * gap, room[2:] - half + scale * gap
        blocked = pins + np.append(-half, half)
        stops = [np.append(blocked[:, a::2], middle[a]).clip(low[a], high[a]) for a in (0, 1)]
        spots = np.stack(np.meshgrid(*stops), axis=-1).reshape(-1, 2)
        inside = np.abs(spots[:, None] - centres(blocked)) < sizes(blocked) / 2 - 1e-6
        spots = spots[~inside.all(axis=2).any(axis=1)]
        apart = np.linalg.norm(spots - middle, axis=1)
        # Shrinking a little is better than jumping across the pin.
        if (low <= high).all() and len(spots) and apart.min() < half.max() / scale**3:
            return np.asarray(spots[apart.argmin()])
    raise _no_room()


def _sides(boxes: Floats, fixed: Mask, points: Floats, gap: float) -> list[Ints]:
    """Return, for each axis, the pairs whose first must end before their second begins."""
    half = sizes(boxes) / 2
    offset = points - points[:, None]
    free = np.abs(offset) - half - half[:, None]
    # Beside a pin, only a side that the point is on will do.
    solid = (half + SMALLEST * gap / 2) * fixed[:, None]
    free[np.abs(offset) < solid + solid[:, None]] = -np.inf
    # Neighbours that were apart along one axis stay so.
    loose = (~fixed & ~fixed[:, None])[..., None]
    axis = np.where(loose, gaps(boxes[:, None], boxes), free).argmax(axis=2)
    found = []
    for along in (0, 1):
        rank = np.argsort(np.argsort(points[:, along], kind="stable"))
        before = (axis == along) & (rank[:, None] < rank) & ~(fixed & fixed[:, None])
        implied = (before.astype(np.float32) @ before) > 0
        found.append(np.argwhere(before & ~implied))
    return found


def _made_room(boxes: Floats, fixed: Mask, sides: list[Ints], room: Floats, gap: float) -> Floats:
    from scipy import optimize, sparse

    count, unit = len(boxes), sizes(room).max()
    middle, half, room = centres(boxes) / unit, sizes(boxes) / 2 / unit, room / unit
    # The variables: each element's moves right, left, down and up, its scale; the least scale.
    pick = sparse.eye_array(5 * count + 1, format="csr")
    scale, least = pick[4 * count : -1], pick[[-1] * count]
    free = np.flatnonzero(~fixed)
    rows, limits = [(least - scale)[free]], [np.zeros(len(free))]
    for axis, pairs in enumerate(sides):
        forth, back = (pick[(2 * axis + way) * count :][:count] for way in (0, 1))
        reach = sparse.diags_array(half[:, axis]) @ scale
        start, end, at = forth - back - reach, forth - back + reach, middle[:, axis]
        first, second = pairs.T
        rows += [(end + gap / unit * least)[first] - start[second], -start[free], end[free]]
        limits += [at[second] - at[first], at[free] - room[axis], room[axis + 2] - at[free]]
    cost = np.repeat([1, -SHRINKING, -UNEVENNESS * count], [4 * count, count, 1])
    lower = np.concatenate([np.zeros(4 * count), fixed, [SMALLEST / 4]])
    upper = np.concatenate([np.tile(~fixed, 4), np.ones(count + 1)])
    solved = optimize.linprog(
        cost, sparse.vstack(rows), np.concatenate(limits), bounds=np.column_stack([lower, upper])
    )
    if not solved.success:
        raise _no_room()
    right, left, down, up, scales = solved.x[:-1].reshape(5, count)
    middle, half = middle + np.column_stack([right - left, down - up]), half * scales[:, None]
    return np.asarray(np.hstack([middle - half, middle + half]) * unit)


def _no_room() -> UsageError:
    return UsageError("The pinned elements leave no room for the others. Free or shrink one.")
