"""PowerPoint: slides of movable pictures, with alt text and speaker notes."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from inklay.core.archives import encode_zip
from inklay.core.boxes import fitted_into
from inklay.core.plan import Box
from inklay.core.text import xml_text
from inklay.formats.raster import encode_picture

LONG_SIDE_EMU = 12_192_000  # PowerPoint's own wide slide
SHORTEST_SIDE_EMU = 914_400  # it opens no smaller one
TITLE_ONLY_LAYOUT = 5


@dataclass(frozen=True)
class SlidePicture:
    picture: Image.Image
    box: Box  # in the slide's pixels
    alt: str


@dataclass(frozen=True)
class Slide:
    size_wh: tuple[int, int]
    paper: tuple[int, int, int]
    pictures: Sequence[SlidePicture]
    title: str = ""  # not drawn; it names the slide in the outline and for screen readers
    notes: str = ""


def encode_slides(slides: Iterable[Slide]) -> bytes:
    """Return a PPTX file. It has the first slide's shape, and the others are fitted into that."""
    from pptx import Presentation

    deck: Any = Presentation()
    for index, slide in enumerate(slides):
        if index == 0:
            sides = np.array(slide.size_wh) * LONG_SIDE_EMU / max(slide.size_wh)
            deck.slide_width, deck.slide_height = map(int, sides.clip(min=SHORTEST_SIDE_EMU))
            deck.element.sldSz.attrib.pop("type", None)  # the template says 4:3
            about = deck.core_properties
            about.title, about.comments, about.last_modified_by = (
                xml_text(slide.title)[:255],
                "",
                "",
            )
        _add(deck, slide)
    buffer = io.BytesIO()
    deck.save(buffer)
    with zipfile.ZipFile(buffer) as saved:
        return encode_zip((name, saved.read(name)) for name in saved.namelist())


def _add(deck: Any, slide: Slide) -> None:
    from pptx.dml.color import RGBColor

    paper = RGBColor(*slide.paper)  # type: ignore[no-untyped-call]
    made = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY_LAYOUT])
    made.background.fill.solid()
    made.background.fill.fore_color.rgb = paper
    title, room = made.shapes.title, np.array([0, 0, deck.slide_width, deck.slide_height])
    title.text = xml_text(slide.title)
    title.left, title.top, title.width, title.height = 0, 0, int(room[2]), int(room[3] // 8)
    title.element.nvSpPr.cNvPr.set("hidden", "1")
    for run in (run for paragraph in title.text_frame.paragraphs for run in paragraph.runs):
        run.font.color.rgb = paper  # LibreOffice draws a hidden title too
    boxes = np.array([item.box for item in slide.pictures]).reshape(-1, 4)
    placed = fitted_into(boxes, np.array([0, 0, *slide.size_wh]), room).astype(int).tolist()
    for item, (left, top, right, bottom) in zip(slide.pictures, placed, strict=True):
        png = io.BytesIO(encode_picture(item.picture, ".png"))
        shape = made.shapes.add_picture(png, left, top, max(right - left, 1), max(bottom - top, 1))
        shape.element.nvPicPr.cNvPr.set("descr", xml_text(item.alt))
    if slide.notes:
        made.notes_slide.notes_text_frame.text = xml_text(slide.notes)
