"""How quick the editor is, and how many actions a note takes. See docs/editor.md.

python benchmarks/editor.py [speed] [FOLDER]
python benchmarks/editor.py actions [FOLDER] [--split val] [--notes 10] [--match 0.8]

FOLDER holds labelled notes, by default ../shared/notes. `speed` needs Playwright and Chromium.
"""

import argparse
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import msgspec
import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.boxes import centres
from inklay.core.errors import UsageError
from inklay.core.outlines import owner_map
from inklay.core.plan import Element, Plan, Point, as_points
from inklay.editing import edits
from inklay.editing.workbench import Workbench
from inklay.editor.server import Editor
from inklay.formats.labelled import LabelledNote, load_labelled
from inklay.formats.plan_file import save_plan
from inklay.metrics.elements import scored_ink, shared_ink
from inklay.pipeline import note_of

NOTES = Path(__file__).resolve().parents[2] / "shared" / "notes"
ELEMENTS = 30
REPEATS = 5
WOBBLE = 0.003  # of the page's longer side: how far a hand strays from the loop that it means
MOST_ACTIONS = 60

# From the end of a gesture until the frame that shows every new picture has been drawn.
TIMED_EDIT = """async (edit) => {
  const { session } = await import("/static/session.js");
  const id = (index) => session.elements[index]?.id;
  const named = { element: id(edit.element), after: id(edit.after) };
  named.elements = edit.elements?.map(id);
  const before = session.view, start = performance.now();
  const shown = new Promise((done) => session.addEventListener("change", done, { once: true }));
  edit.type === "Undo" ? session.undo() : session.edit({ ...edit, ...named });
  await shown;
  await Promise.all([...document.images].map((image) => image.complete || image.decode()));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return session.view === before ? null : performance.now() - start;
}"""


