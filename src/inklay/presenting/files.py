"""`present` and `outline`: from a note, with all its pages, to a file."""

import os
from collections.abc import Iterator
from pathlib import Path

from inklay.core.errors import BlankPageError, UsageError
from inklay.core.files import StrPath, write_atomically
from inklay.core.options import Motion, ReadOptions, ShowOptions
from inklay.core.page import blank_note
from inklay.core.plan import Plan
from inklay.formats.documents import Source, open_document
from inklay.formats.output import check_suffix
from inklay.jobs import Job
from inklay.pipeline import note_of, plan_for
from inklay.presenting.markdown import outline_of
from inklay.presenting.shows import check_show, deck_of, encode_show
from inklay.results import Reading


def present(
    source: Source | Reading,
    output: StrPath,
    *,
    plan: Plan | StrPath | None = None,
    motion: Motion | None = None,
    tidied: bool = False,
    options: ReadOptions | None = None,
) -> None:
    """Write a presentation as .html, .pptx, .pdf, .gif, .webp or .mp4.

    `source` is a note, or what `read` or `tidy` returned. With `tidied`, the elements stand as
    on the tidied page, and not where they were drawn.
    """
    file, show = Path(output), ShowOptions(motion, tidied)
    check_show(file, show)
    _check_spares(source, file)
    write_atomically(file, encode_show(_readings(source, plan, options), _name(source), file, show))


def outline(
    source: Source | Reading,
    output: StrPath | None = None,
    *,
    plan: Plan | StrPath | None = None,
    options: ReadOptions | None = None,
) -> str:
    """Return a note's words in order, as Markdown.

    With an `output`, NAME.md, the outline is written there, and shows the elements' pictures
    from the folder NAME-pictures beside it.
    """
    decks = (deck_of(reading, _name(source)) for reading in _readings(source, plan, options))
    if output is None:
        return outline_of(decks, None).text
    file = Path(output)
    check_suffix(file, (".md", ".markdown", ".txt"))
    made = outline_of(decks, f"{file.stem}-pictures")
    files = {file.parent / path: data for path, data in made.pictures.items()}
    files[file] = made.text.encode(errors="replace")
    for path in files:
        _check_spares(source, path)
    for path, data in files.items():
        write_atomically(path, data)
    return made.text


def _readings(
    source: Source | Reading, plan: Plan | StrPath | None, options: ReadOptions | None
) -> Iterator[Reading]:
    """Yield each page that has ink, in order."""
    options = options or ReadOptions()
    file = None if plan is None or isinstance(plan, Plan) else Path(plan)
    job = Job(Path(_name(source, stem=False)), plan=file)
    given = plan if isinstance(plan, Plan) else None
    if isinstance(source, Reading):
        given = given or job.given_plan(0, 1) or source.plan
        yield Reading(source.note, plan_for(source.note, options, given))
        return
    document, inked = open_document(source), False
    if given and document.page_count > 1:
        raise UsageError(f"{document.name}: has several pages; give the path of their plans")
    for index, page in enumerate(document):
        note = note_of(page)
        try:
            ordered = plan_for(note, options, given or job.given_plan(index, document.page_count))
        except BlankPageError:
            continue
        inked = True
        yield Reading(note, ordered)
    if not inked:
        raise blank_note(document.name)


def _name(source: Source | Reading, *, stem: bool = True) -> str:
    path = source.note.page.name if isinstance(source, Reading) else source
    if not isinstance(path, str | os.PathLike):
        return "Note"
    return (Path(path).stem if stem else Path(path).name).encode(errors="replace").decode()


def _check_spares(source: Source | Reading, file: Path) -> None:
    if isinstance(source, str | os.PathLike) and Path(source).exists():
        Job(Path(source)).writable(file, 1)
