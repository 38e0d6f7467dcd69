"""Writing pictures of pages, in the format that a file's suffix names."""

from collections.abc import Iterable
from pathlib import Path

from inklay.core.errors import UsageError
from inklay.core.files import numbered, write_atomically
from inklay.core.page import Page
from inklay.formats.pdf import encode_pdf
from inklay.formats.raster import ENCODERS, encode_picture

PICTURE_SUFFIXES = (*ENCODERS, ".pdf")


def check_suffix(path: Path, suffixes: tuple[str, ...] = PICTURE_SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: cannot write this format; end the name in {', '.join(suffixes)}")


def write_pages(pages: Iterable[Page], path: Path, count: int) -> None:
    """Write one PDF, or `count` pictures as `NAME-1.png` and so on if there are several."""
    check_suffix(path)
    if path.suffix.lower() == ".pdf":
        write_atomically(path, encode_pdf(pages))
        return
    # All are encoded first, so that a bad page leaves no half of a set behind.
    files = [encode_picture(page.picture, path.suffix, str(path)) for page in pages]
    for index, data in enumerate(files):
        write_atomically(numbered(path, index, max(count, len(files))), data)
