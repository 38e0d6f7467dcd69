"""A note whose ink is the objects of a drawing file."""

from collections import defaultdict
from functools import cached_property

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask, Pixels
from inklay.core.boxes import gaps
from inklay.core.outlines import SUBPIXEL_BITS, owner_map
from inklay.core.plan import Plan
from inklay.core.quads import quad_sides
from inklay.formats.drawings.page import DrawnPage
from inklay.ink.atoms import Atoms
from inklay.ink.masks import dilated, majority, paint, spread, strongest_channel
from inklay.ink.note import Note
from inklay.ink.paper import Paper
from inklay.ink.separate import PALEST_ON_EVEN_PAPER, Ink, distance_from
from inklay.models.ocr import MAX_LINES, find_lines

FEWEST_WRITTEN_STROKES = 6  # fewer make no word, so the text detector is not run
HANDWRITTEN_SHARE = 0.75  # of the objects
# From benchmarks/drawing_order.py.
TRUST_IN_PEN_TIME, TRUST_IN_TYPING_TIME = 1.0, 0.0
FAR = 1 << 14  # in working pixels; OpenCV cannot draw to points much further off the page


class VectorNote(Note):
    """The file tells the paper and the typed text; only handwriting is found in the pixels."""

    page: DrawnPage

    def __init__(self, page: DrawnPage) -> None:
        super().__init__(page)
        self.drawing, self.content = page.drawing, page.drawing.content
        self.annotates = page.drawing.annotates
        self.items = list(self.content.items)
        self.boxes: Floats = page.to_pixels.of(self.content.boxes)  # the items', in page pixels
        self.on_page: Mask = np.asarray(
            (gaps(self.boxes, np.array([0, 0, *self.size_wh])) <= 0).all(axis=1)
        )
        typed = [line for at in np.flatnonzero(self.on_page) for line in self.items[at].lines][
            :MAX_LINES
        ]
        corners = self.at_working_size(np.array([line.corners for line in typed]).reshape(-1, 4, 2))
        legible = quad_sides(corners).min(axis=1) > 1
        self._typed_corners = corners[legible].astype(np.float32)
        self.typed = [line.text for line, kept in zip(typed, legible, strict=True) if kept]
        self._words = dict(enumerate(self.typed))
        self.is_pen: Mask = np.array([item.kind == "pen" for item in self.items], bool)
        self.is_handwritten = bool(self.is_pen.sum() > HANDWRITTEN_SHARE * len(self.items))
        self.trust_in_time = TRUST_IN_PEN_TIME if self.is_handwritten else TRUST_IN_TYPING_TIME

    def made_at(self, plan: Plan) -> Floats:
        """Files hold no clock, but a new object goes on top of the stack."""
        index = {item.id: at for at, item in enumerate(self.items)}
        held = ([index[name] for name in e.objects if name in index] for e in plan.elements)
        anchored = owner_map(plan.elements, self.working_wh, self.to_working)[tuple(self.anchors.T)]
        return np.array(
            [
                np.median(listed or np.flatnonzero(anchored == number).tolist() or [len(index)])
                for number, listed in enumerate(held, 1)
            ]
        )

    def at_working_size(self, points: Floats) -> Floats:
        return np.asarray((self.page.to_pixels.of(points) * self.to_working).clip(-FAR, FAR))

    @cached_property
    def pixels(self) -> Pixels:
        """OpenCV draws the plain pen strokes, many times faster than the SVG renderer would."""
        quick = self.is_pen & np.array([item.colour is not None for item in self.items], bool)
        if quick.all():
            pixels = np.full((*self.working_wh[::-1], 3), self.drawing.paper, np.uint8)
        else:
            pixels = np.array(self.page.drawn(self.working_wh, np.flatnonzero(~quick).tolist()))
        pens: dict[tuple[tuple[int, ...], int], list[Ints]] = defaultdict(list)
        exact = self._paths(SUBPIXEL_BITS)
        for at in np.flatnonzero(quick & self.on_page).tolist():
            item = self.items[at]  # smoothing makes a line about a pixel wider
            pens[item.colour or (), max(self._thickness(item.width) - 1, 1)] += exact[at]
        for (colour, width), paths in pens.items():
            cv2.polylines(pixels, paths, False, colour, width, cv2.LINE_AA, SUBPIXEL_BITS)
        return pixels

    def _thickness(self, width: float) -> int:
        pixels = width * self.page.to_pixels.scale * float(self.to_working[0])
        return min(max(round(pixels), 1), 255)

    @cached_property
    def lines(self) -> Floats:
        strokes = sum(len(item.paths) for item in self.items if item.kind == "pen")
        if strokes < FEWEST_WRITTEN_STROKES:
            return np.asarray(self._typed_corners)
        pixels = self.pixels.copy()
        pixels[paint(pixels.shape, self._typed_corners) > 0] = self.drawing.paper
        return np.concatenate([self._typed_corners, find_lines(pixels)])

    @cached_property
    def ink(self) -> Ink:
        paper = self.drawing.paper
        strength = strongest_channel(distance_from(paper, self.pixels))
        strength[strength <= PALEST_ON_EVEN_PAPER] = 0
        if not strength.any():  # white on a transparent page, or too small to see
            strength[dilated(self.footprints(self.on_page) > 0, 2)] = 255
        return Ink(Paper(paper), self.pixels, strength, None)

    @cached_property
    def outlines(self) -> list[list[Ints]]:
        """Each item's paths in whole working pixels."""
        return self._paths(0)

    def _paths(self, bits: int) -> list[list[Ints]]:
        paths = [path for item in self.items for path in item.paths]
        points = self.at_working_size(np.concatenate([np.zeros((0, 2)), *paths]))
        points = ((points - 0.5) * (1 << bits)).round().astype(np.int32)
        ends = np.cumsum([len(path) for path in paths]).tolist()
        pieces = (points[start:end] for start, end in zip([0, *ends], ends, strict=False))
        return [[next(pieces) for _ in item.paths] for item in self.items]

    @cached_property
    def anchors(self) -> Ints:
        """The row and column of a working pixel on each item, or of the nearest on the page."""
        points = np.array([paths[0][len(paths[0]) // 2] for paths in self.outlines]).reshape(-1, 2)
        return np.asarray(points.clip(0, np.subtract(self.working_wh, 1))[:, ::-1], int)

    def footprints(self, chosen: Mask) -> Ints:
        """Return an image of these items, each with its index plus 1, later ones on top."""
        return self._page_footprints if (chosen == self.on_page).all() else self._footprints(chosen)

    @cached_property
    def _page_footprints(self) -> Ints:
        return self._footprints(self.on_page)

    def _footprints(self, chosen: Mask) -> Ints:
        image = np.zeros(self.working_wh[::-1], np.int32)
        for at in np.flatnonzero(chosen).tolist():
            item, paths, label = self.items[at], self.outlines[at], (at + 1,)
            for path in paths if item.solid else ():
                cv2.fillPoly(image, [path], label)
            is_dot = len(paths[0]) == 1  # which is drawn only as a closed line
            cv2.polylines(image, paths, is_dot, label, self._thickness(item.width))
        return image

    @cached_property
    def item_map(self) -> Ints:
        """An image of each ink pixel's item, counted from 1."""
        nearest = spread(self.footprints(self.on_page))[0]
        return np.asarray(nearest * self.ink.mask)

    @cached_property
    def atoms(self) -> Atoms:
        """Whole objects. The strokes of a run of words are one atom, as they are in a picture."""
        pieces, inked = super().atoms, self.item_map > 0
        piece = majority(self.item_map[inked], pieces.labels[inked], len(self.items) + 1)[0]
        used, atom = np.unique(piece, return_inverse=True)
        labels = atom.astype(np.int32).take(self.item_map)
        return Atoms.of(labels, pieces.line[used[1:] - 1], pieces.strokes)
