"""How fast notes are tidied, as a command and as a library, beside stock RapidOCR reading them."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import inklay
from inklay.arrange.page import arrange
from inklay.core.cells import cell_boxes
from inklay.core.plan import Element, Plan, as_box
from inklay.jobs import DEMO_NOTE
from inklay.order.evidence import gather_evidence
from inklay.order.learned import networks_in, walk_over
from inklay.pipeline import open_note

SHARED_NOTES = Path(__file__).parents[2] / "shared" / "notes" / "images"
NOTES, RUNS = 8, 3
PEER = "import sys; from rapidocr import RapidOCR; RapidOCR()(sys.argv[1], use_cls=False)"


def process(*arguments: object) -> tuple[float, float]:
    """Return a Python process's seconds on the clock and, where the system tells, its peak MB."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    if hasattr(os, "wait4"):
        _, status, usage = os.wait4(child.pid, 0)
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    else:
        status, peak = child.wait(), float("nan")
    if status:
        raise RuntimeError(f"failed: {arguments}")
    return time.perf_counter() - started, peak


command = partial(process, "-m", "inklay")


def best(run: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return min(times)


def scattered(count: int) -> Plan:
    rng = np.random.default_rng(count)
    size = rng.lognormal(0, 0.4, (count, 2)) * 850 / count**0.5
    corner = rng.random((count, 2)) * ((1600, 1100) - size)
    return Plan(1600, 1100, tuple(Element(as_box(b)) for b in np.hstack([corner, corner + size])))


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def whole_processes(notes: list[Path], work: Path) -> None:
    out = work / "out.jpg"
    command("tidy", notes[0], "-o", out), process("-c", PEER, notes[0])  # warm the disk cache
    pairs = [(command("tidy", note, "-o", out)[0], process("-c", PEER, note)[0]) for note in notes]
    ours, peer = np.mean(pairs, axis=0)
    report(
        "`tidy`, one note", f"{ours:.2f} s; stock RapidOCR {peer:.2f} s ({peer / ours:.1f} times)"
    )
    each = command("tidy", notes[0].parent, "-o", work / "tidied")[0] / len(notes)
    report("`tidy`, a folder, per note", f"{each:.2f} s ({ours / each:.1f} times as fast)")
    for name, arguments in {
        "`read`": ["read"],
        "`read --method grid`": ["read", "--method", "grid"],
        "`present`, HTML": ["present", "-o", work / "out.html"],
        "`outline`": ["outline", "-o", work / "out.md"],
    }.items():
        report(name, f"{np.mean([command(*arguments, note)[0] for note in notes[:3]]):.2f} s")
    report("`inklay --help`", f"{best(partial(command, '--help')):.2f} s")


def large_inputs(note: Path, work: Path) -> None:
    picture = Image.open(note).convert("RGB")
    for megapixels in (1.2, 12, 50):
        factor = (megapixels * 1e6 / picture.width / picture.height) ** 0.5
        picture.resize([round(side * factor) for side in picture.size]).save(work / "photo.jpg")
        seconds, peak = min(command("tidy", work / "photo.jpg") for _ in range(2))
        report(f"`tidy`, {megapixels} megapixels", f"{seconds:.2f} s, {peak:.0f} MB")
    for pages in (10, 100):
        picture.save(work / "book.pdf", save_all=True, append_images=[picture] * (pages - 1))
        seconds, peak = command("tidy", work / "book.pdf")
        report(f"`tidy`, a PDF of {pages} pages", f"{seconds / pages:.2f} s a page, {peak:.0f} MB")


def library(notes: list[Path]) -> None:
    inklay.tidy(DEMO_NOTE)
    seconds = best(lambda: [inklay.tidy(note).picture for note in notes[:3]]) / len(notes[:3])
    report("`inklay.tidy`, models loaded", f"{seconds:.2f} s")
    for count in (30, 300):
        report(
            f"Arranging {count} elements",
            f"{1000 * best(partial(arrange, scattered(count))):.0f} ms",
        )
    note = open_note(notes[0])
    cells = cell_boxes(6)[:30] * (note.size_wh * 2)
    evidence = gather_evidence(note, Plan(*note.size_wh, tuple(Element(as_box(b)) for b in cells)))[
        0
    ]
    report(
        "Ordering 30 elements",
        f"{1000 * best(partial(walk_over, evidence, networks_in(None))):.0f} ms",
    )


def main() -> None:
    found = sorted(SHARED_NOTES.glob("*.jpg")) or [DEMO_NOTE] * NOTES
    print("| What | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "notes").mkdir()
        picked = found[len(found) // (2 * NOTES) :: len(found) // NOTES][:NOTES]
        notes = [Path(shutil.copy(f, work / "notes" / f"{i}.jpg")) for i, f in enumerate(picked)]
        whole_processes(notes, work)
        large_inputs(notes[0], work)
        library(notes)


if __name__ == "__main__":
    main()
