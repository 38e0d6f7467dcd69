"""Cutting an element out of the full-size page, along its ink."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from inklay.core.arrays import Floats, Ints, Pixels
from inklay.core.boxes import bounds, centres, grown, sizes
from inklay.core.plan import Box, Plan
from inklay.core.resampling import resampled
from inklay.drawing.moves import Mover
from inklay.drawing.note import VectorNote
from inklay.ink.masks import dilated, square
from inklay.ink.note import Note
from inklay.ink.ownership import ink_boxes, owned_ink
from inklay.ink.paper import THUMBNAIL_SHRINK
from inklay.ink.sheet import straightening

# In working pixels.
FRINGE = 2  # the soft edge of a stroke, which is too pale to count as ink
PINHOLE = 7  # gaps in shading up to this wide are part of the shading
GRAIN = 4  # of 255: what is this near the colour of photographed paper is paper
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * FRINGE + 1, 2 * FRINGE + 1))


@dataclass(frozen=True)
class Cutout:
    """An element's ink on transparency, and its top left corner where it was asked to go."""

    picture: Image.Image
    corner: tuple[int, int]

    @property
    def box(self) -> tuple[int, int, int, int]:
        left, top = self.corner
        return left, top, left + self.picture.width, top + self.picture.height


class Cutter:
    """Cuts out the elements of one plan. Each bit of ink goes to one element or one mark."""

    def __init__(self, note: Note, plan: Plan, owners: Ints | None = None) -> None:
        """`owners` is the plan's `owned_ink`, for a caller that has it already."""
        self.note, self.plan = note, plan
        self._mover = Mover(note, plan) if isinstance(note, VectorNote) else None
        if self._mover:
            return
        self._owners = owned_ink(note, plan.elements + plan.marks) if owners is None else owners
        self._inked = ink_boxes(note, self._owners, len(plan.elements + plan.marks))
        self._flat = straightening(None if plan.sheet is None else np.array(plan.sheet))

    def cut(self, index: int, target: Box | Floats | None = None) -> Cutout:
        """Return an element scaled so that its box becomes `target`; by default, as it is."""
        box = np.array(self.plan.elements[index].box)
        target = box if target is None else np.array(target)
        if self._mover:
            return Cutout(*self._mover.cut(index, target))
        if (sizes(self._inked[index]) <= 0).any():
            return Cutout(Image.new("RGBA", (1, 1)), (round(target[0]), round(target[1])))
        window = grown(self._inked[index], FRINGE / self.note.to_working.min())
        window = window.round().clip(0, self.note.size_wh * 2).astype(int)
        scale = float((sizes(target) / sizes(box)).min())
        placed = (window - np.tile(centres(box), 2)) * scale + np.tile(centres(target), 2)
        left, top, right, bottom = placed.round().astype(int).tolist()
        pixels = self._ink(index, window, (max(right - left, 1), max(bottom - top, 1)))
        if self.plan.sheet is None or not pixels[..., 3].any():
            return Cutout(Image.fromarray(pixels), (left, top))
        return self._straightened(pixels, window, target)

    @cached_property
    def _levels(self) -> Pixels:
        """A table that takes the grain out of photographed paper, and leaves dark ink as it is."""
        offset = np.arange(256)[:, None] - np.array(self.note.ink.paper.colour)
        fade = np.interp(np.abs(offset), (GRAIN, 5 * GRAIN, 255), (0, 5 * GRAIN, 255))
        return np.asarray(np.arange(256)[:, None] - offset + np.sign(offset) * fade, np.uint8)[None]

    def _ink(self, index: int, window: Ints, size: tuple[int, int]) -> Pixels:
        note, paper = self.note, self.note.ink.paper
        crop = np.asarray(note.page.picture.crop(tuple(window.tolist())))
        pixels = resampled(crop, size)

        def sampled(image: Pixels, area: Floats) -> Pixels:
            """Return the box `area` of a smaller image at the cutout's size."""
            step = sizes(area) / size
            warp = np.column_stack([np.diag(step), area[:2] + step / 2 - 0.5])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(image, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

        area = window * np.tile(note.to_working, 2)
        if paper.light is not None:
            light = sampled(paper.light, area / THUMBNAIL_SHRINK)
            pixels = cv2.LUT(paper.evened(pixels, light), self._levels)
        left, top = np.floor(area[:2]).astype(int)
        right, bottom = np.ceil(area[2:]).astype(int)
        owners = self._owners[top:bottom, left:right]
        own = (owners == index + 1).view(np.uint8)
        near = cv2.dilate(cv2.morphologyEx(own, cv2.MORPH_CLOSE, square(PINHOLE)), _DISC)
        foreign = dilated((owners > 0) & (own == 0), 1)
        if note.ink.printed is not None:  # ruling stays only where it runs through the ink
            crossing = cv2.morphologyEx(own, cv2.MORPH_CLOSE, square(PINHOLE - 2)) > 0
            foreign |= note.ink.printed[top:bottom, left:right] & ~crossing
        kept = (own | ((near > 0) & ~foreign)) * np.uint8(255)
        return cv2.merge([pixels, sampled(kept, area - (left, top, left, top))])

    def _straightened(self, pixels: Pixels, window: Ints, target: Floats) -> Cutout:
        """Undo the sheet's tilt, and centre the result in `target`, which it must fit."""
        step = sizes(window) / pixels.shape[1::-1]
        to_page = np.vstack([np.column_stack([np.diag(step), window[:2]]), (0, 0, 1)])
        warp = np.diag([*(1 / step), 1]) @ self._flat @ to_page
        edges = cv2.findContours(pixels[..., 3].copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        hull = cv2.convexHull(np.vstack(edges[0]))
        points = cv2.perspectiveTransform(hull.astype(float), warp).reshape(-1, 2)
        extent = grown(bounds(np.hstack([points, points])), 1)
        fit = min(1.0, float((pixels.shape[1::-1] / sizes(extent)).min()))
        warp = np.array([(fit, 0, -fit * extent[0]), (0, fit, -fit * extent[1]), (0, 0, 1)]) @ warp
        size = np.ceil(sizes(extent) * fit).astype(int)
        nothing = (*self.note.ink.paper.colour, 0)
        flat = cv2.warpPerspective(
            pixels, warp, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=nothing
        )
        left, top = (centres(target) - size / 2).round().astype(int).tolist()
        return Cutout(Image.fromarray(flat), (left, top))
