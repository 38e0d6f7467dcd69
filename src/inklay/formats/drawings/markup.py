"""Writing SVG. Whatever comes from a file is escaped."""

import base64
import io
from collections.abc import Iterable
from functools import lru_cache
from html import escape

import msgspec
import numpy as np
from PIL import Image, ImageColor

from inklay.core.arrays import Floats
from inklay.core.colours import Colour, hex_colour
from inklay.core.drawing import Sign
from inklay.core.text import xml_text
from inklay.formats.drawings.fonts import FALLBACK_FONTS

SVG_NAMESPACE = "http://www.w3.org/2000/svg"
XLINK_NAMESPACE = "http://www.w3.org/1999/xlink"
MAX_EMBEDDED_PIXELS = 60_000_000


def numbers(values: Floats, digits: int = 2) -> str:
    """Return the values with spaces between; JSON's encoder is far quicker than `format`."""
    listed = msgspec.json.encode(values.round(digits).ravel().tolist())
    return listed[1:-1].decode().replace(",", " ")


def escaped(text: str) -> str:
    return escape(xml_text(text))


def tag(name: str, inner: str = "", /, **attributes: str | float | None) -> str:
    """Return an element around the markup `inner`. `_` in an attribute's name stands for `-`."""
    listed = "".join(
        f' {key.replace("_", "-")}="{escaped(v) if isinstance(v, str) else round(v, 3)}"'
        for key, v in attributes.items()
        if v is not None
    )
    return f"<{name}{listed}>{inner}</{name}>" if inner else f"<{name}{listed}/>"


def rectangle(box: Iterable[float], name: str = "rect", **attributes: str | float | None) -> str:
    left, top, right, bottom = map(float, box)
    return tag(name, x=left, y=top, width=right - left, height=bottom - top, **attributes)


def rounded_lines(inner: str) -> str:
    return tag("g", inner, fill="none", stroke_linecap="round", stroke_linejoin="round")


def document(inner: str, window: Floats, size_wh: Iterable[float], paper: Colour | None) -> str:
    """Return a whole SVG that shows the box `window` at a size in pixels."""
    width, height = map(float, size_wh)
    return tag(
        "svg",
        (rectangle(window, fill=hex_colour(paper)) if paper else "") + inner,
        xmlns=SVG_NAMESPACE,
        width=width,
        height=height,
        viewBox=view_box(window),
        **{"xmlns:xlink": XLINK_NAMESPACE},
    )


def view_box(window: Floats) -> str:
    return numbers(np.append(window[:2], window[2:] - window[:2]), 6)


@lru_cache(1024)
def parse_colour(text: str | None) -> Colour | None:
    """Return a CSS colour, or None for one that is unknown or transparent."""
    try:
        red, green, blue, *alpha = ImageColor.getrgb((text or "").strip())
    except ValueError:
        return None
    return None if alpha == [0] else (min(red, 255), min(green, 255), min(blue, 255))


def data_url(data: bytes, media_type: str = "image/png") -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def picture_url(data: bytes) -> str | None:
    """Return a URL that holds a picture file, unless it is not one or is too large to draw."""
    try:
        picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP"))
    except OSError, ValueError, Image.DecompressionBombError:
        return None
    fits = picture.width * picture.height <= MAX_EMBEDDED_PIXELS
    kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()
    return data_url(data, f"image/{kind}") if fits else None


def picture(box: Iterable[float], url: str | None) -> str:
    """Return a picture that fills `box`, or a grey stand-in where there is none."""
    if url is None:
        return rectangle(box, fill="#e4e4e7", stroke="#a1a1aa")
    return rectangle(box, "image", preserveAspectRatio="none", **{"xlink:href": url})


def signs_markup(signs: Iterable[Sign]) -> str:
    parts = []
    for sign in signs:
        colour, (x, y) = hex_colour(sign.colour), sign.lines[0][0].tolist()
        if sign.label:
            font: dict[str, str | float] = {
                "font_family": FALLBACK_FONTS,
                "font_size": sign.size,
                "text_anchor": "middle",
            }
            parts += [
                tag("circle", cx=x, cy=y, r=sign.size, fill=colour),
                tag("text", escaped(sign.label), x=x, y=y + 0.36 * sign.size, fill="#fff", **font),
            ]
        else:
            path = "".join(f"M{numbers(line)}" for line in sign.lines)
            parts.append(tag("path", d=path, stroke=colour, stroke_width=sign.size))
    return rounded_lines("".join(parts)) if parts else ""
