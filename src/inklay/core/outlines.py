"""Which shape of a plan owns each pixel."""

from collections.abc import Sequence

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.plan import Shape

SUBPIXEL_BITS = 3


def owner_map(shapes: Sequence[Shape], size_wh: tuple[int, int], scale: Floats) -> Ints:
    """Return an image of each pixel's shape, counted from 1, or 0. The smaller owns an overlap.

    `scale` turns the shapes' coordinates into the image's, along x and y.
    """
    outlines = [
        [(np.array(polygon) * scale - 0.5).astype(np.float32) for polygon in shape.polygons]
        for shape in shapes
    ]
    areas = [sum(map(cv2.contourArea, polygons)) for polygons in outlines]
    owners = np.zeros(size_wh[::-1], np.int32)
    for index in np.argsort(areas, kind="stable")[::-1]:
        for polygon in outlines[index]:
            corners = (polygon * (1 << SUBPIXEL_BITS)).round().astype(np.int32)
            cv2.fillPoly(owners, [corners], int(index) + 1, shift=SUBPIXEL_BITS)
    return owners
