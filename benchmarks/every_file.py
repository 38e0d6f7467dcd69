"""Run every note in some folders through every command and size, and count what goes wrong.

Usage: python -m benchmarks.every_file OUT FOLDER [FOLDER ...]. OUT gets each note's pages side by
side, to look at. The notes take turns with the formats, or the run would last for hours.
"""

import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

import inklay
from benchmarks.drawing_files import faults as drawing_faults
from inklay.core.boxes import sizes
from inklay.core.errors import BlankPageError
from inklay.drawing.note import VectorNote
from inklay.editing import edits
from inklay.editing.workbench import Workbench
from inklay.formats.documents import decode_document, is_note, open_document
from inklay.ink.masks import strongest_channel
from inklay.ink.ownership import owned_ink
from inklay.ink.separate import distance_from
from inklay.metrics.pages import page_faults
from inklay.pipeline import note_of

SIZES = ("same", "phone", "slide", "a4", "square")
FORMATS = (".jpg", ".pdf", ".png", ".jpg", ".svg", ".jpg", ".pptx", ".webp", ".excalidraw")
SHOWS = (".html", ".pdf", ".pptx") * 5 + (".gif", ".webp", ".mp4")
LEAST_INK = 0.85  # photographed paper is whitened, which takes a little off each stroke's edge
PICTURE_HEIGHT = 700


def ink_kept(tidied: inklay.Tidied) -> float:
    """Return the ink that the page shows, at its old scale, over that in the note's elements."""
    note, plan = tidied.note, tidied.plan
    owners = owned_ink(note, plan.elements + plan.marks)
    held = note.ink.strength[(owners > 0) & (owners <= len(plan.elements))].sum(dtype=float)
    shown = strongest_channel(distance_from(note.ink.paper.colour, np.asarray(tidied.picture)))
    scales = sizes(plan.targets)[:, 0] / sizes(plan.boxes)[:, 0] / note.to_working[0]
    windows = plan.targets.round().astype(int).clip(min=0)
    amounts = [shown[top:bottom, left:right].sum() for left, top, right, bottom in windows]
    return float((amounts / scales**2).sum() / held)


def faults_of(tidied: inklay.Tidied, suffix: str) -> Iterator[str]:
    yield from page_faults(tidied.plan)
    note = tidied.note
    if isinstance(note, VectorNote):
        written = decode_document(tidied.encoded(tidied.suffixes[0]), "tidied").drawing_file
        yield from drawing_faults(note.drawing, written.pages[note.page.index], tidied.plan)
    elif (kept := ink_kept(tidied)) < LEAST_INK:
        yield f"lost ink ({kept:.0%} kept)"
    tidied.encoded(suffix)


def page_through_commands(reading: inklay.Reading, turn: int, picture: Path) -> Iterator[str]:
    note, pictures = reading.note, [reading.show()]
    for place, size in enumerate(SIZES):
        tidied = inklay.tidy(note, plan=reading.plan, size=size)
        suffix = FORMATS[(turn + place) % len(FORMATS)]
        yield from (f"{fault} at {size}" for fault in faults_of(tidied, suffix))
        pictures.append(tidied.picture)
    side_by_side(pictures).save(picture)
    if len(reading.plan.elements) > 1 and not note.annotates:  # the editor refuses such a page
        bench = Workbench(note)
        plan = bench.apply(bench.adopted(reading.plan), edits.Merge((0, 1)))
        yield from (f"{fault} after an edit" for fault in page_faults(plan))
    with tempfile.TemporaryDirectory() as folder:
        inklay.present(reading, Path(folder, f"show{SHOWS[turn % len(SHOWS)]}"))
    inklay.outline(reading)


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    fitted = [ImageOps.contain(picture, (1000, PICTURE_HEIGHT)) for picture in pictures]
    edges = np.cumsum([0, *(picture.width + 8 for picture in fitted)]).tolist()
    row = Image.new("RGB", (edges[-1], PICTURE_HEIGHT), "grey")
    for picture, left in zip(fitted, edges, strict=False):
        row.paste(picture, (left, 0))
    return row


def check(out: Path, source: Path, turn: int) -> tuple[int, list[str]]:
    """Return how many pages have ink, and their faults."""
    cv2.setNumThreads(1)
    inked, found = 0, []
    try:
        for index, page in enumerate(open_document(source)):
            try:
                reading = inklay.read(note_of(page))
            except BlankPageError:
                continue
            inked += 1
            picture = out / f"{source.name}-{index + 1}.jpg"
            found += page_through_commands(reading, turn + index, picture)
    except Exception:
        found.append(f"crash ({traceback.format_exc()})")
    return inked, found


def main() -> None:
    out, *folders = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    files = (file for folder in folders for file in sorted(folder.rglob("*")))
    sources = [file for file in files if file.is_file() and is_note(file)]
    tally = Counter(files=len(sources))
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(check, out), sources, count())
        for source, (pages, found) in zip(sources, results, strict=True):
            print(source.name, *found, sep=": ", file=sys.stderr)
            tally.update({"pages": pages, "faults": len(found)})
    print(", ".join(f"{number} {name}" for name, number in tally.items()))


if __name__ == "__main__":
    main()
