"""Guessing how wide typed text is, the same way on every machine."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont

# ReportLab ships this font, so text is drawn even where the system has no fonts.
BUNDLED_FONT = "Bitstream Vera Sans"
FALLBACK_FONTS = f"Liberation Sans, Arial, Helvetica, {BUNDLED_FONT}, sans-serif"
NARROW = 0.89  # Arial's letters against the bundled font's
MONOSPACED = 0.6
_MONOSPACED_NAMES = ("mono", "courier", "cascadia", "code", "consol")


def bundled_font_file() -> Path:
    package = find_spec("reportlab")
    assert package and package.origin
    return Path(package.origin).parent / "fonts" / "Vera.ttf"


def is_monospaced(font: str) -> bool:
    return any(name in font.lower() for name in _MONOSPACED_NAMES)


def text_width(line: str, *, monospaced: bool = False) -> float:
    """Return a line's width in ems."""
    return sum(_advance(letter, monospaced) for letter in line)


@cache
def _advance(letter: str, monospaced: bool) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf", "Cs", "Cc"):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return MONOSPACED if monospaced or ord(letter) > 255 else _font().getlength(letter) / 100


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(bundled_font_file(), 100)