def loop_around(element: Element, plan: Plan, rng: np.random.Generator) -> tuple[Point, ...]:
    """Return the loop that a hand draws around a labelled element."""
    scale = 500 / max(plan.width, plan.height)
    size = (round(plan.width * scale), round(plan.height * scale))
    land = owner_map([element], size, np.full(2, scale)).astype(np.uint8)
    for reach in (3, 15, 45, 135, 405):  # until its parts have joined
        joined = cv2.morphologyEx(land, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
        rings = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        if len(rings) == 1:
            break
    ring = rings[0] if len(rings) == 1 else cv2.convexHull(np.vstack(rings))
    points = ring.reshape(-1, 2)[:: 6 if len(ring) > 60 else 1] + 0.5
    return as_points((points + rng.normal(0, 500 * WOBBLE, points.shape)) / scale)


class Reader:
    """Stands in for a user who wants the labelled plan, and mends one fault after another."""

    def __init__(self, labelled: LabelledNote, match: float) -> None:
        page = labelled.load()
        self.truth, self.match = labelled.plan, match
        self.bench, self.ink = Workbench(note_of(page)), scored_ink(page.picture)
        self.rng = np.random.default_rng(0)

    def actions(self) -> tuple[list[edits.Edit], bool]:
        """Return what the user did, and whether it reached the label."""
        plan, done = self.bench.automatic(), list[edits.Edit]()
        tried: Counter[int] = Counter()
        while len(done) < MOST_ACTIONS and (edit := next(self._wishes(plan, tried), None)):
            done.append(edit)
            try:
                plan = self.bench.apply(plan, edit)
            except UsageError:
                continue  # a gesture that is refused still counts
        return done, len(done) < MOST_ACTIONS and bool(self._compared(plan)[1].all())

    def _compared(self, plan: Plan) -> tuple[Ints, Floats]:
        """Return the ink that labelled and found elements share, and which labelled are matched."""
        table = shared_ink(self.ink, self.truth, plan)
        shared = table[:, 1:]
        union = table.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        return shared, (shared > self.match * union).any(axis=1)

    def _wishes(self, plan: Plan, tried: Counter[int]) -> Iterator[edits.Edit]:
        shared, matched = self._compared(plan)
        found = shared.argmax(axis=1).tolist()
        extras = sorted(set(range(len(plan.elements))) - set(found))
        homes = Counter(shared[:, extra].argmax() for extra in extras if shared[:, extra].any())
        # Small things first: what is left of a large one then often needs no loop of its own.
        for index in np.argsort(shared.sum(axis=1), kind="stable").tolist():
            if (not matched[index] or homes[index] > 1) and tried[index] < 2:
                tried[index] += 1
                yield edits.Lasso(loop_around(self.truth.elements[index], self.truth, self.rng))
        for extra in extras:
            if shared[:, extra].any():
                yield edits.Merge((found[shared[:, extra].argmax()], extra))
            yield edits.Remove((extra,))
        wanted = dict(zip(found, self.truth.elements, strict=True))
        for index, element in sorted(wanted.items(), key=lambda pair: pair[1].role != "title"):
            if plan.elements[index].role != element.role:
                yield edits.SetRole(index, element.role)
        read = [index for index, element in wanted.items() if element.role != "credit"]
        for place, index in enumerate(read):
            if index != place:
                yield edits.Place(index, place - 1 if place else None)


def count_actions(folder: Path, split: str, count: int, match: float) -> None:
    by_artist = defaultdict(list)
    for note in load_labelled(folder, split):
        by_artist[note.artist].append(note)
    notes = [note for turn in zip_longest(*by_artist.values()) for note in turn if note][:count]
    totals = []
    for note in notes:
        done, reached = Reader(note, match).actions()
        totals.append(len(done))
        kinds = dict(Counter(type(edit).__name__ for edit in done))
        end = "" if reached else ", and not reached"
        print(f"{note.name}: {len(note.plan.elements)} elements, {len(done)} actions{end} {kinds}")
    print(f"median {median(totals)} actions over {len(totals)} notes: {sorted(totals)}")


def sample_edits(plan: Plan, index: int) -> dict[str, edits.Edit]:
    left, top, right, bottom = box = plan.elements[index].box
    x, y = centres(np.array(box)).tolist()
    return {
        "merge": edits.Merge((index, index + 1)),
        "lasso": edits.Lasso(((left, top), (right, top), (right, y), (left, y))),
        "split": edits.Cut(((left, y), (right, y))),
        "move a mark": edits.MoveMarks(((x, top), (x, (top + bottom) / 2)), index + 1),
        "remove": edits.Remove((index,)),
        "reorder": edits.Place(index, 0),
        "title": edits.SetRole(index, "title"),
        "text": edits.SetText(index, "Other words"),
        "pin": edits.Pin(index, (100, 100, 100 + right - left, 100 + bottom - top)),
        "resize": edits.Resize(index, 1.4),
        "detail": edits.Regroup(("coarse", "normal")[index % 2]),
        "path": edits.Arrange(path="snake"),
    }


def time_edits(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    labelled = min(load_labelled(folder), key=lambda note: abs(len(note.plan.elements) - ELEMENTS))
    editor = Editor(labelled.file, 0)
    threading.Thread(target=editor.run, daemon=True).start()
    times, server = defaultdict(list), defaultdict(list)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 860})

        def at_rest(response: Any) -> bool:
            return response.url.endswith("/anticipate") and not response.json()["more"]

        def timed(name: str, edit: Any) -> bool:
            with page.expect_response(at_rest, timeout=60_000):  # as when a user looks
                start = time.process_time()
                taken = page.evaluate(TIMED_EDIT, msgspec.json.decode(msgspec.json.encode(edit)))
                used = time.process_time() - start
            if taken is not None:
                times[name].append(taken)
                server[name].append(1000 * used)
            return taken is not None

        page.goto(editor.access.address)
        page.wait_for_selector(".thumb", timeout=120_000)
        save_plan(labelled.plan, plan_file := Path(scratch) / "plan.json")
        page.set_input_files("#file", plan_file)
        page.wait_for_selector("#undo:enabled")
        timed("start", edits.Reorder())
        times.pop("start", None)
        for index in np.linspace(2, len(labelled.plan.elements) - 3, REPEATS).astype(int).tolist():
            plan = page.evaluate("import('/static/session.js').then((m) => m.session.plan)")
            for name, edit in sample_edits(msgspec.convert(plan, Plan), index).items():
                if timed(name, edit):
                    timed("undo", {"type": "Undo"})
    editor.stop()
    print(f"{labelled.name}, {len(labelled.plan.elements)} elements, in milliseconds")
    for name, taken in times.items():
        print(
            f"{name:12} median {median(taken):4.0f}  slowest {max(taken):4.0f}  "
            f"server's processor time {median(server[name]):4.0f}"
        )


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", nargs="?", default="speed", choices=["speed", "actions"])
    parser.add_argument("folder", nargs="?", default=NOTES, type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--notes", type=int, default=10)
    parser.add_argument("--match", type=float, default=0.8, help="the ink IoU that counts as right")
    given = parser.parse_args(arguments)
    if not given.folder.is_dir():
        print(f"The editor is not measured: it needs labelled notes in {given.folder}")
    elif given.measure == "speed":
        time_edits(given.folder)
    else:
        count_actions(given.folder, given.split, given.notes, given.match)


if __name__ == "__main__":
    main(sys.argv[1:])
