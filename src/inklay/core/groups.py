"""Groups of things that are joined in pairs."""

from collections.abc import Iterable, Sequence

import numpy as np

from inklay.core.arrays import Ints


def joined(count: int, pairs: Iterable[Sequence[int]]) -> Ints:
    """Return, for each of `count` things, the lowest one that the pairs connect it with."""
    parent = list(range(count))

    def root(at: int) -> int:
        while parent[at] != at:
            parent[at] = parent[parent[at]]
            at = parent[at]
        return at

    for pair in pairs:
        low, high = sorted(map(root, pair))
        parent[high] = low
    return np.array([root(at) for at in range(count)], int)
