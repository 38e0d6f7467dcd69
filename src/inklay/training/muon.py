"""Muon (Jordan et al., 2024): momentum whose updates are made nearly orthogonal.

torch has one, but it always multiplies in bfloat16, which takes ten times as long as 32 bits on a
processor without that type.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.95
ROUNDS = 5
# An odd polynomial that, applied again and again, takes singular values from near 0 to about 1.
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315
ADAM_RMS = 0.2  # updates get the size of Adam's, so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
            size = group["lr"] * ADAM_RMS * max(weight.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(_orthogonal(ahead.to(self.dtype)), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ROUNDS):
        square = matrix @ matrix.T
        higher = square.addmm(square, square, beta=CUBIC, alpha=QUINTIC)
        matrix = matrix.addmm(higher, matrix, beta=LINEAR)
    return matrix
