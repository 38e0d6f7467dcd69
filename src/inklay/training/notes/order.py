"""Training and exporting the order network."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from inklay.core.arrays import Floats
from inklay.order.decode import NextStep
from inklay.order.evidence import Evidence
from inklay.order.features import order_features
from inklay.order.learned import Network, stepper
from inklay.training.notes.loop import Progress, Schedule, fit, quietly
from inklay.training.notes.order_net import WIDTH, Encoders, OrderNet, Pointers
from inklay.training.notes.weights import export_note_model

BATCH_PAIRS = 3000
SIZE_STEP = 4
MOST_ELEMENTS = 64  # a longer note is learned from its start


@dataclass(frozen=True)
class Pool:
    """Notes as features, padded and stacked by size."""

    stacks: list[tuple[Tensor, Tensor, Tensor]]

    @staticmethod
    def of(notes: Sequence[Evidence], without: Collection[str] = ()) -> "Pool":
        by_size = defaultdict(list)
        for note in notes:
            count = min(len(note.boxes), MOST_ELEMENTS)
            elements, pairs = order_features(note.select(np.arange(count)), without)
            pad = (0, -count % SIZE_STEP)
            by_size[count + pad[1]].append((
                np.pad(elements, (pad, (0, 0))),
                np.pad(pairs.astype(np.float16), (pad, pad, (0, 0))),
                np.pad(np.ones(count, np.float32), pad),
            ))  # fmt: skip
        stacked = [
            [torch.from_numpy(np.stack(p)) for p in zip(*rows, strict=True)]
            for rows in by_size.values()
        ]
        return Pool([(elements, pairs, real) for elements, pairs, real in stacked])

    def batch(self, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        held, size = np.array([stack[2].shape for stack in self.stacks]).T
        batch = (BATCH_PAIRS // size**2).clip(2, 24)
        chances = held / batch
        chosen = rng.choice(len(held), p=chances / chances.sum())
        picks = torch.from_numpy(rng.integers(held[chosen], size=batch[chosen]))
        elements, pairs, real = (part[picks] for part in self.stacks[chosen])
        return elements, pairs.float(), real


def new_order_net(pool: Pool) -> OrderNet:
    elements, pairs, _ = pool.stacks[0]
    return OrderNet(elements.shape[-1], pairs.shape[-1])


def train_order(
    network: OrderNet,
    pools: Sequence[Pool],
    shares: Sequence[float],
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress = quietly,
) -> None:
    def loss() -> Tensor:
        elements, pairs, real = pools[rng.choice(len(pools), p=shares)].batch(rng)
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            logits, before = network(elements, pairs, real)
        missed = -logits.float().log_softmax(dim=2).diagonal(dim1=1, dim2=2) * real
        ordered = (real[:, :, None] * real[:, None]).triu(1)
        return (
            missed.sum() / real.sum() + (softplus(-before.float()) * ordered).sum() / ordered.sum()
        )

    fit(network, loss, schedule, progress(range(schedule.steps), "Learning to order"))


def torch_stepper(
    members: list[OrderNet], note: Evidence, without: Collection[str] = ()
) -> NextStep:
    """Run networks that are not exported, as cross-validation does."""

    def runner(module: nn.Module) -> Network:
        @torch.no_grad()
        def run(inputs: dict[str, Floats]) -> list[Floats]:
            outputs = module(*map(torch.from_numpy, inputs.values()))
            return [t.numpy() for t in (outputs if isinstance(outputs, tuple) else [outputs])]

        return run

    return stepper(note, runner(Encoders(members)), runner(Pointers(members)), without)


def export_order(members: list[OrderNet], note: Evidence) -> dict[str, bytes]:
    """Return the two files, by name; `note` is any with more than three elements."""
    elements, pairs = map(torch.from_numpy, order_features(note))
    encoders, count = Encoders(members).eval(), len(elements)
    with torch.no_grad():
        steps, context = encoders(elements, pairs)
    state = {
        "steps": steps,
        "context": context,
        "read": torch.zeros(3, count),
        "last": torch.zeros(3, count + 1),
        "taken": torch.zeros(len(members), 3, 2 * WIDTH),
    }
    both, readings = {1: "from", 2: "to"}, {0: "readings", 1: "elements"}
    free = {
        "steps": both,
        "context": both,
        "read": readings,
        "last": readings,
        "taken": {1: "readings"},
    }
    return {
        "order-encoder": export_note_model(
            encoders,
            {"elements": elements, "pairs": pairs},
            ["steps", "context"],
            {"elements": {0: "elements"}, "pairs": {0: "from", 1: "to"}},
        ),
        "order-pointer": export_note_model(Pointers(members), state, ["logits"], free),
    }
