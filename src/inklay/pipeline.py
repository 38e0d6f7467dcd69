"""The library's front door: `read` and `tidy`, for one note at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace
from PIL import Image, ImageOps

from inklay.arrange.page import arrange
from inklay.compose.explain import before_and_after, show_plan
from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath
from inklay.core.options import Arrangement, Detail, Guides, Method, ReadOptions, Segmenter
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.drawing.elements import whole_page, with_all_objects, with_whole_objects
from inklay.drawing.note import VectorNote
from inklay.export.sheets import encode_sheets, pages_of, suffixes_for
from inklay.formats.documents import Source, open_document
from inklay.formats.drawings.page import DrawnPage
from inklay.formats.output import check_suffix, split_name, write_files
from inklay.formats.plan_file import load_plan, save_plan
from inklay.formats.raster import encode_picture
from inklay.ink.note import Note
from inklay.ink.words import with_text
from inklay.order.reading import order_elements
from inklay.segment.elements import find_elements, with_page_facts
from inklay.segment.strays import settle_strays

NOTEBOOK_SIZE = (1100, 3000)


@dataclass(frozen=True)
class Reading:
    """A note and its plan: the elements, in order."""

    note: Note
    plan: Plan

    def show(self) -> Image.Image:
        """Return the note with its numbered elements and their path."""
        return show_plan(self.note, self.plan)

    def save_plan(self, path: StrPath) -> None:
        save_plan(self.plan, path)

    def _repr_png_(self) -> bytes:
        return encode_picture(ImageOps.contain(self.show(), NOTEBOOK_SIZE), ".png")


@dataclass(frozen=True)
class Tidied(Reading):
    """A note and its arranged plan."""

    @cached_property
    def pages(self) -> list[Page]:
        """The tidied pages: one, unless the arrangement is `paged`."""
        return pages_of(self.note, self.plan)

    @property
    def pictures(self) -> list[Image.Image]:
        return [page.picture for page in self.pages]

    @property
    def picture(self) -> Image.Image:
        return self.pictures[0]

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The formats that it can be written in; for a drawing file, its own comes first."""
        return suffixes_for(self.note.page.file if isinstance(self.note, VectorNote) else None)

    @property
    def summary(self) -> str:
        """One line on what was done, and on what was left out."""
        plan = self.plan
        if beneath := _annotated(self.note):
            return f"annotates {beneath}, so it is left as it is"
        path = plan.meta.get("path")
        way = {"own": "the note's own layout", "rows": "rows", "columns": "columns"}
        said = f"{len(plan.elements)} elements in {way.get(str(path), f'a {path} path')}"
        if len(plan.elements) == 1:
            said = "the note cannot be divided, so it comes out whole"
        kinds = [mark.kind for mark in plan.marks]
        redrawn = sum(guide.kind == "connector" for guide in plan.guides)
        if isinstance(self.note, VectorNote):  # nothing is left out of a drawing
            redrawn, kinds = kinds.count("arrow"), []
        counts = {kind: kinds.count(kind) for kind in ("divider", "border")}
        counts["arrow"] = max(kinds.count("arrow") - redrawn, 0)
        if left_out := [_counted(count, kind) for kind, count in counts.items() if count]:
            said += f"; left out {', '.join(left_out)}"
        return f"{said}; redrew {_counted(redrawn, 'arrow')}" if redrawn else said

    def comparison(self) -> Image.Image:
        """Return the note and the tidied page side by side."""
        return before_and_after(self.note.page.picture, self.picture)

    def encoded(self, suffix: str) -> bytes:
        """Return the file in one of the `suffixes`."""
        data, *more = encode_sheets([(self.note, self.plan)], suffix)
        if more:
            raise UsageError(f"{self.note.page.name}: {suffix} holds only one page; use .pdf")
        return data

    def save(self, path: StrPath) -> None:
        """Write the tidied page in the format that the suffix names."""
        check_suffix(file := Path(path), self.suffixes)
        write_files(encode_sheets([(self.note, self.plan)], split_name(file)[1]), file)

    def _repr_png_(self) -> bytes:
        return encode_picture(ImageOps.contain(self.picture, NOTEBOOK_SIZE), ".png")


