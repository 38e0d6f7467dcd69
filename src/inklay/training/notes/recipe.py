"""`inklay notes train`: from labelled notes to a folder of networks."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from inklay.core.files import write_atomically
from inklay.core.plan import Element, Plan
from inklay.order.evidence import Evidence, gather_evidence
from inklay.order.grid import ABLATIONS, network_name
from inklay.training.notes.grid.data import GridNote
from inklay.training.notes.grid.encoder import GridEncoder
from inklay.training.notes.grid.train import export_grid, grid_examples, train_grid
from inklay.training.notes.grouping.candidates import train_candidates
from inklay.training.notes.grouping.data import made_examples, real_examples
from inklay.training.notes.grouping.train import export_grouping, train_grouping
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.order.train import train_order

MADE_NOTES = 1400
Files = dict[str, bytes]


def train_notes(
    lessons: Lessons, folder: Path, parts: Collection[str], seed: int, encoder: str
) -> Iterator[Path]:
    """Train the `parts` in turn, and yield each file as it is written."""
    trainers: dict[str, Callable[[Lessons], Files]] = {
        "grouping": _grouping,
        "order": _order,
        "grid": lambda lessons: _grid(lessons, encoder),
    }
    for part in parts:
        torch.manual_seed(seed)
        seeded = replace(lessons, rng=np.random.default_rng(seed))
        for name, data in trainers[part](
            seeded if part == "grid" else seeded.with_elements()
        ).items():
            write_atomically(file := folder / f"{name}.onnx", data)
            yield file


def labelled_evidence(lessons: Lessons) -> list[Evidence]:
    """Return each note's evidence as it is found in the ink, whatever the labels say of it."""
    return [
        gather_evidence(
            note, Plan(*note.size_wh, tuple(Element(e.box, e.outline) for e in n.plan.elements))
        )[0]
        for note, n in lessons.opened()
    ]


def _grouping(lessons: Lessons) -> Files:
    scenes, examples = real_examples(lessons)
    made = list(made_examples(scenes, MADE_NOTES, lessons))
    network = train_grouping(examples + made, lessons)
    scorer = train_candidates(network, made[::6] or examples, lessons)
    return {
        "grouping": export_grouping(network, examples[0].graph),
        "grouping-candidates": scorer.exported(),
    }


def _order(lessons: Lessons) -> Files:
    notes = labelled_evidence(lessons)
    return train_order(notes, lessons).exported(max(notes, key=lambda note: len(note.boxes)))


def _grid(lessons: Lessons, encoder_name: str) -> Files:
    encoder = GridEncoder(encoder_name)
    notes = [GridNote.of(note, labelled.plan) for note, labelled in lessons.opened()]
    # The shipped network reads the light encoder's maps, so another must start afresh.
    lessons = replace(lessons, tuning=lessons.tuning and encoder_name == "mobilenet")
    examples = grid_examples(notes, encoder, lessons)
    files = {"grid-encoder": encoder.exported()}
    for ablation in ["", *ABLATIONS]:
        name = network_name(ablation)
        files[name] = export_grid(train_grid(examples, lessons, name, ablation), examples)
    return files
