"""A note: a page, and what is costly to learn from it, each computed once and only on demand."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from inklay.core.arrays import Floats, Pixels
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.core.quads import quad_sides
from inklay.core.resampling import resampled
from inklay.ink.atoms import Atoms, find_atoms, find_strokes
from inklay.ink.masks import Components
from inklay.ink.separate import Ink, separate_ink
from inklay.models.ocr import find_lines, line_picture, read_lines

# Every note is analysed at this area, so that sizes in pixels mean the same on all of them.
WORKING_PIXELS = 1_500_000
LONGEST_WORKING_SIDE = 6000
USUAL_LINE_HEIGHT = 32.0
TALLEST_LINE = 200  # a taller one is a heading, or a drawing that was taken for a letter
LEAST_READING_CONFIDENCE = 0.5


class Note:
    """The ink of one page. Arrays are at working size; plans are in the page's own pixels."""

    annotates: str | None = None  # what lies under the ink, so that the page must stay as it is
    trust_in_time = 0.0  # the weight of `made_at` in the order

    def __init__(self, page: Page) -> None:
        self.page = page
        width, height = self.size_wh = page.size_wh
        factor = min(
            math.sqrt(WORKING_PIXELS / (width * height)), LONGEST_WORKING_SIDE / max(width, height)
        )
        self.working_wh = (max(round(width * factor), 8), max(round(height * factor), 8))
        self.to_working: Floats = np.divide(self.working_wh, self.size_wh)  # along x and y
        self.typed: list[str] = []  # what the first of the `lines` say, where a file tells
        self._words: dict[int, str] = {}
        self._signs: dict[bytes, tuple[str, float]] = {}
        self.openings: dict[int, tuple[str, float]] = {}  # lines' starts, as read for numbers
        self.fully_read = False

    @cached_property
    def pixels(self) -> Pixels:
        picture = self.page.picture
        if (whole := int(1 / self.to_working.max())) > 1:
            picture = picture.reduce(whole)  # spares a full-size copy
        return resampled(np.asarray(picture), self.working_wh)

    @cached_property
    def lines(self) -> Floats:
        """The corners of the text lines, `(N, 4, 2)`."""
        return find_lines(self.pixels)

    @cached_property
    def line_height(self) -> float:
        """The usual height of a text line."""
        heights = quad_sides(self.lines).min(axis=1)
        heights = heights[heights < TALLEST_LINE]
        return float(np.median(heights)) if len(heights) >= 3 else USUAL_LINE_HEIGHT

    @cached_property
    def ink(self) -> Ink:
        return separate_ink(self.pixels, self.lines)

    @cached_property
    def strokes(self) -> Components:
        """The connected pen strokes, without the fills around them."""
        return Components.of(find_strokes(self.ink))

    @cached_property
    def atoms(self) -> Atoms:
        return find_atoms(self.ink, self.strokes, self.lines)

    def made_at(self, plan: Plan) -> Floats:
        """Return when each element was made, in any unit. A picture does not tell."""
        return np.zeros(len(plan.elements))

    def words(self, lines: Iterable[int]) -> list[str]:
        """Return what the text lines at these indices say; each is read at most once."""
        wanted = [int(line) for line in lines]
        if unread := sorted(set(wanted) - self._words.keys()):
            readings = read_lines([line_picture(self.ink.pixels, q) for q in self.lines[unread]])
            for line, (text, confidence) in zip(unread, readings, strict=True):
                self._words[line] = text if confidence >= LEAST_READING_CONFIDENCE else ""
        return [self._words[line] for line in wanted]

    def signs(self, pictures: Iterable[Pixels]) -> list[tuple[str, float]]:
        """Return what each small picture says and how surely; each is read at most once."""
        wanted = [(picture.tobytes(), picture) for picture in pictures]
        unread = {key: picture for key, picture in wanted if key not in self._signs}
        if not self.fully_read:
            self._signs.update(zip(unread, read_lines(list(unread.values())), strict=True))
        return [self._signs.get(key, ("", 0.0)) for key, _ in wanted]

    def read_everything(self) -> None:
        """Read every line now, so that nothing that is later asked of the note runs OCR."""
        self.words(range(len(self.lines)))
        self.fully_read = True
