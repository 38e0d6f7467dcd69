"""Which ink is a mark between elements. Leaving out content is far worse than keeping a mark, so
the network's word is not enough: the ink must also have the shape of a divider or an arrow.
"""

from pathlib import Path

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import bounds, sizes
from inklay.core.groups import joined
from inklay.ink.arrows import DASH_GAP, find_links
from inklay.ink.masks import Components, dilated, majority, opened
from inklay.ink.note import Note
from inklay.segment.judge import judge

MAYBE_DIVIDER, LIKELY_DIVIDER, SURE_DIVIDER = 0.15, 0.45, 0.9
SHORTEST_DIVIDER = 4  # in line heights
CROSSING_SHARE = 0.6
THICKEST_LINE, THICKEST_BAND = 22, 46  # in working pixels; a band is, say, the edge of a notebook
# An arrow that stands free is known by its shape; one that touches other ink needs the network.
FREE_ARROW, SHORT_ARROW, TOUCHING_ARROW = 0.01, 0.15, 0.4
THICKEST_ARROW = 0.22  # its ink over the square of its extent
LARGEST_HEAD, HEAD_ROOM = 1.6, 0.2  # in line heights: its size, and the paper around it
WIDEST_SPRAWL = 2.6  # a stroke's length over its extent: 1 for a line, about 2 with a head


def mark_chances(note: Note, model: Path | None) -> Floats:
    """Return each atom's chance of being an arrow, a divider or a border. Words never are.

    The pieces of one long stroke sway each other, so that it is not left out in patches.
    """
    graph, verdict = judge(note, model)
    drawn = note.atoms.line < 0
    chance = verdict.chance("mark") * drawn
    kin = verdict.near * drawn[graph.neighbours] * np.sqrt(graph.mass)[graph.neighbours]
    own = 2 * np.sqrt(graph.mass)
    swayed = (own * chance + (kin * chance[graph.neighbours]).sum(axis=1)) / (own + kin.sum(axis=1))
    return np.asarray(swayed * drawn)


