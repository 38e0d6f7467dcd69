"""Drawing a deck's pieces onto a slide or a film's frame."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from inklay.core.arrays import Floats


def resized(picture: Image.Image, box: Floats) -> Image.Image:
    left, top, right, bottom = box.round().astype(int).tolist()
    size = (max(right - left, 1), max(bottom - top, 1))
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)


def draw(stage: Image.Image, pictures: Iterable[Image.Image], boxes: Floats) -> Image.Image:
    """Return a copy of `stage` with each picture stretched over its box."""
    stage = stage.copy()
    for picture, box in zip(pictures, boxes, strict=True):
        fitted = resized(picture, box)
        stage.paste(fitted, tuple(box[:2].round().astype(int).tolist()), fitted)
    return stage


def room_of(size_wh: tuple[int, int]) -> Floats:
    return np.array([0, 0, *size_wh], float)
