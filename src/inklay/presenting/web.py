"""A presentation as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from inklay.compose.guides import guide_colour
from inklay.core.arrays import Floats
from inklay.core.boxes import relative_to, sizes
from inklay.core.colours import hex_colour
from inklay.formats.raster import encode_picture
from inklay.presenting.deck import Deck, Piece

PLAYER = Path(__file__).parent / "player"
LONGEST_WEBP_SIDE = 16_383
# In a phone's column, an element this share of the page's mean side fills the width.
FULL_COLUMN = 0.27


def script_source() -> str:
    """Return the player's script as a content security policy names it."""
    digest = hashlib.sha256(_file("player.js").encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def encode_html(decks: Iterable[Deck], title: str, *, reveal: bool) -> bytes:
    page = Template(_file("player.html")).substitute(
        title=escape(title),
        motion="reveal" if reveal else "zoom",
        notes="\n".join(map(_section, decks)),
        style=_file("player.css"),
        script=_file("player.js"),
        script_source=script_source(),
    )
    return page.encode(errors="replace")


def _file(name: str) -> str:
    return (PLAYER / name).read_text(encoding="utf-8")


def _section(deck: Deck) -> str:
    width, height = deck.size_wh
    ink = guide_colour("connector", deck.paper)
    colours = f"--paper:{hex_colour(deck.paper)};--ink:{hex_colour(ink)}"
    figures = "\n".join(_figure(deck, piece) for piece in deck.pieces)
    return (
        f'<section class="note" data-width="{width}" data-height="{height}" style="{colours}">\n'
        f'<h1 dir="auto">{escape(deck.title)}</h1>\n'
        f'<div class="stage">\n{figures}\n</div></section>'
    )


def _figure(deck: Deck, piece: Piece) -> str:
    suffix = "webp" if max(piece.picture.size) <= LONGEST_WEBP_SIDE else "png"
    data = base64.b64encode(encode_picture(piece.picture, f".{suffix}")).decode()
    # The caption says what written elements say.
    alt = piece.alt if piece.element and not piece.lines else ""
    share = sizes(piece.box)[0] / np.sqrt(sizes(deck.frame).prod()) / FULL_COLUMN
    spans = "\n".join(
        f'<span dir="auto" style="{_place(piece.box, box)}">{escape(text)}</span>'
        for text, box in piece.lines
    )
    return (
        f'<figure class="{"element" if piece.element else "between"}" data-step="{piece.step}" '
        f'style="{_place(deck.frame, piece.box)};--share:{min(share, 1):.1%}">'
        f'<img alt="{alt}" width="{piece.picture.width}" height="{piece.picture.height}" '
        f'src="data:image/{suffix};base64,{data}">'
        f"{f'<figcaption>{spans}</figcaption>' if spans else ''}</figure>"
    )


def _place(frame: Floats, box: Floats) -> str:
    unit = relative_to(frame, box)
    values = zip("xywh", (*unit[:2], *sizes(unit)), strict=True)
    return ";".join(f"--{name}:{value:.3%}" for name, value in values)
