"""A folder of labelled notes: pictures, a plan for each, and optionally `sources.json`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import msgspec

from inklay.core.errors import InputError
from inklay.core.files import StrPath, read_bytes
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.formats.documents import NOTE_SUFFIXES, open_document
from inklay.formats.plan_file import load_plan


class _Source(msgspec.Struct):
    name: str
    artist: str = ""
    split: str = "train"


@dataclass(frozen=True)
class LabelledNote:
    name: str
    file: Path
    page_index: int
    plan: Plan
    artist: str
    split: str

    def load(self) -> Page:
        page = open_document(self.file).load(self.page_index)
        self.plan.check_fits(page.name, page.picture.size)
        return page


def load_labelled(
    folder: StrPath, split: str = "all", skipped: Collection[str] = ()
) -> list[LabelledNote]:
    """Return the notes of a split. Without `sources.json`, every note is in every split.

    Pictures and plans lie in `images/` and `labels/`, or side by side. `NAME.json` goes with
    `NAME.EXT`, and `NAME-2.json` with its second page. The artists in `skipped` are left out.
    """
    root = Path(folder)
    images, labels = (root / n if (root / n).is_dir() else root for n in ("images", "labels"))
    files = {f.stem: f for f in sorted(images.glob("*")) if f.suffix.lower() in NOTE_SUFFIXES}
    sources = _sources(root / "sources.json")
    if unknown := set(skipped) - {source.artist for source in sources.values()}:
        raise InputError(f"{root}: sources.json has no artist {min(unknown)!r}; check the name")
    notes = []
    for label in sorted(labels.glob("*.json")):
        stem, _, number = label.stem.rpartition("-")
        if label.stem in files:
            stem, number = label.stem, "1"
        if stem not in files or not number.isdecimal():
            continue
        source = sources.get(stem, _Source(stem, split="train" if sources else split))
        if split not in ("all", source.split) or source.artist in skipped:
            continue
        if (plan := load_plan(label)).elements or "cells" in plan.meta:
            page = int(number) - 1
            notes.append(
                LabelledNote(label.stem, files[stem], page, plan, source.artist, source.split)
            )
    if not notes:
        raise InputError(
            f"{root}: no labelled notes in the split {split!r}; put NAME.json beside each picture"
        )
    return notes


def _sources(path: Path) -> dict[str, _Source]:
    if not path.is_file():
        return {}
    try:
        return {s.name: s for s in msgspec.json.decode(read_bytes(path), type=list[_Source])}
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not a list of sources ({error}); correct it") from error
