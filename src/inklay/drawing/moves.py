"""How objects move when their element goes to a target, and what they look like there."""

import numpy as np
from PIL import Image

from inklay.core.arrays import Floats
from inklay.core.boxes import bounds, centres, grown, sizes
from inklay.core.drawing import Move
from inklay.core.plan import Plan
from inklay.drawing.bundles import dividers
from inklay.drawing.elements import side_for
from inklay.drawing.holders import holders
from inklay.drawing.note import VectorNote
from inklay.formats.drawings.limits import reading
from inklay.formats.drawings.markup import tag
from inklay.formats.drawings.paint import paint

SPILL = 3  # pixels around a cutout, for mitred corners and soft edges


def fitting(box: Floats, target: Floats) -> Move:
    """Return the move that centres `box` in `target`, as large as fits."""
    scale = float((sizes(target) / sizes(box).clip(min=1e-9)).min())
    return Move(scale, *(centres(target) - scale * centres(box)).tolist())


class Mover:
    """Knows the objects of one plan's elements. Lengths are in the page's pixels."""

    def __init__(self, note: VectorNote, plan: Plan) -> None:
        self.note, self.plan, self.holder = note, plan, holders(note, plan)

    def moves(self, index: int, target: Floats) -> dict[int, Move]:
        """Return the move of each item of an element whose box is to become `target`."""
        box, held = np.array(self.plan.elements[index].box), np.flatnonzero(self.holder == index)
        whole = fitting(box, target)
        moves = dict.fromkeys(held.tolist(), whole)
        outside = ((self.note.boxes[held] - box) * (-1, -1, 1, 1) > 1).any(axis=1)
        for at in held[outside & dividers(self.note)[held]] if outside.any() else ():
            moves[at] = _along_side(self.note.boxes[at], box).then(whole)
        return moves

    def cut(self, index: int, target: Floats) -> tuple[Image.Image, tuple[int, int]]:
        """Return an element drawn on transparency at `target`, and its top left corner."""
        moves, page = self.moves(index, target), self.note.page
        if not moves:
            return Image.new("RGBA", (1, 1)), (round(target[0]), round(target[1]))
        whole = fitting(np.array(self.plan.elements[index].box), target)
        limit = whole.of(np.array([0, 0, *page.size_wh]))
        window = bounds(np.array([target, *(m.of(self.note.boxes[at]) for at, m in moves.items())]))
        window = grown(window.clip(np.tile(limit[:2], 2), np.tile(limit[2:], 2)), SPILL).round()
        groups = []
        with reading(page.name):
            for move in dict.fromkeys(moves.values()):
                scale, x, y = page.to_pixels.then(move)
                inner = page.drawing.markup(at for at in moves if moves[at] == move)
                groups.append(tag("g", inner, transform=f"matrix({scale} 0 0 {scale} {x} {y})"))
            picture = paint("".join(groups), window, sizes(window).astype(int), None)
        return picture, (int(window[0]), int(window[1]))


def _along_side(divider: Floats, box: Floats) -> Move:
    """Return the move that lays a divider just inside the nearest side of its element's box."""
    side = side_for(divider, box)
    across, along = side % 2, 1 - side % 2
    scale = min(1.0, float(sizes(box)[along] / sizes(divider)[along]))
    shift = centres(box) - scale * centres(divider)
    shift[across] = box[side] - scale * divider[side]
    return Move(scale, *shift.tolist())
