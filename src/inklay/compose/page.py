"""The tidied page."""

from PIL import Image

from inklay.compose.cutouts import Cutter
from inklay.compose.guides import draw_guides
from inklay.core.plan import Plan
from inklay.ink.note import Note


def page_count(plan: Plan) -> int:
    return 1 + max((element.page or 0 for element in plan.elements), default=0)


def render(note: Note, plan: Plan) -> list[Image.Image]:
    """Return the pictures of an arranged plan: one, unless it continues on further pages."""
    assert plan.canvas
    paper, cutter = note.ink.paper.colour, Cutter(note, plan)
    pictures = [Image.new("RGB", plan.canvas, paper) for _ in range(page_count(plan))]
    for number, picture in enumerate(pictures):
        draw_guides(picture, (guide for guide in plan.guides if guide.page == number), paper)
    for index, element in enumerate(plan.elements):
        cutout = cutter.cut(index, element.target)
        pictures[element.page or 0].paste(cutout.picture, cutout.corner, cutout.picture)
    return pictures
