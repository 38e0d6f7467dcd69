"""Finding and reading text lines with the two PP-OCR networks in RapidOCR's wheel.

The networks are run directly: importing RapidOCR's own wrapper takes longer than finding the lines.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inklay.core.arrays import Floats, Pixels
from inklay.core.quads import quad_sides
from inklay.core.resampling import resampled
from inklay.models.session import once, open_session

DETECTOR_PIXELS = 900_000  # handwriting is large; more pixels cost time and find no more lines
DETECTOR_STRIDE = 32
TEXT_THRESHOLD = 0.3
LINE_THRESHOLD = 0.5
# The detector marks a line's core, which is grown by this × its area ÷ its perimeter.
UNCLIP_RATIO = 1.6
READER_HEIGHT = 48
MAX_READER_WIDTH = 1600
MAX_LINES = 1500


@once
def _network(name: str, threads: int) -> Any:
    package = find_spec("rapidocr")
    assert package and package.origin
    path = Path(package.origin).parent / "models" / f"PP-OCRv6_{name}_small.onnx"
    return open_session(path, threads=threads)


def load_detector() -> Any:
    return _network("det", cv2.getNumThreads())


@once
def load_reader() -> list[str]:
    """Open the network that reads, and return its alphabet."""
    letters = _network("rec", 1).get_modelmeta().custom_metadata_map["character"]
    return ["", *letters.rstrip("\n").split("\n"), " "]


def _batch(pixels: Pixels, size_wh: tuple[int, int]) -> dict[str, Floats]:
    resized = resampled(pixels, size_wh)
    return {"x": cv2.dnn.blobFromImage(resized, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)}


def find_lines(pixels: Pixels) -> Floats:
    """Return each text line's corners, `(N, 4, 2)`, clockwise from the top left."""
    size = np.array(pixels.shape[1::-1])
    cells = (size * np.sqrt(DETECTOR_PIXELS / size.prod()) / DETECTOR_STRIDE).round().clip(min=1)
    width, height = (int(side) * DETECTOR_STRIDE for side in cells)
    batch = _batch(pixels, (width, height))
    chance = load_detector().run(None, batch)[0][0, 0]
    cores = (chance > TEXT_THRESHOLD).astype(np.uint8)
    quads = []
    for contour in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), (long, short), angle = cv2.minAreaRect(contour)
        left, top, across, down = cv2.boundingRect(contour)
        window = chance[top : top + down, left : left + across]
        if min(long, short) < 2 or window[window > TEXT_THRESHOLD].mean() < LINE_THRESHOLD:
            continue
        quarter_turns = round(angle / 90)
        long, short = (short + 1, long + 1) if quarter_turns % 2 else (long + 1, short + 1)
        margin = UNCLIP_RATIO * long * short / (long + short)
        turned = ((x + 0.5, y + 0.5), (long + margin, short + margin), angle - 90 * quarter_turns)
        quads.append(np.roll(cv2.boxPoints(turned), -1, axis=0))
    found = np.array(quads[::-1][:MAX_LINES], np.float32).reshape(-1, 4, 2)
    return np.asarray(found * size / (width, height), np.float32)


def line_picture(pixels: Pixels, quad: Floats) -> Pixels:
    """Return what lies within the corners `quad`, upright."""
    width, height = (max(int(side), 2) for side in quad_sides(quad))
    corners = np.array([(0, 0), (width, 0), (0, height)], np.float32)
    warp = cv2.getAffineTransform(quad[[0, 1, 3]].astype(np.float32), corners)
    return cv2.warpAffine(pixels, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)


def read_lines(pictures: Sequence[Pixels]) -> list[tuple[str, float]]:
    """Return the words in each picture of a line, and the reader's confidence from 0 to 1."""
    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        return list(pool.map(_read_line, pictures))


def _read_line(crop: Pixels) -> tuple[str, float]:
    if len(crop) < 2 * crop.shape[1]:
        return _read_crop(crop)
    # A tall line may run up or down the page, or be one narrow letter.
    return max((_read_crop(np.rot90(crop, k).copy()) for k in (0, 1, 3)), key=lambda r: r[1])


def _read_crop(crop: Pixels) -> tuple[str, float]:
    width = int(np.clip(crop.shape[1] * READER_HEIGHT / len(crop), 16, MAX_READER_WIDTH))
    chances = _network("rec", 1).run(None, _batch(crop, (width, READER_HEIGHT)))[0][0]
    best = chances.argmax(axis=1)
    spoken = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
    alphabet = load_reader()
    text = "".join(alphabet[letter] for letter in best[spoken]).strip()
    return text, float(chances[spoken, best[spoken]].mean()) if text else 0.0
