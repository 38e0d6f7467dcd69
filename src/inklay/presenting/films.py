"""A film's frames: the note appearing in order, or gliding from the old layout to the new."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.boxes import fitted_into, sizes
from inklay.formats.film import TICKS_PER_SECOND, Frame
from inklay.presenting.deck import ALWAYS, Deck, Piece
from inklay.presenting.stage import draw, resized, room_of

# In ticks.
FADE = 8
SHORTEST_HOLD, LONGEST_HOLD = 20, 75
HOLD_PER_WORD = 1.5  # enough to skim, not to read
FINAL_HOLD = 3 * TICKS_PER_SECOND
GLIDE = 50
STAGGER = 0.45  # the share of the glide over which the elements set off, one after another


def frame_size(deck: Deck, long_side: int) -> tuple[int, int]:
    """Return the deck's shape with even sides, as video needs."""
    halves = (sizes(deck.frame) * long_side / sizes(deck.frame).max() / 2).round().clip(min=8)
    return 2 * int(halves[0]), 2 * int(halves[1])


def appearing(deck: Deck, size_wh: tuple[int, int], stride: int) -> Iterator[Frame]:
    """Fade each step in. Movement gets a frame every `stride` ticks."""

    def with_step(stage: Image.Image, number: int) -> Image.Image:
        return _drawn(stage, deck, [piece for piece in deck.pieces if piece.step == number])

    stage = with_step(Image.new("RGB", size_wh, deck.paper), ALWAYS)
    for number, step in enumerate(deck.steps):
        before, stage = stage, with_step(stage, number)
        if number:  # players show the first frame as a poster, so it is not blank
            yield from _fade(before, stage, stride)
        hold = SHORTEST_HOLD + HOLD_PER_WORD * len(step.text.split())
        yield stage, round(min(hold, LONGEST_HOLD))
    yield stage, FINAL_HOLD


def gliding(old: Deck, new: Deck, size_wh: tuple[int, int], stride: int) -> Iterator[Frame]:
    """Move the elements of `old` to where they are in `new`."""
    paper = Image.new("RGB", size_wh, old.paper)
    starts, ends = (_boxes(deck, deck.elements, size_wh) for deck in (old, new))
    larger = np.where(sizes(starts)[:, :1] > sizes(ends)[:, :1], starts, ends)
    pictures = [resized(p.picture, box) for p, box in zip(new.elements, larger, strict=True)]
    first, last = (_drawn(paper, deck, deck.pieces) for deck in (old, new))
    yield first, FINAL_HOLD // 2
    yield from _fade(first, draw(paper, pictures, starts), stride)
    delays = np.linspace(0, STAGGER, len(starts))[:, None]
    for time in np.linspace(0, 1, GLIDE // stride):
        along = ((time - delays) / (1 - STAGGER)).clip(0, 1)
        eased = along**2 * (3 - 2 * along)
        yield draw(paper, pictures, starts + eased * (ends - starts)), stride
    yield from _fade(draw(paper, pictures, ends), last, stride)
    yield last, FINAL_HOLD


def _fade(before: Image.Image, after: Image.Image, stride: int) -> Iterator[Frame]:
    for tick in range(stride, FADE, stride):
        yield Image.blend(before, after, tick / FADE), stride


def _boxes(deck: Deck, pieces: Sequence[Piece], size_wh: tuple[int, int]) -> Floats:
    boxes = np.array([piece.box for piece in pieces]).reshape(-1, 4)
    return fitted_into(boxes, deck.frame, room_of(size_wh))


def _drawn(stage: Image.Image, deck: Deck, pieces: Sequence[Piece]) -> Image.Image:
    return draw(stage, (piece.picture for piece in pieces), _boxes(deck, pieces, stage.size))
