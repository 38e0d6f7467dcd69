"""The default order: the order network, run on a note's evidence."""

from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.models.notes import note_network
from inklay.order.decode import NextStep
from inklay.order.evidence import Evidence
from inklay.order.features import order_features

Network = Callable[[dict[str, Floats]], list[Floats]]


def shipped_stepper(
    evidence: Evidence, model: Path | None, without: Collection[str] = ()
) -> NextStep:
    encoder, pointer = (note_network(f"order-{part}", model) for part in ("encoder", "pointer"))
    return stepper(
        evidence, lambda x: encoder.run(None, x), lambda x: pointer.run(None, x), without
    )


def stepper(
    evidence: Evidence, encoder: Network, pointer: Network, without: Collection[str] = ()
) -> NextStep:
    """Encode the note once, and return the function that scores each next step."""
    elements, pairs = order_features(evidence, without)
    steps, context = encoder({"elements": elements, "pairs": pairs})
    count, made = len(elements), steps.clip(min=0)
    total = latest = np.zeros(0, np.float32)

    def next_step(visited: Mask, so_far: Ints) -> Floats:
        nonlocal total, latest
        path = np.hstack([np.full((len(so_far), 1), count), so_far])
        if path.shape[1] == 1:
            total = latest = np.zeros((len(steps), len(path), steps.shape[-1]), np.float32)
        else:
            latest = made[:, path[:, -2], path[:, -1]]
            total = total + latest
        inputs = {
            "steps": steps,
            "context": context,
            "read": visited.astype(np.float32),
            "last": np.eye(count + 1, dtype=np.float32)[path[:, -1]],
            "taken": np.concatenate([latest, total / path.shape[1]], axis=-1),
        }
        return pointer(inputs)[0]

    return next_step