def find_dividers(note: Note, chance: Floats, crossing_share: float = CROSSING_SHARE) -> Mask:
    """Return the atoms of long, thin, solid or dashed lines that the network takes for marks."""
    maybe = chance > MAYBE_DIVIDER
    if not maybe.any():
        return maybe
    labels = note.atoms.labels[::2, ::2]
    inked = np.r_[False, maybe].take(labels)
    body = dilated(inked, DASH_GAP // 2 + 1)
    lines = Components.of(body)
    line, atom = lines.labels[inked], labels[inked] - 1
    likely = np.bincount(line, chance[atom] - LIKELY_DIVIDER, len(lines.areas)) > 0
    long = 2 * sizes(lines.boxes).max(axis=1) > SHORTEST_DIVIDER * note.line_height
    sure = np.bincount(line, chance[atom] - SURE_DIVIDER, len(lines.areas)) > 0
    thin = _no_thicker(lines, body, THICKEST_LINE)
    if (long & sure & ~thin).any():
        thin |= sure & _no_thicker(lines, body, THICKEST_BAND)
    home, tally = majority(atom, line, len(chance))
    found: Mask = (likely & long & thin)[home] & (tally > 0)
    if not found.any():
        return found
    stroke, shares = _stroke_shares(note, found)
    whole = (shares[stroke] > 0.7) & (stroke > 0) & (note.atoms.line < 0)
    # A stretch of a longer stroke is a frame's side, unless it crosses much of the page.
    crossing = (2 * sizes(lines.boxes) / note.working_wh).max(axis=1) > crossing_share
    return np.asarray(whole | (found & crossing[home]))


def find_arrows(note: Note, chance: Floats, element: Ints) -> Mask:
    """Return the atoms of arrows from one element to another; `element` is each atom's."""
    atoms = note.atoms
    maybe = (chance > TOUCHING_ARROW) | (_free_lines(note) & (chance > FREE_ARROW))
    maybe &= element >= 0
    found = np.zeros(len(atoms), bool)
    if not maybe.any():
        return found
    owners = np.r_[0, (element + 1) * ~maybe].astype(np.int32).take(atoms.labels)
    for link in find_links(note, owners, np.r_[False, maybe].take(atoms.labels)):
        held = np.unique(atoms.labels[link.pixels]) - 1
        length = np.hypot(*np.ptp(link.pixels, axis=1))
        slender = len(link.pixels[0]) < THICKEST_ARROW * length**2
        # A short squiggle looks much like an arrow, so there the network must agree.
        agreed = chance[held].mean() - SHORT_ARROW * (length < 2.5 * note.line_height)
        if slender and agreed > 0 and (link.is_arrow or link.chance * agreed > 0.12):
            found[held[maybe[held]]] = True
    return found


def find_heads(note: Note, marks: Mask) -> Mask:
    """Return the small, lone strokes at the ends of `marks`, which would stay behind as scraps."""
    atoms, unit = note.atoms, note.line_height
    heads = np.zeros(len(atoms), bool)
    if not marks.any():
        return heads
    near = atoms.gaps < np.where(marks, 2 * DASH_GAP, HEAD_ROOM * unit)
    piece = joined(len(atoms), np.argwhere(near & (marks[:, None] == marks)).tolist())
    meetings = np.argwhere((atoms.gaps < DASH_GAP) & ~marks[:, None] & marks)
    for head, shaft in np.unique(piece[meetings], axis=0):
        own = piece == head
        box, line = bounds(atoms.boxes[own]), bounds(atoms.boxes[piece == shaft])
        along = sizes(line).argmax()
        small = sizes(box).max() < min(LARGEST_HEAD * unit, sizes(line).max())
        at_end = not line[along] < box[along] < box[along + 2] < line[along + 2]
        if small and at_end:
            # The text detector takes a hollow head for a letter; a word has several strokes.
            strokes = note.strokes.labels[np.r_[False, own].take(atoms.labels)]
            areas = np.bincount(strokes)[1:]
            heads[own] |= areas.max(initial=0) > 0.9 * areas.sum()
    return heads


def _no_thicker(lines: Components, body: Mask, width: int) -> Mask:
    """Tell which lines are mostly within `width`; `body` is at half size, and dilated."""
    side = width // 2 + DASH_GAP + 2
    return np.asarray(lines.count(opened(body, side, side)) < 0.15 * lines.areas)


def _stroke_shares(note: Note, chosen: Mask) -> tuple[Ints, Floats]:
    """Return each atom's connected stroke, and the share of each stroke in `chosen` atoms."""
    strokes = note.strokes
    flat = np.flatnonzero(note.atoms.strokes & (note.atoms.labels > 0))
    stroke, atom = strokes.labels.take(flat), note.atoms.labels.take(flat) - 1
    shares = np.bincount(stroke, chosen[atom], len(strokes.areas)) / strokes.areas.clip(min=1)
    return majority(atom, stroke, len(chosen))[0], shares


def _free_lines(note: Note) -> Mask:
    """Return the atoms of strokes that are one open line on bare paper, with at most a head."""
    strokes, drawn = note.strokes, note.atoms.line < 0
    stroke, shares = _stroke_shares(note, drawn)
    inside = strokes.labels > 0
    rim = strokes.count(inside & dilated(~inside, 1))
    on_fill = strokes.count(inside & dilated(note.ink.mask & ~dilated(inside, 3), 5))
    extent = np.linalg.norm(sizes(strokes.boxes), axis=1)
    # Both sides of a line are rim, and a slanting side is more than a pixel deep.
    line = (rim / 2.5 < WIDEST_SPRAWL * extent) & (extent > 0.6 * note.line_height)
    free = line & (shares > 0.95) & (on_fill < 0.2 * strokes.areas)
    return np.asarray(free[stroke] & (stroke > 0) & drawn)
