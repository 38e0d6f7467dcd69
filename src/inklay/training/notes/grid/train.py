"""Training and exporting the design-order paper's network."""

from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor

from inklay.training.notes.grid.data import GridNote, augmented, encoded
from inklay.training.notes.grid.encoder import GridEncoder
from inklay.training.notes.grid.net import GridNet
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.loop import Schedule
from inklay.training.notes.weights import export_note_model

EXAMPLES, STEPS, BATCH = 1500, 220, 32
GLOBAL_WEIGHT, LOCAL_WEIGHT = 0.5, 1.0  # the paper's α and β


def grid_examples(
    notes: Sequence[GridNote], encoder: GridEncoder, lessons: Lessons
) -> list[Tensor]:
    """Encode the augmented notes once, so that no step has to run the encoder."""
    drawn = lessons.drawn(notes, EXAMPLES, "Encoding notes")
    examples = [encoded(augmented(note, lessons.rng), encoder) for note in drawn]
    return [torch.stack(part) for part in zip(*examples, strict=True)]


def train_grid(examples: list[Tensor], lessons: Lessons, name: str, ablation: str) -> GridNet:
    network = GridNet(examples[0].shape[1], examples[1].shape[1], ablation)
    targets = _region_targets() * (ablation != "no-regulariser")

    def loss() -> Tensor:
        drawn = torch.randint(len(examples[0]), (BATCH,))
        graphics, words, paths, regions = (part[drawn].float() for part in examples)
        logits, local_orders, _, local_chances = network(graphics, words, paths)
        visited = paths.cumsum(dim=1) - paths
        overall = -((logits - 1e4 * visited).log_softmax(dim=2) * paths).sum()
        taken = torch.eye(4)[local_orders]
        wanted = torch.einsum("bgr,bgsf,rsftc->bgtc", regions, taken, targets)
        local = -(wanted * local_chances).sum()
        return torch.div(GLOBAL_WEIGHT * overall + LOCAL_WEIGHT * local, BATCH)

    lessons.fit(network, name, loss, Schedule(STEPS, rate=3e-3, batch=1))
    return network


def _region_targets() -> Tensor:
    """Equation 5: once a region's first cell is taken, its other cells should follow in rows.

    The axes: the region's set of cells, the step and the cell that open it, a step, and a cell.
    """
    targets = torch.zeros(16, 4, 4, 4, 4)
    for region, start in product(range(16), range(4)):
        cells = [cell for cell in range(4) if region >> cell & 1]
        # A region that opens too late to be read whole is asked to open sooner.
        for step, cell in enumerate(cells * (len(cells) > 1), min(start, 4 - len(cells))):
            targets[region, start, cells[0], step, cell] = 1
    return targets


def export_grid(network: GridNet, examples: list[Tensor]) -> bytes:
    graphics, words, paths, _ = examples
    inputs = {"graphics": graphics[:1].float(), "words": words[:1].float(), "paths": paths[:2]}
    outputs = ["logits", "local_orders", "text_weight", "local_chances"]
    return export_note_model(network, inputs, outputs, {"paths": {0: "beams"}})
