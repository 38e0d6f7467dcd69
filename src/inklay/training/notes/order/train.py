"""Training and exporting the order network."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count as count_from

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from inklay.core.arrays import Floats
from inklay.models.notes import network_file
from inklay.order.evidence import KINDS, Evidence
from inklay.order.features import order_features
from inklay.training.notes.lessons import Lessons
from inklay.training.notes.loop import Schedule, half_precision
from inklay.training.notes.order.cuts import train_cuts, train_start
from inklay.training.notes.order.data import composed, generated_layouts, varied
from inklay.training.notes.order.net import WIDTH, Encoders, OrderNet, Pointers
from inklay.training.notes.scorer import Scorer
from inklay.training.notes.weights import export_note_model, load_weights

MEMBERS, STEPS = 3, 1500
VARIED_NOTES, COMPOSED_NOTES, CUT_NOTES = 2500, 7000, 1000
REAL_SHARES = (0.1, 0.35)
BATCH_PAIRS = 3000
LEFT_OUT = 0.08
SIZE_STEP = 4
MOST_ELEMENTS = 64  # a longer note is learned from its start


@dataclass(frozen=True)
class Pool:
    """Notes as features, padded and stacked by size."""

    stacks: list[tuple[Tensor, Tensor, Tensor]]

    @staticmethod
    def of(notes: Sequence[Evidence], rng: np.random.Generator) -> Pool:
        """Each kind of evidence is at times left out, so that none is leant on too much."""
        by_size = defaultdict(list)
        for note in notes:
            count = min(len(note.boxes), MOST_ELEMENTS)
            without = [kind for kind in KINDS if rng.random() < LEFT_OUT]
            elements, pairs = order_features(note.select(np.arange(count)).without(without))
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


@dataclass(frozen=True)
class OrderModel:
    """The networks of the default order."""

    members: list[OrderNet]
    cuts: Scorer
    start: Scorer

    @property
    def modules(self) -> dict[str, nn.Module]:
        return {
            "order-encoder": Encoders(self.members),
            "order-pointer": Pointers(self.members),
            "order-cuts": self.cuts,
            "order-start": self.start,
        }

    @torch.no_grad()
    def run(self, name: str, inputs: dict[str, Floats]) -> list[Floats]:
        """Run a network as its exported file would; cross-validation exports nothing."""
        outputs = self.modules[name](*map(torch.from_numpy, inputs.values()))
        return [t.numpy() for t in (outputs if isinstance(outputs, tuple) else [outputs])]

    def exported(self, note: Evidence) -> dict[str, bytes]:
        files = {"order-cuts": self.cuts.exported(), "order-start": self.start.exported()}
        return files | _exported_pointers(self.members, note)


def train_order(notes: Sequence[Evidence], lessons: Lessons) -> OrderModel:
    """Learn from the evidence of each of the lessons' notes, with elements in their true order."""
    rng = lessons.rng
    credits = [
        sum(e.role == "credit" for e in labelled.plan.elements) for labelled in lessons.notes
    ]
    drawn = lessons.drawn(list(zip(notes, credits, strict=True)), VARIED_NOTES, "Varying notes")
    real = [varied(note, count, rng) for note, count in drawn]
    layouts = generated_layouts(lessons.amount(COMPOSED_NOTES) // 10, rng)
    made = [
        composed(note, rng, layouts[index] if index < len(layouts) else None)
        for index, note in enumerate(lessons.drawn(notes, COMPOSED_NOTES, "Composing notes"))
    ]
    pools = Pool.of(real, rng), Pool.of(made, rng)
    members = [_train_member(number, pools, lessons) for number in range(MEMBERS)]
    cuts = train_cuts(real[: lessons.amount(CUT_NOTES)], lessons)
    return OrderModel(members, cuts, train_start(real, lessons))


def _train_member(number: int, pools: tuple[Pool, Pool], lessons: Lessons) -> OrderNet:
    elements, pairs, _ = pools[0].stacks[0]
    network, rng = OrderNet(elements.shape[-1], pairs.shape[-1]), lessons.rng
    if lessons.tuning:
        for name, part in (("order-encoder", network.encoder), ("order-pointer", network.pointer)):
            load_weights(part, network_file(name, None), f"members.{number}.")
    progress = count_from(0)

    def loss() -> Tensor:
        # Composed notes come first and real ones last, as pretraining and tuning.
        real_share = REAL_SHARES[lessons.tuning or next(progress) > 0.6 * lessons.amount(STEPS)]
        elements, pairs, real = pools[rng.random() > real_share].batch(rng)
        with half_precision():
            logits, before = network(elements, pairs, real)
        missed = -logits.float().log_softmax(dim=2).diagonal(dim1=1, dim2=2) * real
        ordered = (real[:, :, None] * real[:, None]).triu(1)
        misplaced: Tensor = (softplus(-before.float()) * ordered).sum() / ordered.sum()
        return torch.add(misplaced, missed.sum() / real.sum())

    lessons.fit(network, None, loss, Schedule(STEPS, rate=3e-3, batch=1))
    return network


def _exported_pointers(members: list[OrderNet], note: Evidence) -> dict[str, bytes]:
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
