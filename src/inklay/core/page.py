"""A page as a file holds it, before anything is learned about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PIL.Image import Image

from inklay.core.drawing import DrawingFile
from inklay.core.errors import InputError
from inklay.core.options import MAX_PIXELS, MIN_SIDE

MAX_PAGES = 1000
DEFAULT_DPI = 150.0


@dataclass(frozen=True)
class Page:
    """One note's picture: upright, opaque, in sRGB and at full resolution."""

    name: str  # the file, and the page where it has several, for messages
    picture: Image
    dpi: float = DEFAULT_DPI

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.picture.size


@dataclass(frozen=True)
class Document:
    """A file's pages, each decoded only when it is asked for."""

    name: str
    page_count: int
    load: Callable[[int], Page]
    drawing_file: DrawingFile | None = None

    def __post_init__(self) -> None:
        if self.page_count > MAX_PAGES:
            raise InputError(
                f"{self.name}: {self.page_count} pages, over the limit of {MAX_PAGES}; split it"
            )

    def __iter__(self) -> Iterator[Page]:
        return map(self.load, range(self.page_count))


def page_name(name: str, index: int, count: int) -> str:
    return f"{name}, page {index + 1}" if count > 1 else name


def check_size(name: str, width: int, height: int) -> None:
    """Refuse a picture that is too small to hold a note, or too large to decode."""
    if min(width, height) < MIN_SIDE:
        raise InputError(
            f"{name}: {width}×{height} pixels is too small; use at least {MIN_SIDE} a side"
        )
    if width * height > MAX_PIXELS:
        raise too_large(name)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name}: too large, over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down"
    )


def blank_note(name: str) -> InputError:
    return InputError(f"{name}: the note is blank; give one with ink on it")
