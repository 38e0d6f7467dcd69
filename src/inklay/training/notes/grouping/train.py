"""Training and exporting the grouping network."""

from dataclasses import fields

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from inklay.segment.graph import AtomGraph
from inklay.training.notes.grouping.data import GroupingExample
from inklay.training.notes.grouping.net import GroupingNet
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.loop import Schedule, half_precision
from inklay.training.notes.weights import export_note_model

STEPS = 4000  # twice as many, on twice the examples, did no better on an unseen artist
PAIRS_PER_STEP = 1200
SIZE_STEP = 48
FEATURE_NOISE = 0.08


def graph_tensors(graph: AtomGraph) -> dict[str, Tensor]:
    tensors = {field.name: torch.tensor(getattr(graph, field.name)) for field in fields(graph)}
    return {name: t.float() if t.is_floating_point() else t.long() for name, t in tensors.items()}


def train_grouping(examples: list[GroupingExample], lessons: Lessons) -> GroupingNet:
    graph = examples[0].graph
    network = GroupingNet(graph.nodes.shape[-1], graph.edges.shape[-1])
    lessons.fit(
        network,
        "grouping",
        lambda: _loss(network, examples[lessons.rng.integers(len(examples))]),
        Schedule(STEPS, rate=3e-3, batch=2),
    )
    return network


def shaken(nodes: Tensor, noise: float) -> Tensor:
    """Add noise. A shift that all atoms share stands in for another artist's habits."""
    return nodes + noise * (torch.randn_like(nodes) + torch.randn_like(nodes[0]))


def _loss(network: GroupingNet, example: GroupingExample) -> Tensor:
    # Sizes are rounded up with weightless copies of the first atom: the CPU's 16-bit kernels are
    # compiled anew for each size, which would take longer than the step.
    count = len(example.element)
    atoms = torch.arange(count + -count % SIZE_STEP)
    atoms[count:] = 0
    drawn = torch.randint(len(example.graph.pairs), (PAIRS_PER_STEP,))
    inputs = graph_tensors(example.graph)
    for name in inputs.keys() - {"picture"}:
        inputs[name] = inputs[name][drawn if "pair" in name else atoms]
    inputs["mass"][count:] = 1e-12
    inputs["nodes"] = shaken(inputs["nodes"], FEATURE_NOISE)
    with half_precision():
        kinds, near, far = network(**inputs)

    element, neighbours = torch.tensor(example.element)[atoms], inputs["neighbours"]
    # An atom counts by its ink, and small elements for more than theirs.
    mass = inputs["mass"]
    weight = mass.sqrt() / (torch.bincount(element, mass)[element] + 0.02) ** 0.25
    first, second = inputs["pairs"].T
    same = (element[:, None] == element[neighbours]).float()
    near_loss = binary_cross_entropy_with_logits(near, same.expand_as(near), reduction="none")
    far_same = (element[first] == element[second]).float()
    far_loss = binary_cross_entropy_with_logits(far, far_same, reduction="none")
    kind_loss = cross_entropy(kinds, torch.tensor(example.kind)[atoms], reduction="none")
    rounds = torch.linspace(0.3, 1, len(near))[:, None, None]
    return (
        _mean((rounds * near_loss).sum(dim=0), weight[:, None] * weight[neighbours])
        + _mean(far_loss, weight[first] * weight[second] * (element[first] > 0))
        + 0.6 * _mean(kind_loss, weight)
    )


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-9)


def export_grouping(network: GroupingNet, graph: AtomGraph) -> bytes:
    inputs = graph_tensors(graph)
    dynamic = {name: {0: "pairs" if "pair" in name else "atoms"} for name in inputs}
    del dynamic["picture"]
    return export_note_model(network, inputs, ["kinds", "near", "far"], dynamic)
