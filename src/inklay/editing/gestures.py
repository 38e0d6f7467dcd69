"""From a rough gesture to the ink that it means. Results have a value for each ink pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.boxes import sizes
from inklay.core.errors import UsageError
from inklay.drawing.note import VectorNote
from inklay.ink.masks import Components, dilated, paint
from inklay.ink.note import Note
from inklay.ink.ownership import LARGEST_LETTER

# A gesture may miss this share of a run of words, or of a drawing, and still take it whole.
RUN_SLACK, DRAWING_SLACK = 0.25, 0.12
LEFTOVER = 0.04  # of an element's ink: less than this is not worth leaving behind
# In working pixels.
POINTER_REACH = 12
MARK_GAP = 4  # half of the widest gap inside one mark


@dataclass(frozen=True)
class InkPixels:
    """Every ink pixel of a note, with the things that it is part of; 0 stands for none."""

    note: Note
    flat: Ints  # its index in the flattened image
    rows: Ints
    columns: Ints
    letter: Ints
    run: Ints
    drawing: Ints

    @staticmethod
    def of(note: Note) -> InkPixels:
        at = np.nonzero(note.ink.mask)
        stroke, atom = note.strokes.labels[at], note.atoms.labels[at]
        letter = stroke * (sizes(note.strokes.boxes).max(axis=1) < LARGEST_LETTER)[stroke]
        if isinstance(note, VectorNote):  # an object is never divided
            letter = note.item_map[at]
        run = atom * np.r_[False, note.atoms.line >= 0][atom]
        drawing = Components.of(note.ink.mask).labels[at]
        return InkPixels(note, np.flatnonzero(note.ink.mask), at[0], at[1], letter, run, drawing)

    def read(self, image: Ints) -> Ints:
        return np.asarray(image.take(self.flat))

    def image(self, values: Ints) -> Ints:
        image = np.zeros(self.note.working_wh[::-1], values.dtype)
        image.ravel()[self.flat] = values
        return image

    def looped(self, loop: Floats, owners: Ints) -> Mask:
        """Return the ink inside a loop, without the slivers that it takes or leaves by mistake."""
        inside = self._whole_words(self.read(paint(self.note.ink.mask.shape, [loop])) > 0)
        taken = np.bincount(self.drawing, inside)
        share = taken / np.bincount(self.drawing).clip(min=1)
        grazed = (share < DRAWING_SLACK) & (taken < DRAWING_SLACK * taken.sum())
        inside = (inside | (share > 1 - DRAWING_SLACK)[self.drawing]) & ~grazed[self.drawing]
        inside |= (_shares(inside, owners) > 1 - LEFTOVER)[owners]
        if not inside.any():
            raise UsageError("There is no ink in that loop. Draw around what belongs together.")
        return np.asarray(inside)

    def cut_off(self, stroke: Floats, owners: Ints, count: int) -> Mask:
        """Return the ink on one side of a stroke, in the element that it divides most."""
        if np.ptp(stroke, axis=0).max() > POINTER_REACH:
            side = self._whole_words(self.read(_one_side(stroke, self.note.working_wh)) > 0)
            shares, samples = _shares(side, owners)[1 : count + 1], _resampled(stroke)
            divided = np.flatnonzero((shares > 0) & (shares < 1)) + 1
            crossed = [self._within(owners == label, samples) for label in divided]
            if any(crossed):
                return np.asarray(side & (owners == divided[np.argmax(crossed)]))
        raise UsageError("That line divides no element. Draw it right across one.")

    def touched(self, points: Floats, owners: Ints, count: int) -> Mask:
        """Return the marks under a pointer's way: each a run of words or a connected drawing."""
        way = np.zeros(self.note.working_wh[::-1], np.uint8)
        corners = np.vstack([points[:1], points]).round().astype(np.int32)
        cv2.polylines(way, [corners], False, (1,), 2 * POINTER_REACH if len(points) == 1 else 5)
        hits = np.flatnonzero(self.read(way))
        if not len(hits):
            raise UsageError("There is no ink there. Point at a line or a word.")
        if len(points) == 1:
            apart = np.hypot(self.columns[hits] - points[0, 0], self.rows[hits] - points[0, 1])
            hits = hits[[apart.argmin()]]
        drawn = self.run == 0
        cluster = self.read(
            cv2.connectedComponents(dilated(self.image(drawn), MARK_GAP).view("u1"))[1]
        )
        # Ink between the elements is in marks already. Words are negative, to differ from drawings.
        part = np.where(owners > count, 0, np.where(drawn, cluster, -self.run)).astype(np.int64)
        mark = part * (owners.max() + 1) + owners
        return np.isin(mark, np.unique(mark[hits]))

    def _whole_words(self, chosen: Mask) -> Mask:
        for groups, slack in ((self.letter, 0.5), (self.run, RUN_SLACK)):
            share = _shares(chosen, groups)
            share[0] = 0.5
            chosen = (chosen | (share > 1 - slack)[groups]) & ~(share < slack)[groups]
        return chosen

    def _within(self, ink: Mask, points: Floats) -> int:
        """Count the points that lie in the hull of some ink."""
        hull = cv2.convexHull(
            np.column_stack([self.columns[ink], self.rows[ink]])[::5].astype("i4")
        )
        return sum(cv2.pointPolygonTest(hull, point, False) > 0 for point in points.tolist())


def _shares(chosen: Mask, groups: Ints) -> Floats:
    return np.asarray(np.bincount(groups, chosen) / np.bincount(groups).clip(min=1))


def _resampled(stroke: Floats, count: int = 60) -> Floats:
    along = np.r_[0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(stops, along, stroke[:, axis]) for axis in (0, 1)])


def _one_side(stroke: Floats, size_wh: tuple[int, int]) -> Ints:
    """Return an image that is 1 on one side of a stroke, whose ends run straight on."""
    even, far = _resampled(stroke), 2.0 * sum(size_wh)
    # A hand hooks at the ends of a stroke, so their direction is taken from a sixth of it.
    headings = even[[-1, 0]] - even[[-11, 10]]
    ahead, behind = np.arctan2(headings[:, 1], headings[:, 0])
    angles = ahead + np.linspace(0, (behind - ahead) % (2 * np.pi), 7)
    arc = far * np.column_stack([np.cos(angles), np.sin(angles)])
    around = np.vstack([stroke, stroke[-1] + arc[:-1], stroke[0] + arc[-1]])
    return paint(size_wh[::-1], [around])
