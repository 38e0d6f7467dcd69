"""From the network's chances to groups of atoms, by average linkage."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Ints, Mask
from inklay.segment.graph import AtomGraph

KINDS = ("body", "title", "credit", "mark")
# Far pairs outnumber neighbours many times, and say less.
FAR_WEIGHT = 0.5


@dataclass(frozen=True)
class Verdict:
    """What the grouping network says of a graph, as chances."""

    kinds: Floats  # (N, len(KINDS))
    near: Floats  # (N, NEIGHBOURS): that an atom and its neighbour are in one element
    far: Floats  # (P,): the same for the graph's pairs

    def chance(self, kind: str) -> Floats:
        return self.kinds[:, KINDS.index(kind)]


@dataclass(frozen=True)
class Links:
    """Evidence between atoms, `(N, N)`: `agreement ÷ weight` is the chance of being together."""

    agreement: Floats
    weight: Floats
    adjacent: Mask

    @staticmethod
    def of(graph: AtomGraph, verdict: Verdict) -> "Links":
        count = len(graph.mass)
        agreement, weight = np.zeros((2, count, count), np.float32)
        rows = np.arange(count)[:, None]
        agreement[rows, graph.neighbours], weight[rows, graph.neighbours] = verdict.near, 1
        adjacent = (weight + weight.T) > 0
        agreement[tuple(graph.pairs.T)] += FAR_WEIGHT * verdict.far
        weight[tuple(graph.pairs.T)] += FAR_WEIGHT
        size = np.sqrt(np.outer(graph.mass, graph.mass))
        return Links((agreement + agreement.T) * size, (weight + weight.T) * size, adjacent)


def link(links: Links, members: Mask, mass: Floats, threshold: float, least_mass: float) -> Ints:
    """Return a group number for each of the `members`, and -1 for other atoms.

    Adjacent groups join, likeliest first, while their mean chance is above `threshold`. A group
    lighter than `least_mass` is a scrap, and then joins its likeliest neighbour.
    """
    chosen = np.flatnonzero(members)
    groups = np.full(len(members), -1)
    if not len(chosen):
        return groups
    among = np.ix_(chosen, chosen)
    agreement, weight = links.agreement[among], links.weight[among] + np.float32(1e-12)
    adjacent, mass = links.adjacent[among], mass[chosen].astype(float)
    np.fill_diagonal(adjacent, False)
    chance = np.where(adjacent, agreement / weight, np.float32(-1))
    best = chance.max(axis=1)
    root = np.arange(len(chosen))

    def join(kept: int, gone: int) -> None:
        stale = np.flatnonzero(adjacent[kept] | adjacent[gone])
        for table in (agreement, weight, adjacent):
            table[kept] += table[gone]
            table[:, kept] = table[kept]
        adjacent[gone] = adjacent[:, gone] = adjacent[kept, kept] = False
        chance[gone] = chance[:, gone] = -1
        chance[kept] = chance[:, kept] = np.where(
            adjacent[kept], agreement[kept] / weight[kept], -1
        )
        best[stale] = chance[stale].max(axis=1)
        mass[kept], mass[gone] = mass[kept] + mass[gone], np.inf
        root[root == gone] = kept

    while best[first := int(best.argmax())] > threshold:
        join(first, int(chance[first].argmax()))
    while len(scraps := np.flatnonzero((mass < least_mass) & (best >= 0))):
        scrap = int(scraps[best[scraps].argmax()])
        join(int(chance[scrap].argmax()), scrap)
    groups[chosen] = np.unique(root, return_inverse=True)[1]
    return groups
