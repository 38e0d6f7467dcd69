"""One note under correction: all that is slow is done once, so that each edit is quick."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import get_args

import numpy as np
from msgspec.structs import replace

from inklay.arrange.page import arrange
from inklay.core.arrays import Floats, Mask
from inklay.core.errors import UsageError
from inklay.core.options import Detail, ReadOptions
from inklay.core.plan import Mark, Plan, Point, Shape
from inklay.drawing.note import VectorNote
from inklay.editing import edits, layout, sequence
from inklay.editing.gestures import InkPixels
from inklay.editing.reshape import Holdings, handed_over, without
from inklay.ink.note import Note
from inklay.ink.ownership import shapes_of
from inklay.ink.words import with_text
from inklay.pipeline import plan_for, tidy_note

SETTLING_ROUNDS = 3  # a bound arrow finds its holder only once its ends have
_LEFT_OUT = Mark((0, 0, 1, 1), kind="removed")


class Workbench:
    """Applies edits to plans of one note. It holds no plan of the user's: plans come and go.

    >>> bench = Workbench(open_note("talk.jpg"))
    >>> plan = bench.apply(bench.automatic(), edits.Merge((2, 3)))
    """

    def __init__(self, note: Note, options: ReadOptions | None = None) -> None:
        self.note, self.options = note, options or ReadOptions()
        self._automatic: dict[Detail, Plan] = {}
        self._latest: tuple[object, Holdings] | None = None

    @property
    def stages(self) -> dict[str, Callable[[], object]]:
        """The slow work by name, to show progress. It is otherwise done when first needed."""
        return {
            "Finding the ink": lambda: self.note.atoms,
            "Finding the elements and their order": lambda: self._found(self.options.detail),
            "Reading the words": self._read,
        }

    def automatic(self) -> Plan:
        """Return the arranged plan that `tidy` would make."""
        self._read()
        return self._arranged(with_text(self.note, self._found(self.options.detail)))

    def adopted(self, plan: Plan) -> Plan:
        """Return someone else's plan, ready for edits. Its order counts as settled."""
        self._read()
        plan = with_text(self.note, plan_for(self.note, self.options, plan))
        # Outlines that follow the ink do not depend on which of two elements is the smaller.
        shapes = shapes_of(self.note, self.holdings(plan).image, len(plan.elements + plan.marks))
        elements = tuple(
            replace(element, outline=shape.outline) if shape and not element.outline else element
            for element, shape in zip(plan.elements, shapes, strict=False)
        )
        meta = {"settled": len(elements)} | plan.meta
        return self._arranged(replace(plan, elements=elements, meta=meta))

    def checked(self, plan: Plan) -> Plan:
        """Return one of the editor's own plans as it is; any other is adopted."""
        plan.check_fits(self.note.page.name, self.note.size_wh)
        arranged = plan.canvas and plan.elements and all(e.target for e in plan.elements)
        return plan if arranged else self.adopted(plan)

    def apply(self, plan: Plan, edit: edits.Edit) -> Plan:
        """Return the arranged plan after an edit, or raise a UsageError that says why not."""
        plan = self.checked(plan)
        if beneath := self.note.annotates:
            raise UsageError(f"This page annotates {beneath}, so it stays as it is.")
        named = [getattr(edit, name, None) or 0 for name in ("element", "after")]
        if max(*named, *getattr(edit, "elements", ())) >= len(plan.elements):
            raise UsageError("The note has no such element. Choose one again.")
        self._read()
        edited = self._edited(plan, edit)
        return edited if isinstance(edit, edits.SetText | edits.SetStep) else self._arranged(edited)

    def anticipate(self, plan: Plan) -> bool:
        """Do, while the user looks at `plan`, some of what an edit would have to wait for.

        Return whether more is left. A call is short, since an edit may be waiting behind it.
        """
        self._read()
        if missing := [detail for detail in get_args(Detail) if detail not in self._automatic]:
            self._found(missing[0])
            return True
        _ = self.holdings(plan).lines
        sequence.completed(self.note, plan, self.options)
        return False

    def mark_at(self, plan: Plan, point: Point) -> Shape | None:
        """Return the ink that `MoveMarks` would take at a point."""
        held = self.holdings(plan)
        moved = self._ink.touched(self._working([point]), held.labels, held.count)
        return shapes_of(self.note, self._ink.image(moved.astype(np.int32)), 1, only=[1])[0]

    def holdings(self, plan: Plan) -> Holdings:
        """Return who holds the ink. The answer for the latest plan is remembered."""
        if self._latest is None or self._latest[0] != _shapes(plan):
            self._latest = _shapes(plan), Holdings.of(self._ink, plan)
        return self._latest[1]

    @cached_property
    def _ink(self) -> InkPixels:
        return InkPixels.of(self.note)

    def _arranged(self, plan: Plan) -> Plan:
        plan = layout.on_one_page(plan)
        if isinstance(self.note, VectorNote):  # its objects have the last word on what goes where
            for _ in range(SETTLING_ROUNDS):
                plan = plan_for(self.note, self.options, plan)
            return tidy_note(self.note, self.options, {}, plan).plan
        return arrange(plan)  # edits leave no stray ink, so `tidy`'s search for it is spared

    def _read(self) -> None:
        self._found(self.options.detail)  # first, as it reads written numbers more closely
        self.note.read_everything()

    def _found(self, detail: Detail) -> Plan:
        if detail not in self._automatic:
            options = dataclasses.replace(self.options, detail=detail)
            plan = plan_for(self.note, options, None)
            self._automatic[detail] = replace(plan, meta=plan.meta | {"detail": detail})
        return self._automatic[detail]

    def _edited(self, plan: Plan, edit: edits.Edit) -> Plan:
        match edit:
            case edits.Remove(elements):
                return without(plan, elements)
            case edits.Regroup(detail):
                found = with_text(self.note, self._found(detail))
                return replace(found, arrangement=plan.arrangement)
            case edits.Place(element, after):
                moved = sequence.placed(plan, element, after)
                return sequence.completed(self.note, moved, self.options)
            case edits.Reorder():
                return sequence.completed(self.note, sequence.with_settled(plan, 0), self.options)
            case edits.SetRole(element, role):
                return sequence.with_role(plan, element, role)
            case edits.SetText(element, text):
                return _with_fields(plan, (element,), text=text)
            case edits.SetStep(elements, step):
                return _with_fields(plan, elements, step=step)
            case edits.Pin(element, box):
                return layout.pinned(plan, element, box)
            case edits.Resize(element, factor):
                return layout.resized(plan, element, factor)
            case edits.Arrange():
                return layout.with_arrangement(plan, edit)
            case _:
                held = self.holdings(plan)
                plan, held = handed_over(plan, held, *self._moved(held, edit))
                self._latest = _shapes(plan), held
                return plan

    def _moved(self, held: Holdings, edit: edits.Reshaping) -> tuple[Mask, int | Mark | None]:
        """Return the ink that an edit moves, and who gets it."""
        if isinstance(edit, edits.Merge):
            return np.isin(held.labels - 1, edit.elements), edit.elements[0]
        points = self._working(edit.points)
        if isinstance(edit, edits.Lasso):
            return self._ink.looped(points, held.labels), None
        if isinstance(edit, edits.Cut):
            return self._ink.cut_off(points, held.labels, held.count), None
        touched = self._ink.touched(points, held.labels, held.count)
        return touched, _LEFT_OUT if edit.element is None else edit.element

    def _working(self, points: object) -> Floats:
        size = np.array(self.note.working_wh)
        return np.asarray((np.array(points) * self.note.to_working).clip(-size, 2 * size))


def _shapes(plan: Plan) -> object:
    return [[(shape.box, shape.outline) for shape in kind] for kind in (plan.elements, plan.marks)]


def _with_fields(plan: Plan, indices: tuple[int, ...], **fields: object) -> Plan:
    elements = tuple(
        replace(element, **fields) if index in indices else element
        for index, element in enumerate(plan.elements)
    )
    return replace(plan, elements=elements)
