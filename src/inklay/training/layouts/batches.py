"""Training batches: several layouts share a row, so that almost no slot is padding."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.layout import Layout
from inklay.generate import tokens as codes
from inklay.models.layout_file import Architecture

SHORTEST_ROW = 32
JITTER_SCALE = 0.08
JITTER_SHIFT = 0.03


@dataclass(frozen=True)
class Corpus:
    """All elements of many layouts, end to end."""

    classes: Ints
    unit_boxes: Floats
    lengths: Ints
    starts: Ints
    aspects: Floats
    class_count: int

    @classmethod
    def of(cls, layouts: Sequence[Layout], names: Sequence[str]) -> Corpus:
        index = {name: number for number, name in enumerate(names)}
        lengths = np.array([len(layout) for layout in layouts])
        return cls(
            np.array([index[label] for layout in layouts for label in layout.labels]),
            np.concatenate([layout.unit_boxes for layout in layouts]),
            lengths,
            lengths.cumsum() - lengths,
            np.array([layout.size_wh[0] / layout.size_wh[1] for layout in layouts]),
            len(names),
        )

    def __len__(self) -> int:
        return len(self.lengths)


@dataclass(frozen=True)
class Variety:
    """The shares of a batch that are changed before the network sees them."""

    steered: float = 0.0  # come with given boxes, counts or classes in place of a latent
    jittered: float = 0.0  # are scaled and shifted, and marked so; samples are never so marked
    mirrored: float = 0.0  # are flipped left to right


class Batch(NamedTuple):
    """Tensors of shape `(rows, slots, ...)`. The first `latent_rows` hold unsteered layouts."""

    tokens: Tensor
    targets: Tensor
    scored: Tensor
    cues: Tensor
    allowed: Tensor
    owner: Tensor  # the slot's layout, or -1 for padding
    position: Tensor
    latent_rows: int
    latent_layouts: int
    layouts: int

    def to(self, device: torch.device) -> Batch:
        return Batch._make(part.to(device) if isinstance(part, Tensor) else part for part in self)


def make_batch(
    corpus: Corpus, picks: Ints, shape: Architecture, variety: Variety, rng: np.random.Generator
) -> Batch:
    count, lengths = len(picks), corpus.lengths[picks]
    plain = count - int(count * variety.steered * shape.autoregressive)
    steered = np.arange(count) >= plain
    slot = np.arange(lengths.max() + 1)
    real = slot < lengths[:, None]

    given = np.where(steered & (rng.random(count) < 0.45), rng.integers(1, lengths + 1), 0)
    elements = corpus.starts[picks, None] + np.where(real, _given_first(real, given, rng), 0)
    jittered = rng.random(count) < variety.jittered
    boxes = _moved(corpus.unit_boxes[elements], jittered, rng.random(count) < variety.mirrored, rng)
    targets = codes.to_tokens(corpus.classes[elements], boxes, shape.steps)
    targets[~real] = codes.boundary_token(corpus.class_count)

    lead = int(shape.autoregressive)
    owner, position = np.nonzero(slot < lengths[:, None] + lead)
    counted = steered & ((given == 0) | (rng.random(count) < 0.4))
    new = real & (slot >= given[:, None]) & counted[:, None]
    wanted = _wanted(targets[..., codes.CLASS], new, corpus.class_count, rng)[owner, position]
    remaining = np.where(
        counted[owner], lengths[owner] - np.maximum(position, given[owner]), codes.ANY_NUMBER
    )
    cues = codes.to_cues(
        corpus.aspects[picks][owner],
        wanted,
        remaining,
        steered=steered[owner],
        given=(position > 0) & (position <= given[owner]),
        jittered=jittered[owner],
    )
    allowed = codes.allowed_classes(wanted, remaining)
    allowed[position < lead, -1] = False  # no layout is empty
    allowed[:, -1] &= shape.autoregressive

    row_length = max(SHORTEST_ROW, 1 << int(lengths.max() + lead - 1).bit_length())
    first_starts, latent_rows = _pack(lengths[:plain] + lead, row_length)
    other_starts, other_rows = _pack(lengths[plain:] + lead, row_length)
    places = np.concatenate([first_starts, other_starts + latent_rows * row_length])[owner]

    def packed(values: Floats, padding: int = 0) -> Tensor:
        rows = latent_rows + other_rows
        result = np.full((rows * row_length, *values.shape[1:]), padding, values.dtype)
        result[places + position] = values
        return torch.from_numpy(result.reshape(rows, row_length, *values.shape[1:]))

    # Position -1 is past every layout's end, where the boundary token lies.
    return Batch(
        tokens=packed(targets[owner, position - lead]),
        targets=packed(targets[owner, position]),
        scored=packed(position >= given[owner]),
        cues=packed(cues),
        allowed=packed(allowed, 1),
        owner=packed(owner, -1),
        position=packed(position),
        latent_rows=latent_rows,
        latent_layouts=plain,
        layouts=count,
    )


def _given_first(real: Mask, given: Ints, rng: np.random.Generator) -> Ints:
    """Return orders that put `given` elements first, shuffled: any of them, or the opening ones."""
    slot = np.arange(real.shape[1])
    opening = rng.random((len(real), 1)) < 0.25
    draw = np.where(real, np.where(opening, slot, rng.random(real.shape)), np.inf)
    chosen = draw.argsort(1).argsort(1) < given[:, None]
    return np.argsort(np.where(chosen, rng.random(real.shape) - 1, slot), 1)


def _moved(boxes: Floats, jittered: Mask, mirrored: Mask, rng: np.random.Generator) -> Floats:
    scale, shift = np.tile(rng.uniform(-1, 1, (2, len(boxes), 1, 2)), 2) * jittered[:, None, None]
    boxes = boxes + (boxes - 0.5) * JITTER_SCALE * scale + JITTER_SHIFT * shift
    flipped = boxes[..., [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    return np.asarray(np.where(mirrored[:, None, None], flipped, boxes))


def _wanted(classes: Ints, new: Mask, class_count: int, rng: np.random.Generator) -> Ints:
    """Ask for none, some or all of the `new` elements by class; count those still owed."""
    share = rng.choice([0.0, 0.4, 1.0], (len(new), 1), p=[0.3, 0.2, 0.5])
    placed = ((classes[..., None] == np.arange(class_count)) & new[..., None]).astype(np.int16)
    asked = (placed * (rng.random(new.shape) < share)[..., None]).sum(1, np.int16, keepdims=True)
    owed: Ints = np.maximum(asked - (placed.cumsum(1, np.int16) - placed), 0)
    return owed


def _pack(lengths: Ints, row_length: int) -> tuple[Ints, int]:
    """Return where each sequence starts among rows laid end to end, and the number of rows."""
    rows = [(0, row) for row in range(-(-int(lengths.sum()) // row_length))]
    starts = np.zeros(len(lengths), np.int64)
    for index in np.argsort(-lengths, kind="stable"):
        if rows[0][0] + lengths[index] > row_length:
            heapq.heappush(rows, (0, len(rows)))
        used, row = rows[0]
        starts[index] = row * row_length + used
        heapq.heapreplace(rows, (used + int(lengths[index]), row))
    return starts, len(rows)
