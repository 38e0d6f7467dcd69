"""Writing tidied pages in the format that a suffix names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from PIL import Image

from inklay.compose.lines import text_lines
from inklay.compose.page import page_count, render
from inklay.core.boxes import placed_on, sizes
from inklay.core.drawing import Drawing, DrawingFile
from inklay.core.errors import UsageError
from inklay.core.options import A4_DPI
from inklay.core.page import Page
from inklay.core.plan import Box, Plan, as_box
from inklay.drawing.note import VectorNote
from inklay.export.collages import as_slide, as_svg, collages_of, encode_board
from inklay.export.edits import tidied_drawing
from inklay.formats.drawings import markup
from inklay.formats.drawings.excalidraw_files import SCENE_SUFFIXES
from inklay.formats.drawings.limits import reading
from inklay.formats.drawings.paint import paint
from inklay.formats.output import PICTURE_SUFFIXES, encode_pages
from inklay.formats.pdf import SearchablePage, encode_pdf
from inklay.formats.slides import encode_slides
from inklay.ink.note import Note
from inklay.ink.words import with_text

ANY_NOTE_SUFFIXES = (*PICTURE_SUFFIXES, ".svg", ".pptx", *SCENE_SUFFIXES)

# A note and its arranged plan, or None to leave the page as it is.
Sheet = tuple[Note, Plan | None]


def suffixes_for(file: DrawingFile | None) -> tuple[str, ...]:
    """Return the formats that a note can be written in, those of its drawing `file` first."""
    return tuple(dict.fromkeys((*(file.suffixes if file else ()), *ANY_NOTE_SUFFIXES)))


def encode_sheets(sheets: Iterable[Sheet], suffix: str) -> list[bytes]:
    """Return one file, or one for each page in a format that holds no more: pictures and SVG.

    A drawing file in its own format keeps the pages that are not among `sheets`.
    """
    first = next(sheets := iter(sheets))
    note, sheets, suffix = first[0], chain([first], sheets), suffix.lower()
    file = note.page.file if isinstance(note, VectorNote) else None
    if suffix not in (known := suffixes_for(file)):
        raise UsageError(f"{note.page.name}: cannot be written as {suffix}; use {', '.join(known)}")
    if file and suffix in file.suffixes:
        pages = list(file.pages)
        for note, plan in sheets:
            assert isinstance(note, VectorNote)
            pages[note.page.index] = _drawing(note, plan)
        with reading(note.page.name):
            return [file.encode(pages, suffix)]
    if suffix == ".pdf":
        return [encode_pdf(page for sheet in sheets for page in _searchable(*sheet))]
    if suffix in PICTURE_SUFFIXES:
        return encode_pages((page for sheet in sheets for page in pages_of(*sheet)), suffix)
    if suffix == ".svg":
        return [svg.encode() for sheet in sheets for svg in _svgs(*sheet)]
    collages = (collage for sheet in sheets for collage in collages_of(*sheet))
    return [
        encode_slides(map(as_slide, collages))
        if suffix == ".pptx"
        else encode_board(collages, suffix)
    ]


def pages_of(note: Note, plan: Plan | None) -> list[Page]:
    """Return the tidied pages as pictures."""
    page = note.page
    if plan is None:
        return [Page(page.name, page.picture, page.dpi)]
    dpi = A4_DPI if plan.arrangement and plan.arrangement.size == "a4" else page.dpi
    pictures = _painted(note, plan) if isinstance(note, VectorNote) else render(note, plan)
    return [Page(page.name, picture, dpi) for picture in pictures]


def _searchable(note: Note, plan: Plan | None) -> Iterator[SearchablePage]:
    """Add the words that the plan has. Only for an A4 handout are they read anew."""
    lines: dict[int, list[tuple[str, Box]]] = defaultdict(list)
    if plan and plan.arrangement and plan.arrangement.size == "a4":
        plan = with_text(note, plan)
    if plan and any(element.text for element in plan.elements):
        for element, target, own in zip(
            plan.elements, plan.targets, text_lines(note, plan), strict=True
        ):
            lines[element.page or 0] += [
                (text, as_box(placed_on(target, box))) for text, box in own
            ]
    for number, page in enumerate(pages_of(note, plan)):
        yield SearchablePage(page, lines[number], lines[number][0][0] if lines[number] else "")


def _drawing(note: VectorNote, plan: Plan | None) -> Drawing:
    return note.drawing if plan is None else tidied_drawing(note, plan)


def _painted(note: VectorNote, plan: Plan) -> list[Image.Image]:
    """Draw the tidied drawing itself, so that the picture shows what the file would."""
    assert plan.canvas
    drawing, count = tidied_drawing(note, plan), page_count(plan)
    with reading(note.page.name):
        svg, (left, top, right, bottom) = drawing.whole_markup(), drawing.area
        edges = np.linspace(top, bottom, count + 1)
        windows = np.column_stack([[left] * count, edges[:-1], [right] * count, edges[1:]])
        return [paint(svg, window, plan.canvas, drawing.paper) for window in windows]


def _svgs(note: Note, plan: Plan | None) -> Iterator[str]:
    if isinstance(note, VectorNote):
        drawing = _drawing(note, plan)
        size = sizes(drawing.area) * 96 / drawing.units_per_inch
        with reading(note.page.name):
            yield markup.document(drawing.whole_markup(), drawing.area, size, drawing.paper)
    else:
        yield from map(as_svg, collages_of(note, plan))
