"""Training the network that scores whole candidate groups."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from inklay.core.arrays import Floats
from inklay.segment.candidates import Candidates
from inklay.segment.linkage import Verdict
from inklay.training.notes.grouping.data import GroupingExample
from inklay.training.notes.grouping.net import GroupingNet
from inklay.training.notes.grouping.train import graph_tensors, shaken
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.loop import Schedule
from inklay.training.notes.scorer import Scorer

HIDDEN = 32
# The grouping network knows these artists. Noise and dropout make it as unsure as with a new one.
NOISE = 0.2


def train_candidates(
    grouping: GroupingNet, examples: Iterable[GroupingExample], lessons: Lessons
) -> Scorer:
    """Learn each candidate's chance of matching an element, its purity and its completeness."""
    grouping.train()
    tables = zip(*(_candidates(grouping, example) for example in examples), strict=True)
    features, truth = (torch.tensor(np.vstack(table), dtype=torch.float32) for table in tables)
    grouping.eval()
    network = Scorer(features.shape[1], HIDDEN, outputs=3)

    def loss() -> Tensor:
        rows = torch.randint(len(features), (256,))
        noisy = features[rows] + NOISE * torch.randn_like(features[rows])
        return binary_cross_entropy_with_logits(network(noisy), truth[rows])

    lessons.fit(network, "grouping-candidates", loss, Schedule(800, rate=1e-2, batch=1))
    return network


@torch.no_grad()
def _candidates(grouping: GroupingNet, example: GroupingExample) -> tuple[Floats, Floats]:
    graph, element = example.graph, example.element
    inputs = graph_tensors(graph)
    outputs = grouping(**inputs | {"nodes": shaken(inputs["nodes"], NOISE)})
    verdict = Verdict.of_logits(*(output.numpy() for output in outputs))
    candidates = Candidates.of(graph, verdict, np.ones(len(element), bool))
    held = candidates.tree.groups[candidates.indices] * graph.mass * (element > 0)
    shared = held @ np.eye(element.max() + 1)[element]
    own, whole = shared.sum(axis=1, keepdims=True) + 1e-9, np.bincount(element, graph.mass) + 1e-9
    matches = (shared / (own + whole - shared)).max(axis=1) > 0.5
    purity, completeness = ((shared**2 / own / total).sum(axis=1) for total in (own, whole))
    return candidates.features, np.column_stack([matches, purity, completeness])
