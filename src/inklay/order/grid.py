"""The design-order paper's network, run on a note: an order of its 6×6 cells (section 3.1)."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Pixels
from inklay.core.boxes import intersections
from inklay.core.cells import cell_boxes
from inklay.core.quads import quad_boxes
from inklay.ink.note import Note
from inklay.models.notes import note_network

PICTURE_SIDE = 288
MAP_SIDE = 18  # of the encoder's feature map, and of the map of words
BEAM = 8
# The paper's Table 1 leaves out or changes one part at a time.
ABLATIONS = {
    "no-cells": "no local cell representation",
    "grid-always": "local grid at all steps",
    "no-weighting": "no dynamic weighting",
    "no-regulariser": "no local regulariser",
}

# Given paths over the 3×3 cells, one-hot `(B, 9, 9)`, returns the logits of each step `(B, 9, 9)`,
# the local orders `(B, 9, 4)` and the weight of the words in each cell `(B, 9, 3, 3)`.
Scorer = Callable[[Floats], Sequence[Floats]]


@dataclass(frozen=True)
class GridReading:
    path: Ints  # the 3×3 cells in order
    ranks: Ints  # each 6×6 cell's place in the order, row by row
    text_weight: Floats  # (9, 9): how much the words count against the graphics, over the page


def network_name(ablation: str) -> str:
    return f"grid-order-{ablation}" if ablation else "grid-order"


def read_grid(note: Note, model: Path | None, ablation: str = "") -> GridReading:
    encoder = note_network("grid-encoder", model)
    known = encoder.get_modelmeta().custom_metadata_map["words"].split()
    boxes = quad_boxes(note.lines) / (note.working_wh * 2)
    inputs = encoder_inputs(
        note.ink.on_white,
        note.size_wh[0] / note.size_wh[1],
        boxes,
        note.words(range(len(boxes))),
        {word: index for index, word in enumerate(known)},
    )
    graphics, words = encoder.run(None, inputs)
    network = note_network(network_name(ablation), model)
    return search(
        lambda paths: network.run(None, {"graphics": graphics, "words": words, "paths": paths})
    )


def encoder_inputs(
    pixels: Pixels,
    aspect: float,
    unit_boxes: Floats,
    texts: Sequence[str],
    vocabulary: Mapping[str, int],
) -> dict[str, Floats]:
    """Return the picture, the words' indices, and where on the map each word's line lies."""
    picture = cv2.resize(pixels, (PICTURE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    cover = intersections(unit_boxes[:, None], cell_boxes(MAP_SIDE)) * MAP_SIDE**2
    tokens, shares = [0], [np.zeros(MAP_SIDE**2)]  # index 0 stands for any unknown word
    for text, place in zip(texts, cover, strict=True):
        said = [vocabulary.get(word, 0) for word in re.findall(r"\w+", text.lower())] or [0]
        tokens += said
        shares += [place / len(said)] * len(said)
    return {
        "picture": picture.transpose(2, 0, 1)[None].astype(np.float32) / 255,
        "aspect": np.array([aspect], np.float32),  # which the square picture no longer shows
        "tokens": np.array(tokens, np.int64),
        "shares": np.array(shares, np.float32),
    }


def search(scorer: Scorer) -> GridReading:
    """Find the likeliest path by beam search, and refine each cell by its local order."""
    paths, totals = np.zeros((1, 9, 9), np.float32), np.zeros(1)
    for step in range(9):
        logits = np.where(paths.any(axis=1), -np.inf, scorer(paths)[0][:, step])
        options = totals[:, None] + logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        kept = np.argsort(-options, axis=None, kind="stable")[:BEAM]
        beams, cells = np.divmod(kept[np.isfinite(options.flat[kept])], 9)
        paths, totals = paths[beams], options[beams, cells]
        paths[np.arange(len(paths)), step, cells] = 1
    _, local, weight, *_ = (output[0] for output in scorer(paths[:1]))
    path = paths[0].argmax(axis=1)
    ranks = 4 * np.argsort(path)[:, None] + np.argsort(local, axis=1)
    return GridReading(path, _as_page(ranks.reshape(9, 2, 2)).ravel(), _as_page(weight))


def _as_page(cells: Floats) -> Floats:
    side = cells.shape[1]
    return cells.reshape(3, 3, side, side).transpose(0, 2, 1, 3).reshape(3 * side, 3 * side)
