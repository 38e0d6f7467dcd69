"""Turning a drawing into pixels, with resvg."""

import io
from collections.abc import Iterable

from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.drawing import Colour
from inklay.formats.drawings.fonts import BUNDLED_FONT, bundled_font_file
from inklay.formats.drawings.markup import document


def paint(markup: str, window: Floats, size_wh: Iterable[int], paper: Colour | None) -> Image.Image:
    """Return the box `window` of some SVG, on paper or on transparency.

    resvg opens any file that an `href` names, so `markup` must come from `Drawing.markup`.
    """
    import resvg_py

    svg = document(markup, window, size_wh, None)
    try:
        data = resvg_py.svg_to_bytes(
            svg.replace("<svg ", '<svg preserveAspectRatio="none" ', 1),
            background="rgb({},{},{})".format(*paper) if paper else None,
            skip_system_fonts="<text" not in markup,
            font_files=[str(bundled_font_file())],
            serif_family=BUNDLED_FONT,  # resvg's last resort
            dpi=96,
        )
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which no module exports
            raise
        raise ValueError("it cannot be drawn") from error
    return Image.open(io.BytesIO(data)).convert("RGB" if paper else "RGBA")
