"""Writing pictures of pages, in the format that a file's suffix names."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from inklay.core.errors import UsageError
from inklay.core.files import numbered, write_atomically
from inklay.core.page import Page
from inklay.formats.pdf import encode_pdf
from inklay.formats.raster import ENCODERS, encode_picture

PICTURE_SUFFIXES = (*ENCODERS, ".pdf")


def split_name(path: Path) -> tuple[str, str]:
    """Return a file's stem and suffix, where `.excalidraw.png` and its like are one suffix."""
    match = re.fullmatch(r"(.+)(\.excalidraw\.(?:md|png|svg))", path.name, re.IGNORECASE)
    return (match[1], match[2]) if match else (path.stem, path.suffix)


def check_suffix(path: Path, suffixes: tuple[str, ...] = PICTURE_SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: cannot write this format; end the name in {', '.join(suffixes)}")


def file_count(path: Path, pages: int) -> int:
    """Return how many files it takes to hold `pages` pages in the format of `path`."""
    return pages if split_name(path)[1].lower() in (*ENCODERS, ".svg", ".json") else 1


def encode_pages(pages: Iterable[Page], suffix: str) -> list[bytes]:
    """Return one PDF, or a picture for each page."""
    if suffix.lower() == ".pdf":
        return [encode_pdf(pages)]
    return [encode_picture(page.picture, suffix, page.name, page.dpi) for page in pages]


def write_files(files: Sequence[bytes], path: Path) -> None:
    """Write `NAME-1.EXT` and so on if there are several.

    All are encoded before this, so that a bad page leaves no half of a set behind.
    """
    for index, data in enumerate(files):
        write_atomically(numbered(path, index, len(files)), data)


def write_pages(pages: Iterable[Page], path: Path) -> None:
    check_suffix(path)
    write_files(encode_pages(pages, path.suffix), path)
