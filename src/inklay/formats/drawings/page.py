"""A drawing as a page of pixels, which is what plans are measured in."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.boxes import sizes
from inklay.core.drawing import DrawingFile, Move
from inklay.core.options import MIN_SIDE
from inklay.core.page import Page
from inklay.formats.drawings.limits import MAX_COORDINATE, RefusedError, reading
from inklay.formats.drawings.paint import paint

# In pixels.
SHORTEST_LONG_SIDE = 1000
LONGEST_SIDE = 16_000
MOST_PIXELS = 24_000_000


class DrawnPage(Page):
    """A page of a drawing file. Its picture is drawn on first use."""

    def __init__(self, name: str, file: DrawingFile, index: int) -> None:
        self.file, self.index, self.drawing = file, index, file.pages[index]
        with reading(name):
            boxes, area = self.drawing.content.boxes, self.drawing.area
            if not (np.abs(np.vstack([boxes, area])) < MAX_COORDINATE).all():
                raise RefusedError(f"an object lies beyond {MAX_COORDINATE:g} units; delete it")
            width, height = sizes(area).tolist()
            if min(width, height) < 1e-3:
                raise ValueError("the page has no area")
        long = max(width, height)
        scale = max(self.drawing.pixels_per_unit, SHORTEST_LONG_SIDE / long)
        scale = min(scale, LONGEST_SIDE / long, math.sqrt(MOST_PIXELS / (width * height)))
        self._size = (max(round(width * scale), MIN_SIDE), max(round(height * scale), MIN_SIDE))
        self.to_pixels = Move(scale, *(-scale * area[:2]).tolist())
        object.__setattr__(self, "name", name)  # the fields of a page are frozen
        object.__setattr__(self, "dpi", scale * self.drawing.units_per_inch)

    @property
    def size_wh(self) -> tuple[int, int]:
        return self._size

    @property
    def window(self) -> Floats:
        """The box that the picture shows, in the drawing's units."""
        return self.to_pixels.inverse.of(np.array([0, 0, *self._size]))

    @cached_property
    def picture(self) -> Image.Image:
        return self.drawn(self._size)

    def drawn(self, size_wh: Iterable[int], draft_of: Iterable[int] | None = None) -> Image.Image:
        """Return the whole page, or a draft of some of its items."""
        with reading(self.name):
            drawing = self.drawing
            markup = (
                drawing.whole_markup() if draft_of is None else drawing.markup(draft_of, draft=True)
            )
            return paint(markup, self.window, size_wh, self.drawing.paper)
