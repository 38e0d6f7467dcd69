"""Whole groups as candidates for elements: what each is like, and the best set of them."""

from dataclasses import dataclass

import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats, Ints, Mask
from inklay.core.features import columns
from inklay.segment.graph import AtomGraph
from inklay.segment.linkage import Links, Tree, Verdict, link

SURE_JOINS = (0.9, 0.985)  # the parts of a likelier join are no candidates
LEAST_MASS = 0.0015  # of the page's ink
MOST_CANDIDATES = 900
SIZEABLE_PART = 0.12


@dataclass(frozen=True)
class Candidates:
    tree: Tree
    links: Links
    indices: Ints  # of the tree's groups
    mass: Floats
    features: Floats

    @staticmethod
    def of(
        graph: AtomGraph, verdict: Verdict, members: Mask, *, finely: bool = False
    ) -> Candidates:
        links = Links.of(graph, verdict)
        tree = link(links, members)
        mass: Floats = tree.groups @ graph.mass
        history = _history(tree, mass)
        indices = np.flatnonzero(history[:, 0] < SURE_JOINS[finely])
        indices = indices[np.argsort(-mass[indices], kind="stable")[:MOST_CANDIDATES]]
        indices = indices[mass[indices] >= min(LEAST_MASS, mass.max())]
        looks = _looks(graph, verdict, links, tree.groups[indices], members)
        outer, inner, sizeable, balance, sibling = history[indices].T
        joined = _odds(outer), _odds(inner), _odds(sizeable), 4 * balance, np.log(sibling) / 2
        return Candidates(tree, links, indices, mass[indices], columns(looks, *joined))

    def best_division(self, worth: Floats) -> Ints:
        """Return each atom's element in the set of candidates that is worth most, or -1.

        An atom that no chosen candidate holds joins the likeliest one that it has a link to.
        """
        tree = self.tree
        total = np.zeros(len(tree.groups))
        total[self.indices] = worth
        whole = total > 0
        total *= whole
        for joined, (first, second, _) in enumerate(tree.joins, tree.singles):
            whole[joined] &= total[joined] > total[first] + total[second]
            total[joined] = max(total[joined], total[first] + total[second])
        taken = np.zeros(len(total), bool)  # by a group further up
        for joined, (first, second, _) in reversed(list(enumerate(tree.joins, tree.singles))):
            taken[[first, second]] = taken[joined] | whole[joined]
        chosen = tree.groups[whole & ~taken] if whole.any() else tree.groups[self.indices[:1]]
        held = chosen.astype(np.float32)
        chance = held @ self.links.agreement / (held @ self.links.weight + 1e-7) + 2 * held
        linked = tree.groups[: tree.singles].any(axis=0) & (chance.max(axis=0) > 0.05)
        return np.asarray(np.where(linked, chance.argmax(axis=0), -1))


def _odds(chance: Floats) -> Floats:
    return np.asarray(np.log((chance + 0.02) / (1.02 - chance)) / 2)


def _history(tree: Tree, mass: Floats) -> Floats:
    """Return, for each group: the chances of its next join, its last one and its last of two
    sizeable parts; the smaller part's share; and the weight of what it joins, against its own.
    """
    history = np.tile([0, 1, 1, 0, 0.01], (len(mass), 1))
    for joined, (first, second, chance) in enumerate(tree.joins, tree.singles):
        small, large = sorted((first, second), key=mass.__getitem__)
        balance = mass[small] / mass[joined]
        sizeable = chance if balance > SIZEABLE_PART else history[large, 2]
        history[joined, 1:4] = chance, sizeable, balance
        for part, other in ((first, second), (second, first)):
            history[part, ::4] = chance, (mass[other] + 1e-3) / mass[part]
    return history


def _looks(graph: AtomGraph, verdict: Verdict, links: Links, groups: Mask, members: Mask) -> Floats:
    held = groups.astype(np.float32)
    rest, mass = (1 - held) * members, held @ graph.mass
    shares = held * graph.mass / mass[:, None]
    signed = graph.boxes * np.array([-1, -1, 1, 1], np.float32)
    boxes = np.stack([np.where(groups, edge, -np.inf).max(axis=1) for edge in signed.T], axis=1)
    boxes *= (-1, -1, 1, 1)
    inside = bx.intersections(boxes[:, None], graph.boxes) / bx.areas(graph.boxes)
    agreement, weight = held @ links.agreement, held @ links.weight
    within, without = ((agreement * side).sum(axis=1) for side in (held, rest))
    severed = held[:, :, None] * rest[:, graph.neighbours] * verdict.near
    heft = np.sqrt(graph.mass[:, None] * graph.mass[graph.neighbours])
    return columns(
        np.log(mass) / 2 + 1.5,
        np.log(bx.sizes(boxes)) + 1.5,
        np.log((inside * rest) @ graph.mass / mass + 0.03) / 2 + 1,  # others' ink in its box
        np.log(held @ bx.areas(graph.boxes) / bx.areas(boxes)),
        _odds(within / ((weight * held).sum(axis=1) + 1e-9)),
        _odds(without / ((weight * rest).sum(axis=1) + 1e-9)),
        np.log(without / (within + 1e-9) + 0.01).clip(max=3) / 2,
        np.log((severed * heft).sum(axis=(1, 2)) / mass + 0.02) / 2,
        _odds((severed * (heft > 1e-3)).max(axis=(1, 2))),
        np.log1p(held @ graph.is_text) - 1.5,
        2 * shares @ graph.is_text - 1,
        np.full(len(mass), np.log(graph.is_text.sum() + 5) - 4),
        2 * shares @ verdict.kinds[:, 1:],
    )
