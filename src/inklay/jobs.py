"""`read` and `tidy` from file to file, over every page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from inklay.core.errors import BlankPageError, UsageError
from inklay.core.files import StrPath, numbered, read_bytes, write_atomically
from inklay.core.options import ReadOptions
from inklay.core.page import Document, Page, blank_note
from inklay.core.plan import Plan
from inklay.export.sheets import Sheet, encode_sheets, suffixes_for
from inklay.formats.documents import open_document
from inklay.formats.output import (
    PICTURE_SUFFIXES,
    check_suffix,
    file_count,
    split_name,
    write_files,
    write_pages,
)
from inklay.formats.plan_file import load_plan, save_plan
from inklay.ink.words import with_text
from inklay.models.preload import load_detector_ahead
from inklay.pipeline import note_of, read_note, tidy, tidy_note

DEMO_NOTE = Path(__file__).parent / "demo-note.jpg"


@dataclass(frozen=True)
class Job:
    """One note's files. With `in_folders`, the optional ones name folders that hold `NAME.EXT`."""

    source: Path
    output: Path | None = None
    plan: Path | None = None  # to start from
    side_output: Path | None = None  # `tidy`'s saved plan, or `read`'s picture
    in_folders: bool = False
    # Called with each file before it is written; it raises if the file must not be.
    claim: Callable[[Path], None] = lambda _: None

    def file(self, given: Path | None, suffix: str, stem: str | None = None) -> Path | None:
        if given is not None and (self.in_folders or given.is_dir()):
            return given / f"{stem or self.source.stem}{suffix}"
        return given

    def writable(self, path: Path | None, count: int) -> None:
        if path is None:
            return
        for index in range(count := file_count(path, count)):
            file = numbered(path, index, count)
            if file.exists() and file.samefile(self.source):
                raise UsageError(f"{file}: that is the note itself; choose another name")
            self.claim(file)

    def given_plan(self, index: int, count: int) -> Plan | None:
        path = self.file(self.plan, ".json")
        if path is None:
            return None
        plan = load_plan(numbered(path, index, count))
        if not plan.elements and count > 1:
            return None  # a blank page's
        return plan


@dataclass(frozen=True)
class Outcome:
    """What a job made: the main file if any, and a plan and a line for each page."""

    output: Path | None
    plans: list[Plan] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @property
    def written(self) -> str:
        """The main file's name, or the range of names where each page has its own."""
        assert self.output
        count = file_count(self.output, len(self.plans))
        names = dict.fromkeys(str(numbered(self.output, i, count)) for i in (0, count - 1))
        return " to ".join(names)

    @property
    def report(self) -> list[str]:
        """The lines, with one for each run of pages that all get the same."""
        report = []
        for said, run in groupby(self.lines, lambda line: line.rpartition(": ")[2]):
            first, *_, last = [line.rpartition(": ")[0] for line in run] * 2
            report.append(f"{first}{f' to {last.split()[-1]}' * (last != first)}: {said}")
        return report

    def add(self, page: Page, plan: Plan | None, said: str = "blank, left as it is") -> None:
        self.plans.append(plan or Plan(*page.size_wh, ()))
        self.lines.append(f"{page.name}: {said}")

    def check_inked(self, document: Document) -> None:
        if not any(plan.elements for plan in self.plans):
            raise blank_note(document.name)

    def save_plans(self, path: Path | None) -> None:
        for index, plan in enumerate(self.plans if path else ()):
            save_plan(plan, numbered(Path(str(path)), index, len(self.plans)))


def tidy_file(
    source: StrPath,
    output: StrPath | None = None,
    *,
    options: ReadOptions | None = None,
    keep_marks: bool = False,
    **wishes: Any,
) -> Outcome:
    """Tidy every page of a file, as `inklay tidy` does; `wishes` are size, path and so on."""
    job = Job(Path(source), Path(output) if output else None)
    return run_tidy(job, options or ReadOptions(), wishes, keep_marks=keep_marks)


def run_tidy(
    job: Job, options: ReadOptions, wishes: dict[str, Any], *, keep_marks: bool
) -> Outcome:
    document = open_document(job.source)
    count, suffix = document.page_count, _usual_suffix(job.source, document)
    file = document.drawing_file
    stem = split_name(job.source)[0] if file else job.source.stem
    output = job.file(job.output, suffix, stem) or job.source.with_name(f"{stem}.tidy{suffix}")
    plan_path = job.file(job.side_output, ".json")
    check_suffix(output, suffixes_for(file))
    job.writable(output, count)
    job.writable(plan_path, count)
    if not job.plan:
        load_detector_ahead()
    outcome = Outcome(output)

    def sheets() -> Iterator[Sheet]:
        for index, page in enumerate(document):
            given = job.given_plan(index, count)
            size = wishes.get("size") or (given and given.arrangement and given.arrangement.size)
            paged = {"paged": size == "a4" and output.suffix.lower() == ".pdf"}
            note = note_of(page)
            try:
                tidied = tidy_note(note, options, wishes | paged, given, keep_marks=keep_marks)
            except BlankPageError:
                outcome.add(page, None)
                yield note, None
                continue
            outcome.add(
                page, with_text(note, tidied.plan) if plan_path else tidied.plan, tidied.summary
            )
            yield note, tidied.plan
        outcome.check_inked(document)

    write_files(encode_sheets(sheets(), split_name(output)[1]), output)
    if file and output.suffix.lower() in file.suffixes:
        _copy_attachments(job, file.attachments, output)
    outcome.save_plans(plan_path)
    return outcome


def run_read(job: Job, options: ReadOptions) -> Outcome:
    document = open_document(job.source)
    count = document.page_count
    output, shown = job.file(job.output, ".json"), job.file(job.side_output, ".png")
    if shown:
        check_suffix(shown)
    job.writable(output, count)
    job.writable(shown, count)
    load_detector_ahead()
    outcome = Outcome(output)

    def pages() -> Iterator[Page]:
        for index, page in enumerate(document):
            try:
                reading = read_note(note_of(page), options, job.given_plan(index, count))
            except BlankPageError:
                outcome.add(page, None, "blank")
                yield page
                continue
            outcome.add(page, reading.plan, f"{len(reading.plan.elements)} elements")
            yield Page(page.name, reading.show()) if shown else page
        outcome.check_inked(document)

    if shown:
        write_pages(pages(), shown)
    else:
        for _ in pages():
            pass
    outcome.save_plans(output)
    return outcome


def run_demo(output: Path) -> str:
    """Write the bundled note before and after, and return the summary."""
    tidied = tidy(DEMO_NOTE)
    write_pages([Page("the demo", tidied.comparison())], output)
    return tidied.summary


def _copy_attachments(job: Job, endings: list[str], output: Path) -> None:
    """Xournal++ looks for an attached background beside the notebook, under the notebook's name."""
    for ending in endings:
        if (attached := Path(f"{job.source}{ending}")).is_file() and not attached.is_symlink():
            write_atomically(f"{output}{ending}", read_bytes(attached))


def _usual_suffix(source: Path, document: Document) -> str:
    if file := document.drawing_file:
        own, suffix = file.suffixes[0], split_name(source)[1]
        return suffix if suffix.lower() in (own, f".{own.rpartition('.')[2]}") else own
    suffix = source.suffix
    if document.page_count > 1 and suffix.lower() != ".pdf":
        return ".pdf"
    if suffix.lower() in PICTURE_SUFFIXES:
        return suffix
    return ".jpg" if suffix.lower() in (".heic", ".heif", ".avif") else ".png"
