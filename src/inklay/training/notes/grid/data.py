"""Examples for the paper's network: encoded pictures, 3×3 orders, and the paper's augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from inklay.core.arrays import Floats, Pixels
from inklay.core.boxes import centres, sizes
from inklay.core.cells import cell_boxes, cell_path
from inklay.core.options import Arrangement
from inklay.core.plan import Plan
from inklay.core.quads import corners_of, quad_boxes
from inklay.ink.masks import Components, paint, resized
from inklay.ink.note import Note
from inklay.order.grid import PICTURE_SIDE, encoder_inputs
from inklay.training.notes.grid.encoder import GridEncoder

SIDE = PICTURE_SIDE
SHRINKS = (1, 1, 1, 1, 2 / 3, 1 / 2)
REGION_COVER = 0.08  # of a local cell


@dataclass(frozen=True)
class GridNote:
    """What the network may know of a note. Boxes are on the unit page."""

    pixels: Pixels
    aspect: float
    lines: Floats
    texts: list[str]
    elements: Floats
    path: tuple[int, ...]

    @staticmethod
    def of(note: Note, plan: Plan) -> GridNote:
        """The order is the plan's `meta.cells`, as in "1,2,3,6,5,4,7,8,9", or its elements'."""
        read = [element.role != "credit" for element in plan.elements]
        boxes = plan.boxes[read] / (note.size_wh * 2)
        path = Arrangement(path=str(plan.meta.get("cells", "auto"))).cells or cell_path(boxes)
        lines = quad_boxes(note.lines) / (note.working_wh * 2)
        pixels = resized(note.ink.on_white, (SIDE, SIDE))
        return GridNote(
            pixels, plan.width / plan.height, lines, note.words(range(len(lines))), boxes, path
        )


def encoded(note: GridNote, encoder: GridEncoder) -> tuple[Tensor, ...]:
    """Return a note's maps of graphics and words, its one-hot path and its text regions."""
    inputs = encoder_inputs(note.pixels, note.aspect, note.lines, note.texts, encoder.vocabulary)
    graphics, words = encoder(*map(torch.from_numpy, inputs.values()))
    regions = torch.from_numpy(_text_regions(note.lines))
    return graphics[0].half(), words[0].half(), torch.eye(9)[list(note.path)], regions


def augmented(note: GridNote, rng: np.random.Generator) -> GridNote:
    """Resize some elements by up to a fifth, then at times put the note small on an empty page."""
    pixels = note.pixels.copy()
    for box in note.elements[rng.random(len(note.elements)) < 0.4] * SIDE:
        left, top, right, bottom = box.clip(0, SIDE).astype(int)
        alone = np.full_like(pixels, 255)
        alone[top:bottom, left:right] = note.pixels[top:bottom, left:right]
        pixels[top:bottom, left:right] = 255
        zoom = cv2.getRotationMatrix2D(centres(box).tolist(), 0, rng.uniform(0.8, 1.2))
        moved = cv2.warpAffine(alone, zoom, (SIDE, SIDE), borderValue=(255,) * 3)
        pixels = np.minimum(pixels, moved)
    side = round(SIDE * rng.choice(SHRINKS) * rng.uniform(0.92, 1))
    left, top = rng.integers(SIDE - side + 1, size=2)
    page = np.full_like(pixels, 255)
    page[top : top + side, left : left + side] = resized(pixels, (side, side))[
        ..., rng.permutation(3)
    ]

    def placed(boxes: Floats) -> Floats:
        return np.asarray((boxes * side + (left, top, left, top)) / SIDE)

    path = cell_path(placed(cell_boxes(3)[list(note.path)]))
    return GridNote(
        page,
        note.aspect * rng.lognormal(0, 0.1),
        placed(note.lines),
        note.texts,
        placed(note.elements),
        path,
    )


def _text_regions(lines: Floats) -> Floats:
    """Count, for each 3×3 cell, the paragraphs on each set of its four parts, `(9, 16)`."""
    step = 16
    lines = lines + 0.3 * sizes(lines)[:, 1:] * (0, -1, 0, 1)
    written = paint((6 * step,) * 2, corners_of(lines * 6 * step)) > 0
    paragraphs = Components.of(written)
    cells = paragraphs.labels.reshape(3, 2, step, 3, 2, step).transpose(0, 3, 1, 4, 2, 5)
    labels = np.arange(1, len(paragraphs.areas))[:, None, None, None]
    covered = (cells.reshape(9, 4, -1) == labels).mean(axis=3) > REGION_COVER
    return np.asarray(np.eye(16, dtype=np.float32)[covered @ (1, 2, 4, 8)].sum(axis=0))
