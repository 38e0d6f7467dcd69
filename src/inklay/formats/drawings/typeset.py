"""Lines of typed text, as boxes and as SVG that fills those boxes whatever the font."""

from dataclasses import dataclass

from inklay.core.drawing import TextLine
from inklay.core.quads import corners_of
from inklay.formats.drawings.fonts import FALLBACK_FONTS, is_monospaced, text_width
from inklay.formats.drawings.markup import escaped, tag


@dataclass(frozen=True)
class Paragraph:
    text: str
    font: str
    size: float
    left: float
    top: float
    leading: float
    stretch: float = 1.0  # of the bundled font's widths
    box_width: float = 0.0
    align: float = 0.0  # from 0 for the left of the box to 1 for its right

    @property
    def widths(self) -> list[float]:
        fixed, em = is_monospaced(self.font), self.size * self.stretch
        return [em * text_width(row, monospaced=fixed) for row in self._rows]

    @property
    def _rows(self) -> list[str]:
        return self.text.expandtabs().split("\n")

    @property
    def lines(self) -> list[TextLine]:
        """The lines that are not blank, without the spaces around them."""
        lines = []
        fixed, em = is_monospaced(self.font), self.size * self.stretch
        for index, (row, width) in enumerate(zip(self._rows, self.widths, strict=True)):
            if words := row.strip():
                indent = em * text_width(row[: row.index(words)], monospaced=fixed)
                left = self.left + self.align * (self.box_width - width) + indent
                right = left + em * text_width(words, monospaced=fixed)
                top = self.top + index * self.leading
                lines.append(TextLine(corners_of((left, top, right, top + self.leading)), words))
        return lines

    def markup(self, colour: str) -> str:
        rows = "".join(
            tag(
                "text",
                escaped(words),
                x=left,
                y=(top + bottom) / 2 + 0.33 * self.size,
                textLength=right - left if len(words) > 1 else None,
                lengthAdjust="spacingAndGlyphs",
                **{"xml:space": "preserve"},
            )
            for corners, words in self.lines
            for (left, top), (right, bottom) in [corners[::2].tolist()]
        )
        fixed = "Liberation Mono, Courier New, " if is_monospaced(self.font) else ""
        name = "".join(letter for letter in self.font if letter.isalnum() or letter in " -")
        family = f"'{name or 'Sans'}', {fixed}{FALLBACK_FONTS}"
        return tag("g", rows, font_family=family, font_size=self.size, fill=colour, stroke="none")
