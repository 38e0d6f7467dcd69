"""Turning boxes into numbers for the networks."""

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import areas, centres, gaps, intersections, sizes


def columns(*features: Floats, lead: int = 1) -> Floats:
    """Join arrays that share their first `lead` axes into one with a last axis of features."""
    shaped = [f if f.ndim > lead else f[..., None] for f in features]
    return np.concatenate(shaped, axis=-1, dtype=np.float32)


def pair_geometry(first: Floats, second: Floats, unit: float) -> Floats:
    """Describe where `second` lies from `first`; the boxes broadcast, and `unit` is a length."""
    first, second = (boxes.astype(np.float32) for boxes in np.broadcast_arrays(first, second))
    free = gaps(first, second)
    size, other_size = sizes(first), sizes(second)
    shared = intersections(first, second)
    shift = centres(second) - centres(first)
    return columns(
        np.arcsinh(2 * free / unit),
        np.arcsinh(shift / unit),
        np.arcsinh(2 * (second - first) / unit),
        np.exp(-2 * np.abs(second - first) / unit),
        np.exp(-2 * np.abs(shift) / unit),
        (-free).clip(min=0) / np.minimum(size, other_size),
        np.log(other_size / size),
        shared / areas(first),
        shared / areas(second),
        lead=first.ndim - 1,
    )


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def softmax(logits: Floats, axis: int = -1) -> Floats:
    odds = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))
