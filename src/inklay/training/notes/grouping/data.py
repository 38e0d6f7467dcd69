"""Training examples for the grouping network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from inklay.core.arrays import Ints
from inklay.core.errors import InputError
from inklay.ink.masks import majority
from inklay.ink.note import Note
from inklay.segment.graph import AtomGraph, build_graph
from inklay.segment.linkage import KINDS
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.made.collage import collage
from inklay.training.notes.made.scenes import Scene, varied

PAIRS_KEPT = 4000
COMPOSED_SHARE = 0.35


@dataclass(frozen=True)
class GroupingExample:
    graph: AtomGraph
    element: Ints  # each atom's element, from 1; 0 for a mark
    kind: Ints


def example_of(note: Note, scene: Scene) -> GroupingExample:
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
        picture=graph.picture.astype(np.float16),
        pairs=graph.pairs[kept],
        pair_features=graph.pair_features[kept].astype(np.float16),
    )
    return GroupingExample(graph, element, kind)


def real_examples(lessons: Lessons) -> tuple[list[Scene], list[GroupingExample]]:
    scenes, examples = [], []
    for note, labelled in lessons.opened():
        if len(note.atoms) < 2:
            raise InputError(f"{note.page.name}: has too little ink to learn from; leave it out")
        scenes.append(Scene.of(note, labelled.plan))
        examples.append(example_of(note, scenes[-1]))
    return scenes, examples


def made_examples(scenes: list[Scene], count: int, lessons: Lessons) -> Iterator[GroupingExample]:
    """Yield variations of the lessons' `scenes`, and collages of two by one artist."""
    kin, rng = lessons.by_artist(scenes), lessons.rng
    sources = [(scene, kin[n.artist]) for scene, n in zip(scenes, lessons.notes, strict=True)]
    for scene, others in lessons.drawn(sources, count, "Making notes"):
        if rng.random() < COMPOSED_SHARE:
            scene = collage([scene, others[rng.integers(len(others))]], rng)
        scene = varied(scene, rng)
        if len((note := scene.note).atoms) > 1:
            yield example_of(note, scene)
