"""Labelled ink that can be warped, cropped and recoloured without analysing it again."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from inklay.core.arrays import Floats, Ints, Pixels
from inklay.core.boxes import bounds, grown, sizes
from inklay.core.colours import WHITE
from inklay.core.outlines import owner_map
from inklay.core.page import Page
from inklay.core.plan import Plan
from inklay.core.quads import corners_of
from inklay.ink.masks import Components, majority, strongest_channel
from inklay.ink.note import WORKING_PIXELS, Note
from inklay.ink.paper import Paper
from inklay.ink.runs import label_boxes
from inklay.ink.separate import Ink


@dataclass(frozen=True)
class Scene:
    """Dark ink on white, at working size."""

    pixels: Pixels
    owners: Ints  # each pixel's element, from 1
    lines: Floats
    roles: tuple[str, ...]

    @staticmethod
    def of(note: Note, plan: Plan) -> Scene:
        ink = note.ink
        owners = owner_map(plan.elements, note.working_wh, note.to_working)
        # Labelled outlines are rough, so a stroke that is mostly in one element is wholly in it.
        parts = Components.of(ink.strength > 40)
        inked = parts.labels > 0
        winner, tally = majority(parts.labels[inked], owners[inked], len(parts.areas))
        whole = parts.select((tally > 0.85 * parts.areas) & (sizes(parts.boxes).max(axis=1) < 300))
        owners[whole] = winner[parts.labels[whole]]
        roles = tuple(element.role for element in plan.elements)
        return Scene(ink.on_white, owners.astype(np.uint16), note.lines, roles)

    @property
    def note(self) -> Note:
        note = Note(Page("a training note", Image.fromarray(self.pixels)))
        strength = strongest_channel(~self.pixels)
        note.lines = self.lines
        note.ink = Ink(Paper(WHITE), self.pixels, strength * (strength > 10), None)
        return note

    @property
    def boxes(self) -> Floats:
        return 2 * label_boxes(self.owners[::2, ::2], len(self.roles))

    @property
    def line_owners(self) -> Ints:
        last = np.array(self.owners.shape[::-1]) - 1
        xs, ys = self.lines.mean(axis=1).astype(int).clip(0, last).T
        return np.asarray(self.owners[ys, xs])

    def warped(self, matrix: Floats, window: Floats) -> Scene:
        """Return the box `window` through the 2×2 `matrix`, at working size again."""
        corners = corners_of(window) @ matrix.T
        extent = np.ptp(corners, axis=0)
        factor = np.sqrt(WORKING_PIXELS / extent.prod())
        affine = factor * np.column_stack([matrix, -corners.min(axis=0)])
        size = (extent * factor).astype(int).tolist()
        lines = self.lines @ affine[:, :2].T + affine[:, 2]
        lines = lines[:, [1, 0, 3, 2]] if np.linalg.det(matrix) < 0 else lines
        return Scene(
            cv2.warpAffine(self.pixels, affine, size, borderValue=WHITE),
            cv2.warpAffine(self.owners, affine, size, flags=cv2.INTER_NEAREST),
            lines.astype(np.float32),
            self.roles,
        )


def varied(scene: Scene, rng: np.random.Generator) -> Scene:
    """Return the scene, or a part of it, as another hand, pen and camera might have left it."""
    boxes = scene.boxes
    present = np.flatnonzero(boxes[:, 2] > boxes[:, 0])
    ys, xs = np.nonzero(scene.pixels[::4, ::4].min(axis=2) < 200)
    window = bounds(np.vstack([boxes[present], 4 * np.stack([xs, ys, xs, ys], axis=1)]))
    if len(present) > 7 and rng.random() < 0.5:
        reach = np.abs(boxes[present] - boxes[rng.choice(present)]).max(axis=1)
        kept = present[np.argsort(reach)[: rng.integers(len(present) // 2, len(present))]]
        stays = np.isin(np.arange(len(boxes) + 1), [0, *(kept + 1)])
        left = np.where(stays.take(scene.owners)[..., None], scene.pixels, np.uint8(255))
        scene = replace(scene, pixels=left, lines=scene.lines[stays[scene.line_owners]])
        window = bounds(boxes[kept])
    turn, stretch = rng.normal(0, 0.02), np.exp(rng.normal(0, 0.09))
    mirror = -1 if rng.random() < 0.15 else 1  # as right-to-left writing is laid out
    matrix = np.array([[mirror * stretch, -turn], [turn, 1 / stretch]])
    scene = scene.warped(matrix, grown(window, rng.uniform(0, 70)))

    pixels = scene.pixels
    if rng.random() < 0.25:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if (pen := rng.random()) < 0.35:
        change = cv2.erode if pen < 0.15 else cv2.dilate
        pixels = cv2.addWeighted(pixels, 0.3, change(pixels, np.ones((2, 2), np.uint8)), 0.7, 0)
    pixels = cv2.bitwise_not(cv2.convertScaleAbs(255 - pixels, alpha=rng.uniform(0.6, 1.15)))
    detected = rng.random(len(scene.lines)) > rng.uniform(0, 0.1)
    return replace(scene, pixels=pixels, lines=scene.lines[detected])
