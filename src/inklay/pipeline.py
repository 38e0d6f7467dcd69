"""The library's front door: `read` and `tidy`, for one note at a time."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from inklay.arrange.page import arrange
from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath
from inklay.core.options import Arrangement, Detail, Guides, Method, ReadOptions, Segmenter
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.core.text import counted
from inklay.drawing.elements import whole_page, with_all_objects, with_whole_objects
from inklay.drawing.note import VectorNote
from inklay.formats.documents import Source, open_document
from inklay.formats.drawings.page import DrawnPage
from inklay.formats.plan_file import load_plan
from inklay.ink.note import Note
from inklay.ink.words import with_text
from inklay.models.preload import load_rest_ahead
from inklay.order.reading import order_elements
from inklay.results import Reading, Tidied
from inklay.segment.elements import find_elements, with_page_facts
from inklay.segment.strays import settle_strays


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
            f"{document.name}: has {counted(document.page_count, 'page')}; choose one with "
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
    if isinstance(note, VectorNote) and note.annotates:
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
    return Tidied(note, plan if note.annotates else arrange(plan, arrangement))


def _found(note: Note, options: ReadOptions, keep_marks: bool = False) -> Plan:
    load_rest_ahead(options, reader=len(note.lines) > len(note.typed))
    if not isinstance(note, VectorNote):
        return find_elements(note, options, keep_marks=keep_marks)
    found = find_elements(note, options, keep_marks=True)
    return with_whole_objects(note, found, split_diagrams=options.detail == "fine")


def _plan_from(plan: Plan | StrPath | None) -> Plan | None:
    return plan if plan is None or isinstance(plan, Plan) else load_plan(plan)
