"""Turning a drawing into pixels, with resvg."""

import io
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.colours import Colour
from inklay.formats.drawings.fonts import BUNDLED_FONT, bundled_font_file
from inklay.formats.drawings.limits import RefusedError
from inklay.formats.drawings.markup import document

# A few bytes of these can take hours or abort the process, so they are drawn in one of their own.
_UNBOUNDED = re.compile(r"<(?:\w+:)?(?:filter|pattern|marker)\b|blur\(|shadow\(|image/svg")
SECONDS, SECONDS_PER_MEGAPIXEL = 10, 3


def paint(markup: str, window: Floats, size_wh: Iterable[int], paper: Colour | None) -> Image.Image:
    """Return the box `window` of some SVG, on paper or on transparency.

    resvg opens any file that an `href` names, so `markup` must come from `Drawing.markup`.
    """
    width, height = size_wh
    svg = document(markup, window, (width, height), None)
    arguments = {
        "svg_string": svg.replace("<svg ", '<svg preserveAspectRatio="none" ', 1),
        "background": "rgb({},{},{})".format(*paper) if paper else None,
        "skip_system_fonts": "text" not in markup and "image/svg" not in markup,
        "font_files": [str(bundled_font_file())],
        "serif_family": BUNDLED_FONT,  # resvg's last resort
        "dpi": 96,
    }
    if _UNBOUNDED.search(markup):
        png = _drawn_apart(arguments, SECONDS + SECONDS_PER_MEGAPIXEL * width * height / 1e6)
    else:
        png = _drawn(arguments)
    return Image.open(io.BytesIO(png)).convert("RGB" if paper else "RGBA")


def _drawn(arguments: dict[str, Any]) -> bytes:
    import resvg_py

    try:
        return resvg_py.svg_to_bytes(**arguments)
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which no module exports
            raise
        raise ValueError("it cannot be drawn") from error


def _drawn_apart(arguments: dict[str, Any], seconds: float) -> bytes:
    command = [sys.executable, "-P", str(Path(__file__).with_name("paint_apart.py"))]
    try:
        sent = json.dumps(arguments).encode()
        done = subprocess.run(command, input=sent, capture_output=True, timeout=seconds, check=True)
    except subprocess.SubprocessError as error:
        raise RefusedError(
            "a filter, pattern or marker takes too much time or memory to draw; remove it"
        ) from error
    return done.stdout
