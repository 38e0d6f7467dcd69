"""Making a note's plan: its elements, unordered, and the marks and arrows between them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from inklay.core.arrays import Ints
from inklay.core.boxes import sizes
from inklay.core.errors import BlankPageError
from inklay.core.options import ReadOptions
from inklay.core.plan import Connector, Element, Mark, MarkKind, Plan, Role, as_points
from inklay.ink.arrows import DASH_GAP, Link, find_links
from inklay.ink.masks import Components, dilated
from inklay.ink.note import Note
from inklay.ink.ownership import shapes_of
from inklay.segment.dilate import dilate_and_merge
from inklay.segment.grouping import group_atoms
from inklay.segment.repairs import with_shared_backgrounds

BORDER_SHARE = 0.85  # of the page's width or height


def find_elements(note: Note, options: ReadOptions, *, keep_marks: bool = False) -> Plan:
    """Return a plan in which every bit of ink is in an element or a mark."""
    if not len(note.atoms):
        raise BlankPageError(f"{note.page.name}: the page is blank; give a note with ink on it")
    if options.segment == "dilate":
        owners = dilate_and_merge(note.ink.mask)
        return plan_of(note, owners, ("body",) * owners.max())
    grouping = group_atoms(note, options, keep_marks=keep_marks)
    owners = with_shared_backgrounds(note, grouping.element)
    return plan_of(note, owners, grouping.roles)


def plan_of(note: Note, owners: Ints, roles: Sequence[Role]) -> Plan:
    """Return the plan for an image of owners, counted from 1. Ink with no owner becomes marks."""
    clusters = Components.of(dilated(note.ink.mask & (owners == 0), DASH_GAP))
    everyone = np.where(owners > 0, owners, (clusters.labels + len(roles)) * note.ink.mask)
    shapes = shapes_of(note, everyone, len(roles) + len(clusters.areas) - 1)
    links = [link for link in find_links(note, owners) if link.has_head]
    marks = tuple(
        Mark(shape.box, shape.outline, kind=kind)
        for shape, kind in zip(shapes[len(roles) :], _kinds(clusters, links), strict=True)
        if shape
    )
    elements = tuple(
        Element(shape.box if shape else (0, 0, 1, 1), shape.outline if shape else (), role=role)
        for shape, role in zip(shapes, roles, strict=False)
    )
    connectors = tuple(dict.fromkeys(Connector(link.start, link.end) for link in links))
    return with_page_facts(note, Plan(*note.size_wh, elements, connectors, marks))


def with_page_facts(note: Note, plan: Plan) -> Plan:
    """Fill in the sheet's corners and the height of the writing, where the plan lacks them."""
    if plan.line_height is None:
        plan = replace(plan, line_height=round(note.line_height / float(note.to_working[1]), 1))
        if plan.sheet is None and note.ink.sheet is not None:
            plan = replace(plan, sheet=as_points(note.ink.sheet / note.to_working))
    return plan


def _kinds(clusters: Components, links: list[Link]) -> list[MarkKind]:
    arrows = {label for link in links for label in np.unique(clusters.labels[link.pixels])}
    spans = (sizes(clusters.boxes) / clusters.labels.shape[::-1]).min(axis=1)
    return [
        "arrow" if label in arrows else "border" if spans[label] > BORDER_SHARE else "divider"
        for label in range(1, len(spans))
    ]
