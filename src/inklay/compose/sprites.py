"""Elements cut out once, to be shown at any place and size."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from inklay.compose.cutouts import Cutter
from inklay.core.arrays import Floats
from inklay.core.boxes import sizes
from inklay.core.plan import Box


@dataclass(frozen=True)
class Sprite:
    picture: Image.Image
    extent: Floats  # where the picture lies, with its element's box as the unit square

    @staticmethod
    def of(cutter: Cutter, index: int, page_pixels: int) -> "Sprite":
        """Cut an element out at its own size, or as on a page of `page_pixels` if that is less."""
        plan = cutter.plan
        scale = min(1.0, (page_pixels / (plan.width * plan.height)) ** 0.5)
        box = np.array(plan.elements[index].box) * scale
        cutout = cutter.cut(index, box)
        return Sprite(cutout.picture, relative_to(box, np.array(cutout.box)))


def relative_to(frame: Box | Floats, boxes: Floats) -> Floats:
    """Return `boxes` with `frame` as the unit square."""
    frame = np.asarray(frame)
    return np.asarray((boxes - np.tile(frame[:2], 2)) / np.tile(sizes(frame), 2))


def placed_on(frame: Box | Floats, unit_boxes: Floats) -> Floats:
    """Undo `relative_to`."""
    frame = np.asarray(frame)
    return np.asarray(unit_boxes * np.tile(sizes(frame), 2) + np.tile(frame[:2], 2))
