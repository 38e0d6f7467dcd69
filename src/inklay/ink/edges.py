"""The shadow of a page's edge or gutter, which scanners leave along a side of the picture."""

import cv2
import numpy as np

from inklay.core.arrays import Mask, Pixels

# In working pixels.
DEEPEST = 56
SHORTEST_RUN = 61
FAINTEST = 6
LEAST_SHARE = 0.4  # of the side's length


def find_edge_shadows(strength: Pixels) -> Mask:
    """Return the pixels that show only such a shadow. Ink that is written over it stays."""
    found = np.zeros(strength.shape, bool)
    for turns in range(4 if min(strength.shape) > 4 * DEEPEST else 0):
        strip = np.ascontiguousarray(np.rot90(strength, turns)[:DEEPEST])
        # The edge is seldom quite parallel to the side, so the shadow may drift by a pixel or two.
        widened = cv2.dilate(strip, np.ones((3, 2), np.uint8))
        shade = cv2.morphologyEx(widened, cv2.MORPH_OPEN, np.ones((1, SHORTEST_RUN), np.uint8))
        joined = np.logical_and.accumulate(shade > FAINTEST, axis=0)
        # A band that goes on into the page is a drawn banner.
        if joined[0].mean() > LEAST_SHARE and joined[-1].mean() < 0.15 * joined[0].mean():
            np.rot90(found, turns)[:DEEPEST] |= joined & is_only_shade(strip, shade)
    return found


def is_only_shade(strength: Pixels, shade: Pixels) -> Mask:
    """Tell which pixels are hardly darker than the shadow around them, and so hold no ink."""
    return np.asarray(strength < 1.25 * shade + 25)
