"""A step to a page: as slides, and as a PDF."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.boxes import fitted_into, grown, sizes
from inklay.core.options import FIXED_SIZES
from inklay.core.page import Page
from inklay.core.plan import as_box
from inklay.formats.pdf import SearchablePage
from inklay.formats.slides import Slide, SlidePicture
from inklay.presenting.deck import Deck, Piece, Step, words_of
from inklay.presenting.stage import draw, room_of

SLIDE = FIXED_SIZES["slide"]
SLIDE_DPI = 144.0  # gives PowerPoint's 13⅓ × 7½ inches
CLOSE_UP_MARGIN = 80
# Against the page at a slide's width. More would blur a small element and make it shout.
LARGEST_CLOSE_UP = 2.8


def slides(decks: Iterable[Deck]) -> Iterator[Slide]:
    """Yield each deck's overview, and then its steps."""
    for deck in decks:
        boxes = fitted_into(_boxes(deck.pieces), deck.frame, room_of(SLIDE))
        yield _slide(deck, deck.pieces, boxes, deck.title, words_of(deck.elements))
        for step in deck.steps:
            boxes = _close_up(deck, step, _boxes(step.pieces))
            yield _slide(deck, step.pieces, boxes, step.heading, step.text)


def pdf_pages(decks: Iterable[Deck]) -> Iterator[SearchablePage]:
    for deck in decks:
        for step in deck.steps:
            pictures = (piece.picture for piece in step.pieces)
            boxes = _close_up(deck, step, _boxes(step.pieces))
            picture = draw(Image.new("RGB", SLIDE, deck.paper), pictures, boxes)
            lines = [
                (text, as_box(_close_up(deck, step, box)))
                for piece in step.pieces
                for text, box in piece.lines
            ]
            yield SearchablePage(Page(deck.name, picture, SLIDE_DPI), lines, step.heading)


def _boxes(pieces: Sequence[Piece]) -> Floats:
    return np.array([piece.box for piece in pieces])


def _close_up(deck: Deck, step: Step, boxes: Floats) -> Floats:
    largest = LARGEST_CLOSE_UP * np.sqrt(np.prod(SLIDE) / sizes(deck.frame).prod())
    return fitted_into(boxes, step.box, grown(room_of(SLIDE), -CLOSE_UP_MARGIN), largest)


def _slide(deck: Deck, pieces: Sequence[Piece], boxes: Floats, title: str, notes: str) -> Slide:
    pictures = [
        SlidePicture(piece.picture, as_box(box), piece.alt)
        for piece, box in zip(pieces, boxes, strict=True)
    ]
    return Slide(SLIDE, deck.paper, pictures, title, notes)
