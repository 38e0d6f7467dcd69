"""Atoms: the pieces of ink that are grouped into elements. Nothing is cut finer than an atom."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.quads import quad_sides
from inklay.ink.frontiers import Frontiers
from inklay.ink.masks import Components, dilated, majority, paint, spread, square
from inklay.ink.runs import RowRuns, label_boxes
from inklay.ink.separate import Ink

# In working pixels.
WIDEST_STROKE = 15
TILE = 64  # long strokes are cut into tiles, since an arrow often touches the frames it joins
FILL_TILE = 96
SMALLEST_ATOM = 14
SPECK_REACH = 12
MAX_ATOMS = 1500
STROKE_CONTRAST = 32
TOUCHING = 3
WORD_GAP = 0.8  # in line heights; the detector sometimes runs a line on into the next column


@dataclass(frozen=True)
class Atoms:
    """A division of all the ink. Arrays have a row for each atom; `labels` counts them from 1."""

    labels: Ints  # image; 0 where there is no ink
    nearest: Ints  # image; the label of the nearest ink
    distance: Floats  # image; how far that ink is
    boxes: Floats
    line: Ints  # the text line that the atom is part of, or -1
    strokes: Mask  # image; ink that is thin, as against fills

    @staticmethod
    def of(labels: Ints, line: Ints, strokes: Mask) -> Atoms:
        """Return the atoms of a label image in which every label from 1 up has pixels."""
        return Atoms(labels, *spread(labels), label_boxes(labels, len(line)), line, strokes)

    def __len__(self) -> int:
        return len(self.line)

    @cached_property
    def frontiers(self) -> Frontiers:
        """Where the atoms' lands meet, on every second pixel."""
        return Frontiers.of(self.nearest[::2, ::2], len(self))

    @cached_property
    def gaps(self) -> Floats:
        """The paper between each two atoms that face each other, or infinity."""
        return self.frontiers.least(2 * self.distance[::2, ::2])

    @cached_property
    def seams(self) -> Floats:
        """Along how many pixels the inks of each two atoms touch."""
        return 2 * self.frontiers.total(self.labels[::2, ::2] > 0)


def find_strokes(ink: Ink) -> Mask:
    ridges = cv2.morphologyEx(ink.strength, cv2.MORPH_TOPHAT, square(WIDEST_STROKE))
    near = cv2.dilate(ridges, square(5))
    return np.asarray((ridges > STROKE_CONTRAST) & (ridges > near // 3))


def find_atoms(ink: Ink, parts: Components, lines: Floats) -> Atoms:
    """Divide the ink into runs of words, other strokes, and fills. `parts` are the strokes."""
    mask, strokes = ink.mask, parts.labels > 0
    labels, line_of = _word_runs(parts, strokes, lines)
    count = len(line_of)
    in_line = paint(mask.shape, lines) > 0
    fills = mask & ~dilated(strokes, 3) & ~(in_line & dilated(labels > 0, 8))
    for rest, tile in ((strokes & (labels == 0), TILE), (fills, FILL_TILE)):
        pieces = _tiled(rest, tile)
        np.add(labels, pieces + count, out=labels, where=pieces > 0)
        count += int(pieces.max())

    areas = RowRuns.of(labels).areas(count + 1)
    areas[0] = 0
    is_text = np.arange(count + 1) <= len(line_of)
    solid = areas >= np.where(is_text, 1, SMALLEST_ATOM)
    # A speck joins the ink beside it. One that stands alone, such as a dot of a path, is an atom.
    attended = dilated(solid.take(labels), SPECK_REACH)
    alone = np.bincount(labels[~attended & mask], minlength=count + 1) > 0
    solid |= alone & (areas >= 4)
    solid[np.argsort(-areas, kind="stable")[MAX_ATOMS:]] = False
    renumbered = (np.cumsum(solid) * solid).astype(np.int32)
    nearest, distance = spread(renumbered.take(labels))
    line = np.append(line_of, np.full(count - len(line_of), -1))[solid[1:]]
    labels = nearest * mask
    return Atoms(labels, nearest, distance, label_boxes(labels, len(line)), line, strokes)


def _word_runs(parts: Components, strokes: Mask, lines: Floats) -> tuple[Ints, Ints]:
    """Return a label image of the runs of words, and each run's line."""
    labels = np.zeros(strokes.shape, np.int32)
    if not len(lines):
        return labels, np.zeros(0, int)
    heights = quad_sides(lines)[:, 1]
    # Lines overlap at their edges, so each one's middle band is painted last.
    bands = lines + 0.25 * (lines[:, ::-1] - lines)
    # A tall line is often a false one across a drawing, so it must not take from the others.
    by_height = np.argsort(-heights, kind="stable")
    names = np.tile(by_height + 1, 2)
    ys, xs = np.divmod(np.flatnonzero(strokes), strokes.shape[1])
    here = paint(strokes.shape, [*lines[by_height], *bands[by_height]], names)[ys, xs]
    in_band = paint(strokes.shape, bands)[ys, xs] > 0
    part = parts.labels[ys, xs]
    winner, tally = majority(part[here > 0], here[here > 0], len(parts.areas))
    whole = tally > 0.7 * parts.areas
    # Letters that touch a frame or each other across lines are cut along the line's edge.
    crossing = np.bincount(part[in_band], minlength=len(parts.areas))
    cut = ~whole & (crossing > 0.08 * np.r_[np.inf, heights][winner] ** 2)
    line = np.where(whole[part], winner[part], here * cut[part]) - 1
    ys, xs, line = ys[line >= 0], xs[line >= 0], line[line >= 0]

    along = lines[:, 1] - lines[:, 0]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    position = xs * along[line, 0] + ys * along[line, 1]
    order = np.argsort(line * 1e5 + position)
    line, position = line[order], position[order]
    gap = np.diff(position, prepend=0) > WORD_GAP * heights[line]
    starts = (np.diff(line, prepend=-1) > 0) | gap
    labels[ys[order], xs[order]] = np.cumsum(starts)
    return labels, line[starts]


def _tiled(mask: Mask, tile: int) -> Ints:
    """Label the connected parts, cutting large ones along a grid. Grid lines stay unlabelled."""
    parts = Components.of(mask)
    large = (parts.boxes[:, 2:] - parts.boxes[:, :2]).max(axis=1) > 1.5 * tile
    large[0] = False
    cut = mask.copy()
    cut[::tile] &= ~large[parts.labels[::tile]]
    cut[:, ::tile] &= ~large[parts.labels[:, ::tile]]
    return cv2.connectedComponents(cut.view(np.uint8))[1]
