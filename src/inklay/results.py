"""What `read` and `tidy` return."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import Image, ImageOps

from inklay.compose.explain import before_and_after, show_plan
from inklay.core.errors import UsageError
from inklay.core.files import StrPath
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.core.text import counted
from inklay.drawing.note import VectorNote
from inklay.export.sheets import encode_sheets, pages_of, suffixes_for
from inklay.formats.output import check_suffix, split_name, write_files
from inklay.formats.plan_file import save_plan
from inklay.formats.raster import encode_picture
from inklay.ink.note import Note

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
        if beneath := self.note.annotates:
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
        if left_out := [counted(count, kind) for kind, count in counts.items() if count]:
            said += f"; left out {', '.join(left_out)}"
        return f"{said}; redrew {counted(redrawn, 'arrow')}" if redrawn else said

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
