"""Cross-validation of the default order by artist: a gain that no new artist shares is none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inklay.core.arrays import Ints
from inklay.core.errors import InputError
from inklay.order.learned import walk_over
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.order.train import train_order
from inklay.training.notes.recipe import labelled_evidence

FOLDS = 4


def held_out_orders(lessons: Lessons) -> Iterator[tuple[int, Ints]]:
    """Yield each note's index, and the true ranks as a model without its artist reads them."""
    artists = Counter(labelled.artist for labelled in lessons.notes)
    if len(artists) < 2:
        raise InputError("cross-validation needs two artists or more; name them in sources.json")
    folds: list[list[int]] = [[] for _ in range(min(FOLDS, len(artists)))]
    for artist, _ in artists.most_common():
        min(folds, key=len).extend(i for i, n in enumerate(lessons.notes) if n.artist == artist)
    evidence = labelled_evidence(lessons)
    for held in folds:
        rest = [index for index in range(len(evidence)) if index not in held]
        taught = replace(lessons, notes=[lessons.notes[index] for index in rest])
        model = train_order([evidence[index] for index in rest], taught)
        for index in held:
            roles = np.array([element.role for element in lessons.notes[index].plan.elements])
            read = evidence[index].select(np.flatnonzero(roles != "credit"))
            ranks = np.lexsort(read.boxes.T)
            yield index, ranks[walk_over(read.select(ranks), model.run).order]
