"""Opening a note in any format. The content decides which, since suffixes often lie."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from inklay.core.arrays import Pixels
from inklay.core.errors import InputError
from inklay.core.files import StrPath, read_bytes
from inklay.core.page import Document
from inklay.formats.drawings.opening import open_drawing
from inklay.formats.output import split_name
from inklay.formats.pdf import is_pdf, open_pdf
from inklay.formats.raster import open_raster, page_of

Source = StrPath | Image.Image | Pixels

# What counts as a note when a folder is given.
NOTE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif", ".pdf"}
    | {".excalidraw", ".md", ".xopp", ".xoj", ".svg", ".svgz"}
)
FRONT_MATTER_BYTES = 1 << 16


def open_document(source: Source) -> Document:
    """Open a path, a Pillow image, or a grey, RGB or RGBA array."""
    if isinstance(source, np.ndarray):
        source = _picture_of(source)
    if isinstance(source, Image.Image):
        page = page_of(source, "the picture")
        return Document(page.name, 1, lambda _: page)
    return decode_document(read_bytes(source), os.fspath(source))


def decode_document(data: bytes, name: str) -> Document:
    """Open a file's bytes; `name` is for messages."""
    if drawing := open_drawing(data, name):
        return drawing
    return open_pdf(data, name) if is_pdf(data) else open_raster(data, name)


def is_note(file: Path) -> bool:
    """Tell whether a file in a folder is a note. Obsidian's drawings can look like any Markdown."""
    if split_name(file)[1].lower() != ".md":
        return file.suffix.lower() in NOTE_SUFFIXES
    try:
        with file.open("rb") as opened:
            return b"excalidraw-plugin:" in opened.read(FRONT_MATTER_BYTES)
    except OSError:
        return False


def _picture_of(array: Pixels) -> Image.Image:
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise InputError(f"the array has shape {array.shape}; give (height, width[, 3 or 4])")
    if array.dtype != np.uint8:
        white = next((top for top in (1, 255) if np.nanmax(array) <= top), 65535)
        array = (np.nan_to_num(array * (255 / white))).round().clip(0, 255).astype(np.uint8)
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)
