"""Tidy every drawing in a folder at `same` and `phone`, and check the files that come out.

Usage: python benchmarks/drawing_files.py FOLDER OUT
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inklay.core.boxes import any_overlap, bounds, centres, distances, gaps, sizes
from inklay.core.drawing import Content, Drawing
from inklay.core.errors import BlankPageError
from inklay.core.options import ReadOptions
from inklay.core.plan import Plan
from inklay.export.sheets import encode_sheets
from inklay.formats.documents import decode_document, is_note, open_document
from inklay.formats.output import split_name
from inklay.pipeline import note_of, plan_for, tidy_note

SIZES = ("same", "phone")
# A page is re-arranged if, with the best common shift and scale taken out, an element is still
# this share of the ink's diagonal from its old place.
REARRANGED = 0.1
MOVED = 0.01


def faults(old: Drawing, new: Drawing, plan: Plan) -> Iterator[str]:
    """Compare a page with what was read back from the tidied file."""
    before, after = old.content, new.content
    said = [
        [(i.id, i.kind, [line.text for line in i.lines]) for i in c.items] for c in (before, after)
    ]
    if [entry[::2] for entry in said[0]] != [entry[::2] for entry in said[1]]:
        yield "object lost"
        return
    if (before.ties, before.links) != (after.ties, after.links):
        yield "binding broken"
    # Excalidraw's arrowheads keep their size whatever the arrow's.
    without_heads = [
        Content([item._replace(paths=item.paths[:1]) for item in c.items]).boxes
        for c in (before, after)
    ]
    for first, second in (
        *before.ties,
        *(pair for a, *ends in before.links for pair in zip((a, a), ends, strict=True)),
    ):
        pairs = [shafts[[first, second]] for shafts in without_heads]
        spans = [sizes(bounds(pair)).max() for pair in pairs]
        apart = [distances(*pair) for pair in pairs]
        if abs(apart[0] / spans[0] - apart[1] / spans[1]) > 0.01:
            yield "binding stretched"
    index = {item.id: at for at, item in enumerate(after.items)}
    boxes = np.array(
        [bounds(after.boxes[[index[n] for n in e.objects]]) for e in plan.elements if e.objects]
    )
    if len(boxes) and any_overlap(boxes):
        yield "overlap"
    shown = [(gaps(c.boxes, d.area) <= 0).all(axis=1) for c, d in ((before, old), (after, new))]
    if (shown[0] & ~shown[1]).any():
        yield "off the page"


def largest_move(plan: Plan) -> float:
    old, new = (centres(b) - centres(b).mean(axis=0) for b in (plan.boxes, plan.targets))
    scale = np.median(sizes(plan.targets)[:, 0] / sizes(plan.boxes)[:, 0])
    diagonal = np.linalg.norm(sizes(bounds(plan.boxes)))
    return float(np.linalg.norm(new / scale - old, axis=1).max() / diagonal)


def check(source: Path, out: Path, tally: Counter[str]) -> None:
    document, options = open_document(source), ReadOptions()
    assert document.drawing_file
    read = []
    for page in document:
        note = note_of(page)
        try:
            read.append((note, plan_for(note, options, None)))
        except BlankPageError:
            tally["blank pages"] += 1
    for size in SIZES:
        sheets = [
            (note, tidy_note(note, options, {"size": size}, plan).plan) for note, plan in read
        ]
        suffix = document.drawing_file.suffixes[0]
        (data,) = encode_sheets(sheets, suffix)
        (out / size).mkdir(parents=True, exist_ok=True)
        (out / size / f"{split_name(source)[0]}{suffix}").write_bytes(data)
        written = decode_document(data, source.name).drawing_file
        found = {
            fault
            for note, plan in sheets
            for fault in faults(note.drawing, written.pages[note.page.index], plan)
        }
        move = max(largest_move(plan) for _, plan in sheets)
        tally.update([f"{size}: files", *(f"{size}: {fault}" for fault in found)])
        tally[f"{size}: re-arranged"] += move > REARRANGED
        tally[f"{size}: elements moved against each other"] += move > MOVED
        counts = [len(plan.elements) for _, plan in sheets[:9]]
        print(source.name, size, counts, f"{move:.1%}", *found, file=sys.stderr)


def main() -> None:
    folder, out = map(Path, sys.argv[1:])
    tally: Counter[str] = Counter()
    for source in sorted(folder.rglob("*")):
        if source.is_file() and is_note(source):
            check(source, out, tally)
    for name, count in sorted(tally.items()):
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
