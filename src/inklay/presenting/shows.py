"""From ordered notes to the bytes of a presentation."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from inklay.arrange.page import arrange
from inklay.core.errors import InputError, UsageError
from inklay.core.options import Arrangement, ShowOptions
from inklay.formats.film import FILM_SUFFIXES, Frame, check_encoder, encode_film
from inklay.formats.pdf import encode_pdf
from inklay.formats.slides import encode_slides
from inklay.presenting.deck import Deck, drawn_deck, tidied_deck
from inklay.presenting.films import appearing, frame_size, gliding
from inklay.presenting.handouts import pdf_pages, slides
from inklay.presenting.web import encode_html
from inklay.results import Reading

# The motions that each format has, its usual one first.
MOTIONS = {
    ".html": ("zoom", "reveal"),
    ".pptx": (),
    ".pdf": (),
    **dict.fromkeys(FILM_SUFFIXES, ("reveal", "glide")),
}
# A film's long side in pixels, and the ticks between the frames of a movement.
FILMS = {".gif": (960, 2), ".webp": (1200, 2), ".mp4": (1600, 1)}


def check_show(file: Path, options: ShowOptions) -> None:
    """Refuse what cannot be made, before any work is done."""
    suffix = file.suffix.lower()
    if suffix not in MOTIONS:
        raise UsageError(f"{file}: cannot present in this format; end it in {', '.join(MOTIONS)}")
    if options.motion not in (None, *MOTIONS[suffix]):
        having = [name for name, motions in MOTIONS.items() if options.motion in motions]
        raise UsageError(f"{file}: has no {options.motion} motion; end it in {', '.join(having)}")
    check_encoder(suffix, str(file))


def encode_show(readings: Iterable[Reading], name: str, file: Path, options: ShowOptions) -> bytes:
    """Return the content for `file`. `name` is the title of a note that has none."""
    check_show(file, options)
    suffix = file.suffix.lower()
    if suffix in FILMS:
        return encode_film(_frames(readings, name, suffix, options), suffix, str(file))
    decks = (deck_of(reading, name, tidied=options.tidied) for reading in readings)
    first = next(decks)
    every = chain([first], decks)
    if suffix == ".html":
        return encode_html(every, first.title, reveal=options.motion == "reveal")
    if suffix == ".pptx":
        return encode_slides(slides(every))
    pages = pdf_pages(every)
    if (page := next(pages, None)) is None:
        raise InputError(f"{name}: every element is skipped; make one a step in `inklay edit`")
    return encode_pdf(chain([page], pages), first.title)


def deck_of(reading: Reading, name: str, *, tidied: bool = False) -> Deck:
    if not tidied:
        return drawn_deck(reading.note, reading.plan, name)
    arrangement = replace(reading.plan.arrangement or Arrangement(), paged=False)
    return tidied_deck(reading.note, arrange(reading.plan, arrangement), name)


def _frames(
    readings: Iterable[Reading], name: str, suffix: str, options: ShowOptions
) -> Iterator[Frame]:
    (long_side, stride), size_wh = FILMS[suffix], None
    glides = options.motion == "glide"
    for reading in readings:
        deck = deck_of(reading, name, tidied=options.tidied and not glides)
        size_wh = size_wh or frame_size(deck, long_side)
        if glides:
            yield from gliding(deck, deck_of(reading, name, tidied=True), size_wh, stride)
        else:
            yield from appearing(deck, size_wh, stride)
