"""The order network: an encoder over elements and their pairs, and a pointer to the next one.

The pointer sees what is still unread around each candidate, which is how a reader finishes a
column before starting the next. Several small members are trained apart and averaged: with so few
real notes, each has habits of its own.
"""

import torch
from torch import Tensor, nn

from inklay.training.notes.layers import perceptron

WIDTH = 48
CONTEXT = 16  # what one element says about another while it is unread, or read
ROUNDS = 2
DROPOUT = 0.1


class Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.pair_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.ends, self.there = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, WIDTH + CONTEXT)
        self.out = nn.Linear(WIDTH, WIDTH)
        self.element = perceptron(3 * WIDTH, WIDTH, WIDTH, DROPOUT)
        self.through = nn.Linear(CONTEXT // 2, WIDTH)

    def forward(self, elements: Tensor, pairs: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        state = self.norm(elements)
        own, other = self.ends(state).chunk(2, dim=-1)
        message, legs = self.there(self.pair_norm(pairs)).split([WIDTH, CONTEXT], dim=-1)
        message = (message + own[:, :, None] + other[:, None]).relu() * real[:, None, :, None]
        heard = [message.sum(dim=2) / real.sum(dim=1)[:, None, None], message.amax(dim=2)]
        # What lies between two elements: both legs of the way by each third one.
        first, second = (legs.relu() * real[:, None, :, None] * real[:, :, None, None]).chunk(2, -1)
        between = torch.einsum("bikc,bkjc->bijc", first, second).log1p()
        elements = elements + self.element(torch.cat([state, *heard], dim=-1))
        return elements, pairs + self.out(message) + self.through(between)


class Encoder(nn.Module):
    def __init__(self, element_features: int, pair_features: int) -> None:
        super().__init__()
        self.elements = nn.Sequential(
            nn.Dropout(DROPOUT), perceptron(element_features, WIDTH, WIDTH, DROPOUT)
        )
        self.pairs = perceptron(pair_features, WIDTH, WIDTH)
        self.rounds = nn.ModuleList(Round() for _ in range(ROUNDS))
        self.norm, self.pair_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.own, self.start = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.heads = nn.Linear(WIDTH, WIDTH + 2 * CONTEXT + 1)

    def forward(self, elements: Tensor, pairs: Tensor, real: Tensor) -> tuple[Tensor, ...]:
        """Return the steps from each element and from the start, the context, and "before"."""
        elements, pairs = self.elements(elements), self.pairs(pairs)
        for layer in self.rounds:
            elements, pairs = layer(elements, pairs, real)
        state = self.norm(elements)
        steps, context, before = self.heads(self.pair_norm(pairs)).split(
            [WIDTH, 2 * CONTEXT, 1], -1
        )
        steps = torch.cat([steps, self.start(state)[:, None]], dim=1) + self.own(state)[:, None]
        before = before[..., 0] - before[..., 0].transpose(1, 2)
        context = torch.cat([before.sigmoid()[..., None], context[..., 1:].relu()], dim=-1)
        return steps, context, before


class Pointer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.around = nn.Linear(2 * CONTEXT, WIDTH)
        self.situation = nn.Linear(2 * CONTEXT + 2 * WIDTH, WIDTH)
        self.score = nn.Sequential(nn.ReLU(), perceptron(WIDTH, WIDTH // 2, 1))

    def forward(
        self,
        steps: Tensor,
        context: Tensor,
        unread: Tensor,
        read: Tensor,
        last: Tensor,
        taken: Tensor,
    ) -> Tensor:
        """Return logits `(B, S, N)` for S readings of each note.

        `last` is one-hot over the elements and the start; `taken` describes the steps so far.
        """
        waiting = torch.einsum("bsk,bkjc->bsjc", unread, context[..., :CONTEXT])
        behind = torch.einsum("bsk,bkjc->bsjc", read, context[..., CONTEXT:])
        around = torch.cat([waiting, behind], dim=-1).log1p()
        here = (last[..., :-1, None] * around).sum(dim=2)
        situation = self.situation(torch.cat([here, taken], dim=-1))[:, :, None]
        step = torch.einsum("bsi,bijc->bsjc", last, steps)
        return torch.as_tensor(self.score(step + self.around(around) + situation)[..., 0])


class OrderNet(nn.Module):
    def __init__(self, element_features: int, pair_features: int) -> None:
        super().__init__()
        self.encoder, self.pointer = Encoder(element_features, pair_features), Pointer()

    def forward(self, elements: Tensor, pairs: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of each next step and of "before", for elements in their true order."""
        steps, context, before = self.encoder(elements, pairs, real)
        batch, count = real.shape
        read = torch.ones(count, count).tril(-1).expand(batch, -1, -1)
        last = torch.eye(count + 1).roll(1, dims=0)[:count].expand(batch, -1, -1)
        made = steps[:, torch.arange(count) - 1, torch.arange(count)].relu()
        latest = torch.cat([torch.zeros_like(made[:, :1]), made[:, :-1]], dim=1)
        usual = latest.cumsum(dim=1) / (torch.arange(count)[:, None] + 1)
        unread = (1 - read) * real[:, None]
        logits = self.pointer(
            steps, context, unread, read, last, torch.cat([latest, usual], dim=-1)
        )
        return logits.masked_fill(unread == 0, -1e4), before


class Encoders(nn.Module):
    """All members' encoders on one note, as it is exported."""

    def __init__(self, members: list[OrderNet]) -> None:
        super().__init__()
        self.members = nn.ModuleList(member.encoder for member in members)

    def forward(self, elements: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        real = torch.ones_like(elements[None, :, 0])
        encoded = [member(elements[None], pairs[None], real) for member in self.members]
        return torch.cat([e[0] for e in encoded]), torch.cat([e[1] for e in encoded])


class Pointers(nn.Module):
    """All members' pointers for one step of S readings, as it is exported."""

    def __init__(self, members: list[OrderNet]) -> None:
        super().__init__()
        self.members = nn.ModuleList(member.pointer for member in members)

    def forward(
        self, steps: Tensor, context: Tensor, read: Tensor, last: Tensor, taken: Tensor
    ) -> Tensor:
        state = (1 - read[None], read[None], last[None])
        logits = [
            member(steps[i : i + 1], context[i : i + 1], *state, taken[i : i + 1])
            for i, member in enumerate(self.members)
        ]
        return torch.cat(logits).mean(dim=0)
