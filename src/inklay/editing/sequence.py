"""The order of a plan, whose first part a user has settled and whose rest is the model's."""

from msgspec.structs import replace

from inklay.core.options import ReadOptions
from inklay.core.plan import Plan, Role
from inklay.ink.note import Note
from inklay.order.chains import FIRST
from inklay.order.reading import order_elements


def settled(plan: Plan) -> int:
    """Return how many elements, from the first, stand where the user wants them."""
    count = plan.meta.get("settled")
    return min(max(count, 0), len(plan.elements)) if isinstance(count, int) else 0


def with_settled(plan: Plan, count: int) -> Plan:
    return replace(plan, meta=plan.meta | {"settled": count})


def completed(note: Note, plan: Plan, options: ReadOptions) -> Plan:
    """Return the plan with all but its settled elements in the model's order."""
    steps = [(index - 1 if index else FIRST, index) for index in range(settled(plan))]
    return order_elements(note, plan, options, steps)


def placed(plan: Plan, element: int, after: int | None) -> Plan:
    """Move an element. Whoever sets a step has read up to it, so all before it is settled too."""
    if after == element:
        return with_settled(plan, max(settled(plan), element + 1))
    others = [index for index in range(len(plan.elements)) if index != element]
    at = 0 if after is None else others.index(after) + 1
    fixed = max(settled(plan) - (element < settled(plan)), at) + 1
    return with_settled(plan.reordered([*others[:at], element, *others[at:]]), fixed)


def with_role(plan: Plan, element: int, role: Role) -> Plan:
    """Give an element a role. The one title comes first, and a credit last."""
    elements = [
        replace(other, role="body") if other.role == role == "title" else other
        for other in plan.elements
    ]
    elements[element] = replace(elements[element], role=role)
    plan = replace(plan, elements=tuple(elements))
    if role == "credit":
        order = sorted(range(len(elements)), key=lambda index: index == element)
        return with_settled(plan.reordered(order), settled(plan) - (element < settled(plan)))
    return placed(plan, element, None) if role == "title" else plan
