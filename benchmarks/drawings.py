"""Time `inklay tidy` on one page of 5,000 pen strokes and one of 50,000, in each format.

Usage: python benchmarks/drawings.py
"""

import gzip
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from inklay.core.arrays import Floats

POINTS = 24  # to a stroke
BLOCKS = (5, 4)  # paragraphs across and down


def scribbles(count: int) -> tuple[Floats, Floats]:
    """Return strokes that stand like letters in words, lines and paragraphs, and the page size."""
    rng = np.random.default_rng(0)
    block, at = np.divmod(np.arange(count), count // math.prod(BLOCKS))
    per_line = round(math.sqrt(2.5 * (at.max() + 1)))
    line, letter = np.divmod(at, per_line)
    corners = np.column_stack([8 * (letter + letter // 5), 20 * line])
    cell = 1.3 * corners.max(axis=0)
    corners = corners + cell * np.column_stack(np.divmod(block, BLOCKS[1])) + 40
    turns = np.linspace(0, 1, POINTS)[:, None] * rng.uniform(3, 9, (count, 1, 2))
    loops = np.sin(turns + rng.uniform(0, 6, (count, 1, 2))) * (3, 6)
    return (corners[:, None] + loops).round(4), cell * BLOCKS + 40


def as_xopp(strokes: Floats, size: Floats) -> bytes:
    widths = " ".join(map(str, np.linspace(1.4, 0.9, POINTS).round(4)))
    inner = "\n".join(
        f'<stroke tool="pen" color="#000000ff" width="{widths}">{_listed(s)}</stroke>'
        for s in strokes
    )
    page = f'<page width="{size[0]}" height="{size[1]}"><layer>{inner}</layer></page>'
    return gzip.compress(f'<xournal fileversion="4">{page}</xournal>'.encode(), 1)


def as_excalidraw(strokes: Floats, size: Floats) -> bytes:
    elements = [
        {"id": f"s{n}", "type": "freedraw", "x": s[0, 0], "y": s[0, 1], "width": 6, "height": 12}
        | {"strokeWidth": 0.5, "points": (s - s[0]).round(4).tolist()}
        for n, s in enumerate(strokes)
    ]
    return json.dumps({"type": "excalidraw", "version": 2, "elements": elements}).encode()


def as_svg(strokes: Floats, size: Floats) -> bytes:
    inner = "\n".join(f'<path d="M{_listed(s)}" fill="none" stroke="#000"/>' for s in strokes)
    box = f"0 0 {size[0]} {size[1]}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{inner}</svg>'.encode()


def _listed(stroke: Floats) -> str:
    return " ".join(map(str, stroke.ravel().tolist()))


def timed(file: Path) -> tuple[float, float, str]:
    """Return the whole command's seconds on the clock and on the processor, and its summary."""
    command = [sys.executable, "-m", "inklay", "tidy", str(file), "--size", "phone"]
    clock, used = time.perf_counter(), sum(os.times()[2:4])
    said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return (
        time.perf_counter() - clock,
        sum(os.times()[2:4]) - used,
        said.split(": ")[1].split(";")[0],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in {"xopp": as_xopp, "excalidraw": as_excalidraw, "svg": as_svg}.items():
            for count, runs in ((5_000, 3), (50_000, 1)):
                (file := Path(folder, f"note.{suffix}")).write_bytes(write(*scribbles(count)))
                clock, used, said = min(timed(file) for _ in range(runs))
                print(f"{suffix}, {count} strokes: {clock:.1f} s, {used:.1f} s of CPU; {said}")


if __name__ == "__main__":
    main()
