"""Give the command an input past each stated limit, under a cap on memory, and time the refusal.

Usage: python benchmarks/refusals.py. The cap needs a system with resource limits.
"""

import gzip
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from inklay.core.files import MAX_FILE_BYTES
from inklay.core.options import MAX_PIXELS
from inklay.core.page import MAX_PAGES
from inklay.core.plan import MAX_ELEMENTS
from inklay.formats.drawings import limits, lz_string
from inklay.formats.plan_file import MAX_PLAN_BYTES
from inklay.jobs import DEMO_NOTE

MEMORY_CAP = 1 << 30
SECONDS_CAP = 20
STROKE = '<stroke tool="pen" width="1">' + "10.5 20.25 " * 24 + "</stroke>"
PATH = '<path d="M' + "10.5 20.25 " * 24 + '"/>'
SHAPE = {"type": "freedraw", "id": "a", "x": 1, "y": 1, "points": [[10.5, 20.25]] * 24}


def picture(size: tuple[int, int], kind: str, pages: int = 1) -> bytes:
    page = Image.new("1", size)
    page.save(buffer := io.BytesIO(), kind, save_all=True, append_images=[page] * (pages - 1))
    return buffer.getvalue()


def scene(elements: list[object], version: int = 2) -> bytes:
    return json.dumps({"type": "excalidraw", "version": version, "elements": elements}).encode()


def notebook(layer: str, pages: int = 1, version: int = 4) -> bytes:
    page = f'<page width="99" height="99"><layer>{layer}</layer></page>'
    return gzip.compress(f'<xournal fileversion="{version}">{page * pages}</xournal>'.encode(), 1)


def svg(inner: str) -> bytes:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{inner}</svg>'.encode()


def zipped(content: bytes) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def obsidian(packed: str) -> bytes:
    return f"# Drawing\n```compressed-json\n{packed}\n```\n".encode()


def plan(count: int) -> bytes:
    elements = [{"box": [0, 0, 9, 9]}] * count
    fields = {"format": "inklay-plan", "version": 1, "width": 1600, "height": 1130}
    return json.dumps(fields | {"elements": elements}).encode()


def copies(levels: int) -> str:
    groups = (f'<g id="{n + 1}">' + f'<use href="#{n}"/>' * 10 + "</g>" for n in range(levels))
    return '<rect id="0" width="1" height="1"/>' + "".join(groups)


def files() -> dict[str, Callable[[], bytes | int]]:
    """Return each file's content by its name; a number stands for that many zero bytes."""
    side, objects, deep = int(MAX_PIXELS**0.5) + 9, limits.MAX_OBJECTS + 1, limits.MAX_NESTING + 1
    return {
        "pixels.png": lambda: picture((side, side), "PNG"),
        "small.png": lambda: picture((31, 31), "PNG"),
        "bytes.jpg": lambda: MAX_FILE_BYTES + 1,
        "pages.pdf": lambda: picture((64, 64), "PDF", MAX_PAGES + 1),
        "pages.tif": lambda: picture((64, 64), "TIFF", MAX_PAGES + 1),
        "pages.xopp": lambda: notebook(STROKE, MAX_PAGES + 1),
        "unpacked.xopp": lambda: gzip.compress(b" " * (limits.MAX_UNPACKED_BYTES + 1), 1),
        "unpacked-zip.xopp": lambda: zipped(b" " * (limits.MAX_UNPACKED_BYTES + 1)),
        "unpacked.md": lambda: obsidian(lz_string.compress("a" * (lz_string.MAX_BYTES + 1))),
        "objects.excalidraw": lambda: scene([SHAPE] * objects),
        "objects.xopp": lambda: notebook(STROKE * objects),
        "objects.svg": lambda: svg(PATH * objects),
        "grouped-objects.svg": lambda: svg(f"<g>{PATH * objects}</g>"),
        "copies.svg": lambda: svg(copies(7)),
        "nesting.svg": lambda: svg("<g>" * deep + "</g>" * deep),
        "nesting.excalidraw": lambda: scene([{"x": json.loads("[" * deep + "]" * deep)}]),
        "version.excalidraw": lambda: scene([], version=3),
        "version.xopp": lambda: notebook(STROKE, version=5),
        "elements.json": lambda: plan(MAX_ELEMENTS + 1),
        "many-elements.json": lambda: plan(2_000_000),
        "bytes.json": lambda: MAX_PLAN_BYTES + 1,
    }


def commands(folder: Path) -> Iterator[tuple[str, list[object]]]:
    for name, make in files().items():
        with (file := folder / name).open("wb") as opened:
            opened.truncate(made) if isinstance(made := make(), int) else opened.write(made)
        given = [DEMO_NOTE, "--plan", file] if file.suffix == ".json" else [file]
        yield name, ["tidy", *given, "-o", folder / "out.png"]
    yield "--size", ["tidy", DEMO_NOTE, "--size", "20000x20000", "-o", folder / "out.png"]
    yield "layouts -n", ["layouts", "sample", "publaynet", "-n", 10**6 + 1]
    yield "layouts --count", ["layouts", "sample", "publaynet", "--count", 251]
    yield (
        "layouts in a picture",
        ["layouts", "sample", "notes", "-n", 1025, "-o", folder / "out.png"],
    )


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in commands(Path(folder)):
            command, started = [sys.executable, "-m", "inklay", *map(str, arguments)], time.time()
            done = subprocess.run(
                command, capture_output=True, text=True, preexec_fn=capped, timeout=SECONDS_CAP
            )
            lines, written = done.stderr.splitlines(), Path(folder, "out.png").exists()
            clean = done.returncode in (2, 3) and len(lines) == 1 and not written
            said = lines[-1].replace(f"{folder}/", "") if lines else ""
            print(
                f"{name}: {time.time() - started:.2f} s, {'' if clean else 'NOT '}refused: {said}"
            )


if __name__ == "__main__":
    main()
