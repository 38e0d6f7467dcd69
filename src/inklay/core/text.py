"""Making text safe for where it goes, and laying out tables."""

import re
from collections.abc import Sequence

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return one line, with a space for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def xml_text(text: str) -> str:
    """Return the text with a space for each character that XML cannot hold."""
    return _NOT_XML.sub(" ", text)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Return a table under its first row, padded so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
