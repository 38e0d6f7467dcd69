"""Runs: consecutive elements along one row or column, where small ones stack across it."""

from dataclasses import dataclass

import numpy as np

from inklay.arrange.tree import INNER_GAP, STACK_GAP, Block, joined
from inklay.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Runs:
    """The least length of every run at every thickness, found by dynamic programming.

    The tables are indexed by the run's first element, its count, and the thickness.
    """

    axis: int
    gap: float
    thicknesses: Floats
    lengths: Floats
    last_stack: Ints  # how many elements the run's last stack holds

    @staticmethod
    def of(
        sizes: Floats, axis: int, gap: float, thicknesses: Floats, longest: int, deepest: int
    ) -> Runs:
        """Tabulate runs of up to `longest` elements, in stacks of up to `deepest`."""
        total, levels = len(sizes), len(thicknesses)
        padded = np.vstack([sizes, np.full((longest + deepest, 2), np.inf)]).astype(np.float32)
        window = padded[np.arange(total + longest)[:, None] + np.arange(deepest)]
        along = np.maximum.accumulate(window[..., axis], axis=1) + np.float32(INNER_GAP * gap)
        across = np.cumsum(window[..., 1 - axis] + STACK_GAP * gap, axis=1) - STACK_GAP * gap
        stacks = np.where(across[..., None] <= thicknesses * 1.0001, along[..., None], np.inf)
        lengths = np.full((total, longest + 1, levels), np.inf, np.float32)
        last_stack = np.ones(lengths.shape, np.int8)
        lengths[:, 0] = -INNER_GAP * gap
        for count in range(1, longest + 1):
            best, choice = lengths[:, count], last_stack[:, count]
            for depth in range(1, min(count, deepest) + 1):
                before = count - depth
                length = lengths[:, before] + stacks[before : before + total, depth - 1]
                choice[length < best] = depth
                np.minimum(best, length, out=best)
        return Runs(axis, gap, thicknesses, lengths, last_stack)

    def block(
        self, items: list[Block], first: int, count: int, level: int, backward: bool, flip: bool
    ) -> Block:
        """Build a run. It goes `backward` along its axis, and with `flip` so do its stacks."""
        stacks: list[Block] = []
        while count:
            depth = int(self.last_stack[first, count, level])
            held = items[first + count - depth : first + count]
            stacks.insert(0, joined(held, 1 - self.axis, STACK_GAP * self.gap, backward=flip))
            count -= depth
        return joined(stacks, self.axis, INNER_GAP * self.gap, backward=backward)