def read(
    source: Source | Note,
    *,
    page: int | None = None,
    elements: Plan | StrPath | None = None,
    segment: Segmenter = "best",
    detail: Detail = "normal",
    method: Method = "best",
    model: StrPath | None = None,
) -> Reading:
    """Find a note's elements, their words and their order.

    `source` is a path, a Pillow image or an array; `page` counts from 0. With `elements`, a plan,
    its elements are ordered and their boxes stay as they are.
    """
    options = ReadOptions(segment, detail, method, Path(model) if model else None)
    return read_note(open_note(source, page), options, _plan_from(elements))


def tidy(
    source: Source | Note,
    *,
    page: int | None = None,
    size: str | None = None,
    path: str | None = None,
    guides: Guides | None = None,
    seed: int | None = None,
    paged: bool | None = None,
    plan: Plan | StrPath | None = None,
    keep_marks: bool = False,
    segment: Segmenter = "best",
    detail: Detail = "normal",
    method: Method = "best",
    model: StrPath | None = None,
) -> Tidied:
    """Lay a note's ink out along a clear path. The options are those of `inklay tidy`.

    A `plan` gives the elements and their order, and the defaults for the arrangement.
    """
    options = ReadOptions(segment, detail, method, Path(model) if model else None)
    wishes = {"size": size, "path": path, "guides": guides, "seed": seed, "paged": paged}
    note = open_note(source, page)
    return tidy_note(note, options, wishes, _plan_from(plan), keep_marks=keep_marks)


def open_note(source: Source | Note, page: int | None = None) -> Note:
    if isinstance(source, Note):
        return source
    document = open_document(source)
    if (page is None and document.page_count > 1) or not 0 <= (page or 0) < document.page_count:
        raise UsageError(
            f"{document.name}: has {_counted(document.page_count, 'page')}; choose one with "
            "`page=`, counting from 0, or use `inklay.tidy_file` for them all"
        )
    return note_of(document.load(page or 0))


def note_of(page: Page) -> Note:
    return VectorNote(page) if isinstance(page, DrawnPage) else Note(page)


def read_note(note: Note, options: ReadOptions, elements: Plan | None = None) -> Reading:
    if elements is None:
        plan = _found(note, options)
    else:
        elements.check_fits(note.page.name, note.size_wh)
        plan = elements.unarranged()
    return Reading(note, with_text(note, order_elements(note, plan, options)))


def plan_for(
    note: Note, options: ReadOptions, given: Plan | None, keep_marks: bool = False
) -> Plan:
    """Return an ordered plan that accounts for all the ink: the `given` one, or a new one."""
    if isinstance(note, VectorNote) and note.drawing.annotates:
        return whole_page(note)
    if given is None:
        return order_elements(note, _found(note, options, keep_marks), options)
    given.check_fits(note.page.name, note.size_wh)
    boxes = given.boxes
    if not len(boxes) or (boxes[:, :2] >= note.size_wh).any() or (boxes[:, 2:] <= 0).any():
        raise InputError(
            f"{note.page.name}: the plan has no elements, or one outside the picture; "
            "correct it or make one with `inklay read`"
        )
    if isinstance(note, VectorNote):
        return with_all_objects(note, with_page_facts(note, given))
    return settle_strays(note, given, options, keep_marks=keep_marks)


def tidy_note(
    note: Note,
    options: ReadOptions,
    wishes: Mapping[str, object],
    given: Plan | None = None,
    *,
    keep_marks: bool = False,
) -> Tidied:
    """`wishes` are fields of an `Arrangement`; None keeps the plan's value or the default."""
    stored = (given.arrangement if given else None) or Arrangement()
    arrangement = replace(stored, **{k: v for k, v in wishes.items() if v is not None})
    if isinstance(note, VectorNote) and arrangement.guides == "auto":
        arrangement = replace(arrangement, guides="none")  # a drawing gains no objects unasked
    plan = plan_for(note, options, given, keep_marks)
    return Tidied(note, plan if _annotated(note) else arrange(plan, arrangement))


def _found(note: Note, options: ReadOptions, keep_marks: bool = False) -> Plan:
    if not isinstance(note, VectorNote):
        return find_elements(note, options, keep_marks=keep_marks)
    found = find_elements(note, options, keep_marks=True)
    return with_whole_objects(note, found, split_diagrams=options.detail == "fine")


def _annotated(note: Note) -> str | None:
    return note.drawing.annotates if isinstance(note, VectorNote) else None


def _plan_from(plan: Plan | StrPath | None) -> Plan | None:
    return plan if plan is None or isinstance(plan, Plan) else load_plan(plan)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
