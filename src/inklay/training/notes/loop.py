"""The training loop that all note networks share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from inklay.core.arrays import Floats
from inklay.training.muon import Muon

HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()

# Wraps a long loop, given its label, to show progress.
Progress = Callable[[range, str], Iterable[int]]


def half_precision() -> torch.autocast:
    return torch.autocast("cpu", enabled=HAS_BFLOAT16)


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
    matrices = [p for p in network.parameters() if _is_matrix(p)]
    rest = [p for p in network.parameters() if not _is_matrix(p)]
    optimisers: list[torch.optim.Optimizer] = [torch.optim.AdamW(rest, weight_decay=0, fused=True)]
    if matrices:
        precision = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
        optimisers.append(Muon(matrices, schedule.weight_decay, precision))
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


def _is_matrix(weight: Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) > 16


def artist_weights(artists: Sequence[str]) -> Floats:
    """Return sampling chances under which an artist counts by the root of their share of notes."""
    _, artist, counts = np.unique(artists, return_inverse=True, return_counts=True)
    weights = counts[artist] ** -0.5
    return np.asarray(weights / weights.sum())
