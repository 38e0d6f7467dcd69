"""Training examples for the grouping network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from inklay.core.arrays import Ints
from inklay.ink.masks import majority
from inklay.ink.note import Note
from inklay.segment.graph import AtomGraph, build_graph
from inklay.segment.linkage import KINDS
from inklay.training.notes.collage import collage
from inklay.training.notes.scenes import Scene, varied

PAIRS_KEPT = 4000


@dataclass(frozen=True)
class GroupingExample:
    graph: AtomGraph
    element: Ints  # each atom's element, from 1; 0 for a mark
    kind: Ints
    composed: bool


def example_of(note: Note, scene: Scene, *, composed: bool = False) -> GroupingExample:
    """Label the atoms of `note`, which shows the same ink as `scene`."""
    atoms = note.atoms
    inked = atoms.labels > 0
    atom, owner = atoms.labels[inked] - 1, scene.owners[inked].astype(int)
    element, tally = majority(atom[owner > 0], owner[owner > 0], len(atoms))
    element[tally < 0.4 * np.bincount(atom, minlength=len(atoms))] = 0
    kind = np.array([KINDS.index(role) for role in ("mark", *scene.roles)])[element]
    graph = build_graph(note)
    kept = np.random.default_rng(len(atoms)).permutation(len(graph.pairs))[:PAIRS_KEPT]
    graph = replace(
        graph,
        edges=graph.edges.astype(np.float16),
        pairs=graph.pairs[kept],
        pair_features=graph.pair_features[kept].astype(np.float16),
    )
    return GroupingExample(graph, element, kind, composed)


def made_examples(
    scenes: list[Scene], index: int, copies: int, rng: np.random.Generator
) -> Iterator[GroupingExample]:
    """Yield variations of one of an artist's `scenes`, and collages with another of them."""
    for copy in range(copies):
        composed = copy % 2 == 1
        source = scenes[index]
        if composed:
            source = collage([source, scenes[rng.integers(len(scenes))]], rng)
        scene = varied(source, rng)
        if len((note := scene.note).atoms) > 1:
            yield example_of(note, scene, composed=composed)
