"""An outline in Markdown: the title, then each element's words and picture."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import quote

from PIL import Image

from inklay.formats.raster import encode_picture
from inklay.presenting.deck import Deck, Piece

_BULLET = re.compile(r"^(?:[•·▪◦]\s*|[-–*]\s+|[-–](?=[^\W\d]))")
_ANY_BULLET = re.compile(r"^[•·▪◦*–-](?![*–-])\s*")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~$#]|&(?=#?\w+;)|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


@dataclass
class Outline:
    """Markdown, and the PNG files that it links to, by their paths from the Markdown file."""

    text: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)


def outline_of(decks: Iterable[Deck], folder: str | None) -> Outline:
    """Return the outline, with its pictures in `folder`; without one, it has words only."""
    outline, blocks = Outline(), []
    for deck in decks:
        blocks.append(f"# {_escaped(deck.title)}")
        for piece in deck.elements:
            blocks += _words(piece, deck.title)
            if folder is not None:
                path = f"{folder}/{len(outline.pictures) + 1:02}.png"
                picture = Image.new("RGB", piece.picture.size, deck.paper)
                picture.paste(piece.picture, mask=piece.picture)
                outline.pictures[path] = encode_picture(picture, ".png")
                alt = piece.heading or "A drawing"
                blocks.append(f"![{_escaped(alt)}]({quote(path, errors='surrogateescape')})")
    outline.text = "\n\n".join(blocks) + "\n"
    return outline


def _words(piece: Piece, title: str) -> list[str]:
    """Return an element's heading, paragraphs and lists."""
    assert piece.element
    lines, blocks = piece.text.splitlines(), []
    if piece.element.role == "title" and title in lines:
        lines.remove(title)
    elif piece.element.role == "body" and piece.heading in lines[:2]:
        at = lines.index(piece.heading) + 1  # a number may stand on a line before it
        if not _BULLET.match(piece.heading):
            blocks.append(f"## {_escaped(' '.join(lines[:at]))}")
            lines = lines[at:]
    # Outside a list, a dash before a digit is a minus.
    bullet = _ANY_BULLET if any(map(_BULLET.match, lines)) else _BULLET
    marked = [
        f"- {_escaped(bullet.sub('', line))}" if bullet.match(line) else _escaped(line)
        for line in lines
    ]
    return blocks + (["\n".join(marked)] if marked else [])


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: f"\\{match[0]}", " ".join(text.split()))
