"""Resizing a picture so that thin strokes stay sharp and whole."""

import cv2

from inklay.core.arrays import Pixels

# Below this scale, interpolating would skip pixels. Above it, averaging would blur, and is slower.
AVERAGED_BELOW = 0.7


def resampled(pixels: Pixels, size_wh: tuple[int, int]) -> Pixels:
    averaged = size_wh[1] < AVERAGED_BELOW * len(pixels)
    return cv2.resize(
        pixels, size_wh, interpolation=cv2.INTER_AREA if averaged else cv2.INTER_CUBIC
    )
