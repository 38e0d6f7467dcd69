"""From the network's chances to a tree of groups of atoms, by average linkage."""

from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats, Mask
from inklay.core.features import sigmoid, softmax
from inklay.segment.graph import AtomGraph

KINDS = ("body", "title", "credit", "mark")
# Far pairs outnumber neighbours many times, and say less.
FAR_WEIGHT = 0.5
LEAST_CHANCE = 0.02  # groups that are less likely to belong together are never joined


@dataclass(frozen=True)
class Verdict:
    """What the grouping network says of a graph, as chances."""

    kinds: Floats  # (N, len(KINDS))
    near: Floats  # (N, NEIGHBOURS): that an atom and its neighbour are in one element
    far: Floats  # (P,): the same for the graph's pairs

    @staticmethod
    def of_logits(kinds: Floats, near: Floats, far: Floats) -> Verdict:
        return Verdict(softmax(kinds), sigmoid(near[-1]), sigmoid(far))

    def chance(self, kind: str) -> Floats:
        return self.kinds[:, KINDS.index(kind)]


@dataclass(frozen=True)
class Links:
    """Evidence between atoms, `(N, N)`: `agreement ÷ weight` is the chance of being together."""

    agreement: Floats
    weight: Floats
    adjacent: Mask

    @staticmethod
    def of(graph: AtomGraph, verdict: Verdict) -> Links:
        count = len(graph.mass)
        agreement, weight = np.zeros((2, count, count), np.float32)
        rows = np.arange(count)[:, None]
        agreement[rows, graph.neighbours], weight[rows, graph.neighbours] = verdict.near, 1
        adjacent = (weight + weight.T) > 0
        agreement[tuple(graph.pairs.T)] += FAR_WEIGHT * verdict.far
        weight[tuple(graph.pairs.T)] += FAR_WEIGHT
        size = np.sqrt(np.outer(graph.mass, graph.mass))
        return Links((agreement + agreement.T) * size, (weight + weight.T) * size, adjacent)


@dataclass(frozen=True)
class Tree:
    """Groups of atoms: first the single ones, then one for each of the `joins`."""

    groups: Mask  # (G, N)
    joins: list[tuple[int, int, float]]  # two earlier groups, and the chance between them

    @property
    def singles(self) -> int:
        return len(self.groups) - len(self.joins)


def link(links: Links, members: Mask) -> Tree:
    """Join adjacent groups of the `members`, of which there is at least one, likeliest first."""
    chosen = np.flatnonzero(members)
    among, count = np.ix_(chosen, chosen), len(chosen)
    agreement, weight = links.agreement[among], links.weight[among] + np.float32(1e-12)
    adjacent = links.adjacent[among]
    np.fill_diagonal(adjacent, False)
    chance = np.where(adjacent, agreement / weight, np.float32(-1))
    best = chance.max(axis=1)
    groups = np.zeros((2 * count, len(members)), bool)
    groups[np.arange(count), chosen] = True
    latest, joins = list(range(count)), list[tuple[int, int, float]]()
    while best[kept := int(best.argmax())] > LEAST_CHANCE:
        gone, joined = int(chance[kept].argmax()), count + len(joins)
        joins.append((latest[kept], latest[gone], float(best[kept])))
        groups[joined] = groups[latest[kept]] | groups[latest[gone]]
        latest[kept] = joined
        stale = np.flatnonzero(adjacent[kept] | adjacent[gone])
        for table in (agreement, weight, adjacent):
            table[kept] += table[gone]
            table[:, kept] = table[kept]
        adjacent[gone] = adjacent[:, gone] = adjacent[kept, kept] = False
        chance[gone] = chance[:, gone] = -1
        chance[kept] = np.where(adjacent[kept], agreement[kept] / weight[kept], -1)
        chance[:, kept] = chance[kept]
        best[stale] = chance[stale].max(axis=1)
    return Tree(groups[: count + len(joins)], joins)
