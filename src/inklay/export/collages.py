"""A tidied page as separate, movable pictures: in SVG, on a slide or on an Excalidraw board."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inklay.compose.cutouts import Cutter
from inklay.compose.guides import guide_picture
from inklay.compose.page import page_count
from inklay.core.colours import WHITE, Colour
from inklay.core.drawing import Edit, Move
from inklay.core.plan import Guide, Plan, as_box
from inklay.export.edits import sign_of
from inklay.formats.drawings import markup
from inklay.formats.drawings.excalidraw_files import SceneFile
from inklay.formats.drawings.excalidraw_new import picture_scene
from inklay.formats.raster import encode_picture
from inklay.formats.slides import Slide, SlidePicture
from inklay.ink.note import Note
from inklay.ink.words import with_text

PAGE_GAP = 60  # between pages on one board, in pixels


@dataclass(frozen=True)
class Collage:
    """A page of separate pictures, in reading order."""

    size_wh: tuple[int, int]
    paper: Colour
    pictures: list[SlidePicture]
    guides: Sequence[Guide] = ()


def collages_of(note: Note, plan: Plan | None) -> Iterator[Collage]:
    if plan is None:
        whole = SlidePicture(note.page.picture, as_box((0, 0, *note.size_wh)), "")
        yield Collage(note.size_wh, WHITE, [whole])
        return
    plan, cutter = with_text(note, plan), Cutter(note, plan)
    assert plan.canvas
    for page in range(page_count(plan)):
        pictures = []
        for index, element in enumerate(plan.elements):
            if (element.page or 0) == page:
                cutout = cutter.cut(index, element.target)
                pictures.append(SlidePicture(cutout.picture, cutout.box, element.text or ""))
        guides = [guide for guide in plan.guides if guide.page == page and guide.points]
        yield Collage(plan.canvas, note.ink.paper.colour, pictures, guides)


def as_svg(collage: Collage) -> str:
    parts = [markup.signs_markup(sign_of(guide, collage.paper) for guide in collage.guides)]
    for number, item in enumerate(collage.pictures, 1):
        title = markup.tag("title", markup.escaped(item.alt)) if item.alt else ""
        picture = markup.picture(item.box, markup.data_url(encode_picture(item.picture, ".png")))
        parts.append(markup.tag("g", title + picture, id=f"element-{number}"))
    window = np.array([0, 0, *collage.size_wh])
    return markup.document("".join(parts), window, collage.size_wh, collage.paper)


def as_slide(collage: Collage) -> Slide:
    pictures = list(collage.pictures)
    for guide in collage.guides:
        picture, box = guide_picture(guide, collage.paper)
        pictures.append(SlidePicture(picture, as_box(box), guide.label or "Arrow"))
    words = [item.alt for item in collage.pictures if item.alt]
    title = words[0].split("\n")[0] if words else ""
    return Slide(collage.size_wh, collage.paper, pictures, title, "\n\n".join(words))


def encode_board(collages: Iterable[Collage], suffix: str) -> bytes:
    pictures, signs, top, papers = [], [], 0, []
    for collage in collages:
        down = Move(1, 0, top)
        pictures += [
            (encode_picture(item.picture, ".png"), down.of(np.array(item.box)), item.alt)
            for item in collage.pictures
        ]
        signs += [sign_of(guide, collage.paper, down) for guide in collage.guides]
        top += collage.size_wh[1] + PAGE_GAP
        papers.append(collage.paper)
    file = SceneFile(picture_scene(pictures, papers[0]))
    return file.encode([file.pages[0].edited(Edit({}, signs=signs))], suffix)
