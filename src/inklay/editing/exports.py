"""Everything that corrected pages can be saved as, each as one file."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from inklay.core.archives import encode_zip
from inklay.core.errors import BlankPageError
from inklay.core.files import numbered
from inklay.core.options import Motion, ShowOptions
from inklay.core.page import blank_note
from inklay.core.plan import Plan
from inklay.editing.workbench import Workbench
from inklay.export.sheets import Sheet, encode_sheets
from inklay.formats.output import check_suffix, split_name
from inklay.formats.plan_file import encode_plan
from inklay.pipeline import tidy_note
from inklay.presenting.markdown import outline_of
from inklay.presenting.shows import deck_of, encode_show
from inklay.results import Reading


class Export(Struct, frozen=True):
    """The tidied `page`, a `show`, or `words`: the outline as .md and the plan as .json."""

    kind: Literal["page", "show", "words"]
    suffix: str
    motion: Motion | None = None
    tidied: bool = False


def exported(
    name: str, benches: Iterable[Workbench], plans: Mapping[int, Plan], export: Export
) -> tuple[str, bytes]:
    """Return a file's name and content; several files are zipped.

    `benches` holds every page of the note `name`. A page without a plan gets the automatic one.
    """
    stem, suffix = split_name(Path(name))[0], export.suffix
    sheets = _sheets(benches, plans, printed=export.kind == "page" and suffix == ".pdf")
    if export.kind == "page":
        files = _numbered(f"{stem}.tidy{suffix}", encode_sheets(sheets, suffix))
    elif export.kind == "show":
        file, options = f"{stem}.steps{suffix}", ShowOptions(export.motion, export.tidied)
        files = {file: encode_show(_readings(name, sheets), stem, Path(file), options)}
    elif suffix == ".json":
        saved = [encode_plan(plan or Plan(*note.size_wh, ())) for note, plan in sheets]
        files = _numbered(f"{stem}.json", saved)
    else:
        check_suffix(Path(f"{stem}{suffix}"), (".md", ".json"))
        decks = (deck_of(reading, stem) for reading in _readings(name, sheets))
        outline = outline_of(decks, f"{stem}-pictures")
        files = {f"{stem}.md": outline.text.encode(), **outline.pictures}
    if len(files) == 1:
        return files.popitem()
    return f"{stem}{suffix}.zip", encode_zip(files.items())


def _sheets(
    benches: Iterable[Workbench], plans: Mapping[int, Plan], *, printed: bool
) -> Iterator[Sheet]:
    """Arrange each page as `tidy --plan` does, so that both give the same file."""
    for index, bench in enumerate(benches):
        try:
            plan = plans.get(index) or bench.automatic()
        except BlankPageError:
            yield bench.note, None
            continue
        paged = printed and plan.arrangement is not None and plan.arrangement.size == "a4"
        yield bench.note, tidy_note(bench.note, bench.options, {"paged": paged}, plan).plan


def _readings(name: str, sheets: Iterable[Sheet]) -> Iterator[Reading]:
    inked = False
    for note, plan in sheets:
        if plan:
            inked = True
            yield Reading(note, plan)
    if not inked:
        raise blank_note(name)


def _numbered(name: str, contents: list[bytes]) -> dict[str, bytes]:
    count = len(contents)
    return {numbered(Path(name), index, count).name: data for index, data in enumerate(contents)}
