"""The training loop that all note networks share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from inklay.core.arrays import Floats

# Wraps a long loop, given its label, to show progress.
Progress = Callable[[range, str], Iterable[int]]


def quietly(steps: range, _label: str) -> Iterable[int]:
    return steps


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 2e-3
    batch: int = 2  # notes to a step
    weight_decay: float = 0.1


def fit(
    network: nn.Module, loss: Callable[[], Tensor], schedule: Schedule, steps: Iterable[int]
) -> None:
    """Minimise `loss`, which draws a fresh example at each call, over `steps` of the schedule.

    Matrices are trained with Muon, which needs about half of Adam's steps on these small sets.
    """
    matrices = [p for p in network.parameters() if p.ndim == 2 and min(p.shape) > 8]
    rest = [p for p in network.parameters() if not (p.ndim == 2 and min(p.shape) > 8)]
    optimisers = [
        torch.optim.Muon(
            matrices, weight_decay=schedule.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(rest, weight_decay=0, fused=True),
    ]
    network.train()
    for step in steps:
        rate = schedule.rate * min((step + 1) / 30, 1, 1.3 * (1 - step / schedule.steps))
        for _ in range(schedule.batch):
            torch.autograd.backward(loss())
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
    network.eval()


def artist_weights(artists: Sequence[str]) -> Floats:
    """Return sampling chances under which an artist counts by the root of their share of notes."""
    _, artist, counts = np.unique(artists, return_inverse=True, return_counts=True)
    weights = counts[artist] ** -0.5
    return np.asarray(weights / weights.sum())
