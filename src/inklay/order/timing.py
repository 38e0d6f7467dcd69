"""Leaning the order towards that in which the ink was made, where a file tells it."""

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.order.decode import NextStep


def leaning(next_step: NextStep, times: Floats, weight: float) -> NextStep:
    """Take `weight` off an element's logit for each doubling of the unread ones made before it."""
    earlier = (times[:, None] < times).astype(np.float32)

    def leant(visited: Mask, so_far: Ints) -> Floats:
        return np.asarray(next_step(visited, so_far) - weight * np.log2(1 + ~visited @ earlier))

    return leant
