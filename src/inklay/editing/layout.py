"""Edits of the tidied page, and other arrangements to choose from."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import asdict, replace

from inklay.arrange.page import arrange
from inklay.core.boxes import centres, intersections, sizes
from inklay.core.errors import UsageError
from inklay.core.options import NAMED_PATHS, Arrangement
from inklay.core.plan import Box, Plan, as_box
from inklay.editing.edits import Arrange
from inklay.layouts import propose

ZOOMS = (0.1, 10.0)  # as the plan allows
PROPOSALS = 3
MOST_PROPOSED_ELEMENTS = 60
# Arrangements look alike if their elements lie nearer than this share of the page, on average.
ALIKE = 0.03


def on_one_page(plan: Plan) -> Plan:
    """Return the plan ready to be arranged on one page.

    A proposal for another number of elements is stretched to fit.
    """
    arrangement = replace(plan.arrangement or Arrangement(), paged=False)
    if slots := arrangement.proposal:
        chosen = np.linspace(0, len(slots) - 1, len(plan.elements)).round().astype(int)
        arrangement = replace(arrangement, proposal=tuple(slots[slot] for slot in chosen))
    return replace(plan, arrangement=arrangement)


def with_arrangement(plan: Plan, edit: Arrange) -> Plan:
    """Pins belong to one canvas and a proposal to one path, so a new size or path drops them."""
    old = plan.arrangement or Arrangement()
    wishes = {name: value for name, value in asdict(edit).items() if value is not None}
    new = replace(old, **({"proposal": ()} if edit.path else {}) | wishes)
    Arrangement(**asdict(new))  # refuses bad values
    if new.size != old.size:
        plan = replace(plan, elements=tuple(replace(e, pin=None) for e in plan.elements))
    return replace(plan, arrangement=new)


def pinned(plan: Plan, index: int, box: Box | None) -> Plan:
    """Pin an element, and free those whose pins it covers."""
    elements = list(plan.elements)
    if box is not None:
        if (sizes(np.array(box)) < 1).any():
            raise UsageError("That is too small to see. Make the element larger.")
        elements = [
            replace(e, pin=None) if e.pin and intersections(np.array(e.pin), np.array(box)) else e
            for e in elements
        ]
    elements[index] = replace(elements[index], pin=box and as_box(box))
    return replace(plan, elements=tuple(elements))


def resized(plan: Plan, index: int, factor: float) -> Plan:
    elements = list(plan.elements)
    element = elements[index]
    elements[index] = replace(element, zoom=round(float(np.clip(element.zoom * factor, *ZOOMS)), 3))
    plan = replace(plan, elements=tuple(elements))
    if element.pin is None:
        return plan
    pin = np.array(element.pin)
    return pinned(plan, index, as_box([*pin[:2], *(pin[:2] + factor * sizes(pin))]))


def alternatives(plan: Plan, seed: int = 0) -> Iterator[tuple[Arrange, Plan]]:
    """Yield edits with their results: each named path, then what the `notes` model proposes."""
    shown = []
    for path in NAMED_PATHS:
        shown.append(arrange(with_arrangement(plan, Arrange(path=path))))
        yield Arrange(path=path), shown[-1]
    assert shown[0].canvas
    if not 1 < len(plan.elements) <= MOST_PROPOSED_ELEMENTS:
        return
    roles = [element.role for element in plan.elements]
    for layout in propose(roles, shown[0].canvas, 3 * PROPOSALS, seed=seed):
        boxes = tuple((a, b, c, d) for a, b, c, d in layout.unit_boxes.round(3).tolist())
        edit = Arrange(path="auto", proposal=boxes)
        fitted = arrange(with_arrangement(plan, edit))
        if all(_apart(fitted, other) > ALIKE for other in shown):
            shown.append(fitted)
            yield edit, fitted
        if len(shown) == len(NAMED_PATHS) + PROPOSALS:
            return


def _apart(first: Plan, second: Plan) -> float:
    one, other = (centres(plan.targets) / np.array(plan.canvas) for plan in (first, second))
    return float(np.linalg.norm(one - other, axis=1).mean())
