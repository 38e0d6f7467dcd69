"""The changes that turn a drawing into its tidied page."""

import numpy as np

from inklay.arrange.routes import route
from inklay.compose.guides import arrow_lines, guide_colour
from inklay.compose.page import page_count
from inklay.core.arrays import Floats
from inklay.core.boxes import bounds, sizes
from inklay.core.colours import Colour
from inklay.core.drawing import STILL, Drawing, Edit, Move, Sign
from inklay.core.options import A4_DPI
from inklay.core.plan import Guide, Plan
from inklay.drawing.moves import Mover
from inklay.drawing.note import VectorNote
from inklay.formats.drawings.limits import reading

ARROW_CLEARANCE = 12  # in canvas pixels
PARKING_GAP = 0.1  # of the canvas's width


def tidied_drawing(note: VectorNote, plan: Plan) -> Drawing:
    """Return the drawing as an arranged plan has it. Several pages come one below the other."""
    assert plan.canvas
    if note.annotates:
        return note.drawing
    canvas = np.array([0, 0, plan.canvas[0], plan.canvas[1] * page_count(plan)], float)
    down = np.array([0, plan.canvas[1]] * 2)
    targets = plan.targets + np.outer([e.page or 0 for e in plan.elements], down)
    mover = Mover(note, plan)
    moves: dict[int, Move] = {}
    for index, target in enumerate(targets):
        moves |= mover.moves(index, target)
    moves |= _parked(note, mover, canvas)
    routes = _routes(note, moves, mover, targets, canvas)

    to_pixels, to_units = note.page.to_pixels, _canvas_to_units(note, plan)
    in_units = {move: _rounded(to_pixels.then(move).then(to_units)) for move in set(moves.values())}
    same_page = to_units == to_pixels.inverse and (canvas[2:] == note.size_wh).all()
    # Only guides that were asked for by name become objects of the author's file.
    asked = plan.arrangement and plan.arrangement.guides != "auto"
    guides = [guide for guide in plan.guides if asked and guide.kind != "connector"]
    edit = Edit(
        {at: in_units[move] for at, move in moves.items()},
        None if same_page else to_units.of(canvas),
        {at: to_units.of(corners) for at, corners in routes.items()},
        [
            sign_of(
                guide, note.drawing.paper, Move(1, 0, guide.page * plan.canvas[1]).then(to_units)
            )
            for guide in guides
            if guide.points
        ],
    )
    with reading(note.page.name):
        return note.drawing.edited(edit)


def sign_of(guide: Guide, paper: Colour, move: Move = STILL) -> Sign:
    lines = [move.of(line) for line in arrow_lines(guide) or [np.array(guide.points)]]
    return Sign(lines, guide.size * move.scale, guide_colour(guide.kind, paper), guide.label)


def _canvas_to_units(note: VectorNote, plan: Plan) -> Move:
    size, drawing = plan.arrangement.size if plan.arrangement else "same", note.drawing
    if size == "same":
        return note.page.to_pixels.inverse
    scale = drawing.units_per_inch / A4_DPI if size == "a4" else 1 / drawing.pixels_per_unit
    return Move(scale, *drawing.area[:2].tolist())


def _rounded(move: Move) -> Move:
    """Drop arithmetic's noise, so that an element that stays is not rewritten."""
    return Move(round(move.scale, 12), round(move.x, 7), round(move.y, 7))


def _parked(note: VectorNote, mover: Mover, canvas: Floats) -> dict[int, Move]:
    """Keep what lay off the page off it, and put what the user removed to its right."""
    growth = (canvas[2:] - note.size_wh).clip(min=0)
    moves = {}
    for at in np.flatnonzero((mover.holder < 0) & ~note.on_page).tolist():
        moves[at] = Move(1, *(growth * (note.boxes[at, :2] > note.size_wh)).tolist())
    if (removed := mover.holder >= len(mover.plan.elements)).any():
        aside = Move(1, (1 + PARKING_GAP) * canvas[2] - bounds(note.boxes[removed])[0], 0)
        moves |= dict.fromkeys(np.flatnonzero(removed).tolist(), aside)
    return moves


def _routes(
    note: VectorNote, moves: dict[int, Move], mover: Mover, targets: Floats, canvas: Floats
) -> dict[int, Floats]:
    """Return new corners for each arrow whose ends move apart, and give the arrow a move."""
    routes, links = {}, note.content.links
    for arrow, start, end in links:
        move = moves.setdefault(arrow, moves.get(start, STILL))
        if move == moves.get(start) == moves.get(end) or not note.on_page[arrow]:
            continue
        ends = np.array([moves.get(at, STILL).of(note.boxes[at]) for at in (start, end)])
        others = targets[~np.isin(np.arange(len(targets)), mover.holder[[start, end]])]
        room = sizes(bounds(np.vstack([canvas, ends])))
        corners = route(np.vstack([ends, others]), 0, 1, ARROW_CLEARANCE, room)
        routes[arrow] = _touching(corners, ends)
    for label, container in note.content.ties:
        if container in moves:
            moves.setdefault(label, moves[container])
    return routes


def _touching(corners: Floats, ends: Floats) -> Floats:
    """A guide stops well short of its elements, where a bound arrow runs up to them."""
    corners = np.vstack([corners, corners]) if len(corners) < 2 else corners.copy()
    reach = ARROW_CLEARANCE / 3
    corners[[0, -1]] = corners[[0, -1]].clip(ends[:, :2] - reach, ends[:, 2:] + reach)
    return corners
