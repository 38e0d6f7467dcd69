"""Running the grouping network on a note."""

from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from inklay.ink.note import Note
from inklay.models.notes import note_network
from inklay.segment.graph import AtomGraph, build_graph
from inklay.segment.linkage import Verdict

# Regrouping a note at another level of detail needs no second run.
_judged: WeakKeyDictionary[Note, dict[Path | None, tuple[AtomGraph, Verdict]]] = WeakKeyDictionary()


def judge(note: Note, model: Path | None) -> tuple[AtomGraph, Verdict]:
    """Return the graph of a note that has atoms, and what the network says of it."""
    known = _judged.setdefault(note, {})
    if model not in known:
        graph = build_graph(note)
        known[model] = graph, judge_graph(graph, model)
    return known[model]


def judge_graph(graph: AtomGraph, model: Path | None) -> Verdict:
    network = note_network("grouping", model)
    given = {wanted.name: getattr(graph, wanted.name) for wanted in network.get_inputs()}
    inputs = {
        name: values.astype(np.float32 if values.dtype.kind == "f" else np.int64, order="C")
        for name, values in given.items()
    }
    return Verdict.of_logits(*network.run(None, inputs))
