"""Elements cut out once, to be shown at any place and size."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from inklay.compose.cutouts import Cutter
from inklay.core.arrays import Floats
from inklay.core.boxes import relative_to


@dataclass(frozen=True)
class Sprite:
    picture: Image.Image
    extent: Floats  # where the picture lies, with its element's box as the unit square

    @staticmethod
    def of(cutter: Cutter, index: int, page_pixels: int) -> Sprite:
        """Cut an element out at its own size, or as on a page of `page_pixels` if that is less."""
        plan = cutter.plan
        scale = min(1.0, (page_pixels / (plan.width * plan.height)) ** 0.5)
        box = np.array(plan.elements[index].box) * scale
        cutout = cutter.cut(index, box)
        return Sprite(cutout.picture, relative_to(box, np.array(cutout.box)))
