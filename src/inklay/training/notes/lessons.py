"""What each network learns from a folder of labelled notes, and how long it takes over it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn

from inklay.core.errors import InputError
from inklay.formats.labelled import LabelledNote
from inklay.ink.note import Note
from inklay.models.notes import network_file
from inklay.training.notes.loop import Progress, Schedule, artist_weights, fit
from inklay.training.notes.weights import load_weights

TUNING_EFFORT, TUNING_RATE = 0.1, 0.15  # as shares of training from scratch


@dataclass(frozen=True)
class Lessons:
    notes: Sequence[LabelledNote]
    rng: np.random.Generator
    progress: Progress
    effort: float = 1.0  # scales the number of steps and of made examples
    tuning: bool = False  # start from the shipped weights

    @property
    def artists(self) -> list[str]:
        return [labelled.artist for labelled in self.notes]

    def with_elements(self) -> Lessons:
        """Leave out the notes that have only an order of cells, or next to nothing to order."""
        notes = [n for n in self.notes if sum(e.role != "credit" for e in n.plan.elements) > 1]
        if not notes:
            raise InputError("no plan has two elements or more; save some from `inklay edit`")
        return replace(self, notes=notes)

    def amount(self, full: int) -> int:
        return max(round(full * self.effort * (TUNING_EFFORT if self.tuning else 1)), 2)

    def fit(
        self, network: nn.Module, name: str | None, loss: Callable[[], Tensor], schedule: Schedule
    ) -> None:
        """Train the network that ships as `name`; `schedule` is for full effort from scratch."""
        if self.tuning:
            if name:
                load_weights(network, network_file(name, None))
            schedule = replace(schedule, rate=schedule.rate * TUNING_RATE)
        schedule = replace(schedule, steps=self.amount(schedule.steps))
        fit(
            network,
            loss,
            schedule,
            self.progress(range(schedule.steps), f"Training {name or 'order'}"),
        )

    def drawn[Item](self, items: Sequence[Item], count: int, label: str) -> Iterator[Item]:
        """Yield `items`, which go with the notes, weighted by artist: `count` at full effort."""
        count = self.amount(count)
        picks = self.rng.choice(len(items), count, p=artist_weights(self.artists)).tolist()
        return (items[picks[index]] for index in self.progress(range(count), label))

    def opened(self) -> Iterator[tuple[Note, LabelledNote]]:
        for index in self.progress(range(len(self.notes)), "Reading the notes"):
            yield Note(self.notes[index].load()), self.notes[index]

    def by_artist[Item](self, items: Sequence[Item]) -> dict[str, list[Item]]:
        groups = defaultdict(list)
        for artist, item in zip(self.artists, items, strict=True):
            groups[artist].append(item)
        return groups
