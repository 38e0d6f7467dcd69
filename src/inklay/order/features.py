"""The order network's inputs: a row for each element, and one for each pair."""

import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats
from inklay.core.features import columns, pair_geometry
from inklay.order.evidence import Evidence
from inklay.order.numbers import number_trust

UNIT = 0.08  # of the page's mean side
LEANS = (0.0, 0.05, -0.05)


def order_features(evidence: Evidence) -> tuple[Floats, Floats]:
    """Return features of the elements, `(N, F)`, and of each one seen from each, `(N, N, G)`."""
    boxes, heads = evidence.true_boxes, evidence.in_true_shape(evidence.heads)
    count, placed = len(boxes), bx.on_unit_page(boxes)
    free = bx.gaps(boxes[:, None], boxes)
    shift = bx.centres(boxes) - bx.centres(boxes)[:, None]
    size = bx.sizes(boxes)
    # `beyond[i, j]`: j lies to the right of i in its row, or below it in its column.
    in_line = (-free / np.minimum(size[:, None], size))[..., ::-1] > 0.25
    beyond = in_line & (shift > 0) & (free > -0.4 * np.minimum(size[:, None], size))
    ahead = beyond.transpose(2, 0, 1).astype(np.float32)
    next_in_line = (beyond & ((ahead @ ahead) == 0).transpose(1, 2, 0)).astype(np.float32)
    ranks = _reader_ranks(boxes)
    steps = ranks - ranks[:, None]

    looks = evidence.looks
    numbers = evidence.numbers
    trust = number_trust(numbers, evidence.marked)
    both = np.minimum(trust[:, None], trust)
    counted = numbers - numbers[:, None]
    arrows, lines = evidence.arrows, evidence.lines
    dividers = evidence.dividers
    touching = evidence.contact > 0
    area = np.log(bx.areas(boxes))

    elements = columns(
        3 * (placed - 0.5),
        np.exp(-12 * np.abs(placed - (0, 0, 1, 1))),
        np.exp(-8 * np.abs(bx.centres(placed) - 0.5)),
        np.log(size) + 1.6,
        area - np.median(area),
        np.log1p(beyond.sum(axis=0)),
        np.log1p(beyond.sum(axis=1)),
        (2 * ranks / count - 1),
        np.full(count, 2 * np.log(evidence.aspect)),
        np.full(count, np.log(count / 14)),
        looks,
        (looks[:, [2, 6]] - looks[:, [2, 6]].max(axis=0)).clip(min=-2) + 1,
        (3 * (heads - boxes) / np.tile(size, 2)).clip(-3, 3),
        2 * trust,
        2 * trust * (numbers == 1),
        np.tanh(arrows.sum(axis=0) * 2),
        np.tanh(arrows.sum(axis=1) * 2),
        np.log1p(lines.sum(axis=1)),
    )
    pairs = columns(
        pair_geometry(boxes[:, None], boxes, UNIT),
        np.arcsinh(3 * (heads[:, :2] - heads[:, None, :2]) / UNIT) * 0.6,
        np.tanh(shift / (size + size[:, None]) * 2),
        next_in_line,
        next_in_line.transpose(1, 0, 2),
        np.sign(steps),
        2 * (steps == 1),
        touching,
        np.arcsinh(np.where(touching, evidence.gaps, 0) * 60),
        np.sqrt(8 * evidence.contact),
        2 * dividers,
        2 * both * np.sign(counted),
        3 * both * (counted == 1),
        3 * both * (counted == -1),
        3 * np.sqrt(arrows),
        3 * np.sqrt(arrows.T),
        lines,
        2 * np.linalg.norm(evidence.colours - evidence.colours[:, None], axis=2),
        np.abs(looks[:, [1, 3, 6]] - looks[:, None, [1, 3, 6]]),
        lead=2,
    )
    return elements, pairs


def _reader_ranks(boxes: Floats) -> Floats:
    """Return each box's place in the order of each plain reader, `(N, readers)`."""
    # Hand-drawn elements reach into each other's rows, so all but the first look at their cores.
    cores = bx.cores(boxes, 0.15)
    orders = [bx.xy_cut_order(cores if lean else boxes, lean) for lean in LEANS]
    orders += [bx.row_order(boxes), bx.column_order(boxes)]
    return np.argsort(orders, axis=1).T.astype(np.float32)
