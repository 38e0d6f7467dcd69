"""A PDF's invisible text, which makes pictures of writing searchable in any script.

One font draws every character as the same unseen glyph, and its ToUnicode map says what each
stands for. So no font for the script itself is needed.
"""

import re
import unicodedata
from typing import Any

from inklay.core.plan import Box

FONT = "Words"
MAX_CHARACTERS = 0xFFFF
MAP_BLOCK = 100  # the most entries that a `bfchar` block may have
GLYPH_WIDTH, DESCENT = 0.5, 0.2  # of the font's size
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D"}
_RIGHTWARD = re.compile("L[^R]*[LD]|D+")


class TextLayer:
    """Writes on a ReportLab canvas. Call `finish` before the canvas is saved."""

    def __init__(self, canvas: Any) -> None:
        self._canvas = canvas
        self._codes: dict[str, int] = {}

    def write(self, text: str, box: Box) -> None:
        """Stretch a line over `box`, which is in points from the page's bottom left."""
        letters = _left_to_right("".join(c for c in text if unicodedata.category(c) != "Cs"))
        if not letters.strip():
            return
        left, bottom, right, top = box
        for letter in letters:
            self._codes.setdefault(letter, min(len(self._codes) + 1, MAX_CHARACTERS))
        codes = "".join(f"{self._codes[letter]:04X}" for letter in letters)
        size = max(top - bottom, 0.1)
        stretch = 100 * (right - left) / (len(letters) * GLYPH_WIDTH * size)
        self._canvas.addLiteral(
            f"q BT 3 Tr /{FONT} {size:.2f} Tf {stretch:.2f} Tz "
            f"{left:.2f} {bottom + DESCENT * size:.2f} Td <{codes}> Tj ET Q"
        )

    def finish(self) -> None:
        from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFStream
        from reportlab.pdfbase.ttfonts import TTFontFile

        if not self._codes:
            return
        document = self._canvas._doc  # ReportLab has no public way to add a composite font

        def stream(content: bytes, **fields: object) -> Any:
            return document.Reference(PDFStream(PDFDictionary(fields), content))

        def entry(**fields: object) -> Any:
            return document.Reference(PDFDictionary(fields))

        # PDFium passes over text whose glyphs are empty, so the one glyph has a shape.
        glyphs = TTFontFile("Vera.ttf").makeSubset([ord("l")])
        descent = round(1000 * DESCENT)
        descriptor = entry(
            Type="/FontDescriptor",
            FontName=f"/{FONT}",
            FontFile2=stream(glyphs, Length1=len(glyphs)),
            FontBBox=f"[0 {-descent} 1000 {1000 - descent}]",
            Ascent=1000 - descent,
            Descent=-descent,
            CapHeight=700,
            Flags=5,
            ItalicAngle=0,
            StemV=80,
        )
        face = entry(
            Type="/Font",
            Subtype="/CIDFontType2",
            BaseFont=f"/{FONT}",
            CIDSystemInfo="<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
            CIDToGIDMap=stream(b"\0\1" * (len(self._codes) + 1)),
            DW=round(1000 * GLYPH_WIDTH),
            FontDescriptor=descriptor,
        )
        document.idToObject["BasicFonts"].dict[FONT] = entry(
            Type="/Font",
            Subtype="/Type0",
            BaseFont=f"/{FONT}",
            Encoding="/Identity-H",
            DescendantFonts=b"[%b]" % face.format(document),
            ToUnicode=stream(self._unicode_map()),
        )

    def _unicode_map(self) -> bytes:
        pairs = [
            f"<{code:04X}> <{letter.encode('utf-16-be').hex()}>"
            for letter, code in self._codes.items()
        ]
        blocks = [pairs[start : start + MAP_BLOCK] for start in range(0, len(pairs), MAP_BLOCK)]
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <FFFF> endcodespacerange",
            *("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]) for block in blocks),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
        return "\n".join(lines).encode()


def _left_to_right(line: str) -> str:
    """Return a line's characters as they stand on the page, which is how viewers expect them."""
    kinds = "".join(_DIRECTIONS.get(unicodedata.bidirectional(c), " ") for c in line)
    letters = list(line)
    leftward = kinds.lstrip(" D").startswith("R")
    # Runs that read to the right are turned twice.
    for outer in re.finditer(".+" if leftward else "R[^L]*R", kinds):
        for run in (*_RIGHTWARD.finditer(kinds, *outer.span()), outer):
            letters[run.start() : run.end()] = letters[run.start() : run.end()][::-1]
    return "".join(letters)
