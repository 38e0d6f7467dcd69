"""Between boxes and vectors: the embedding of a token, and the head that writes one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from inklay.generate.tokens import BOTTOM, CLASS, FIELDS, LEFT, RIGHT, TOP
from inklay.models.layout_file import Architecture

NEVER = -1e4  # a logit whose probability is exactly 0
WAVES = 24
HINTS = 2
# A hint has to move a logit by several nats; this gets it there in few steps.
HINT_GAIN = 4.0

# Given a field and its logits, returns its value: the true one in training, else a drawn one.
Choose = Callable[[int, Tensor], Tensor]


def feed_forward(width: int, inner: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, inner, bias=False),
        nn.ReLU(inplace=True),
        nn.Linear(inner, width, bias=False),
        nn.Dropout(0),
    )


class StepTable(nn.Module):
    """A vector for each grid step: slow waves, so that neighbours learn together, plus its own."""

    waves: Tensor

    def __init__(self, steps: int, width: int, spread: float) -> None:
        super().__init__()
        frequency = torch.arange(1, WAVES + 1)
        phase = math.pi * (torch.arange(steps)[:, None] + 0.5) / steps * frequency
        self.register_buffer("waves", phase.cos() / frequency.sqrt(), persistent=False)
        self.coarse = nn.Parameter(spread * torch.randn(WAVES, width))
        self.fine = nn.Parameter(spread * torch.randn(steps, width))

    def forward(self) -> Tensor:
        return self.fine + self.waves @ self.coarse


class BoxEmbedding(nn.Module):
    def __init__(self, shape: Architecture, class_count: int) -> None:
        super().__init__()
        self.classes = nn.Embedding(class_count + 1, shape.width)
        nn.init.normal_(self.classes.weight, std=0.3)
        # Left, right, top and bottom, then width and height.
        self.tables = nn.ModuleList(StepTable(shape.steps, shape.width, 0.15) for _ in range(6))

    def field(self, field: int, box: list[Tensor]) -> Tensor:
        """Embed one field of `box`; a far edge brings the width or height with it."""
        if field == CLASS:
            return functional.embedding(box[CLASS], self.classes.weight)
        vector = functional.embedding(box[field], self.tables[field - 1]())
        if field in (RIGHT, BOTTOM):
            extent = box[field] - box[field - 1]
            vector = vector + functional.embedding(extent, self.tables[3 + field // 2]())
        return vector

    def forward(self, tokens: Tensor) -> Tensor:
        box = list(tokens.unbind(-1))
        return sum((self.field(edge, box) for edge in range(1, len(box))), self.field(CLASS, box))


@dataclass(frozen=True)
class Page:
    """The boxes placed so far: `tokens` is `(rows, boxes, 5)`, `seen` `(rows, slots, boxes)`."""

    tokens: Tensor
    seen: Tensor
    previous: Tensor  # (rows, slots, 5): the box before the one that each slot writes
    steps: int

    @classmethod
    def blank(cls, state: Tensor, steps: int) -> Page:
        """The page of a decoder that writes all its boxes at once, and so sees none of them."""
        previous = state.new_zeros(*state.shape[:2], FIELDS, dtype=torch.int64)
        return cls(previous[:, :1], previous[..., :1] > 0, previous, steps)

    def edge(self, field: int) -> Tensor:
        return self.tokens[:, None, :, field]

    def tally(self, field: int, which: Tensor) -> Tensor:
        """Count, for each slot and grid step, the boxes among `which` with that edge there."""
        counts = torch.zeros(*which.shape[:2], self.steps, device=which.device)
        return counts.scatter_add(2, self.edge(field).expand_as(which), which.float())

    def aligned(self, field: int, which: Tensor) -> Tensor:
        return self.tally(field, which).clamp(max=1)

    def taken_rows(self, left: Tensor, right: Tensor) -> Tensor:
        """Mark the rows in which some box lies between `left` and `right`."""
        beside = (self.edge(LEFT) < right[..., None]) & (self.edge(RIGHT) > left[..., None])
        which = self.seen & beside
        return (self.tally(TOP, which) - self.tally(BOTTOM, which)).cumsum(-1).clamp(max=1)


class EdgeHead(nn.Module):
    """Scores each step as a place on the page, as a distance from another edge, and by hints."""

    offsets: Tensor

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        step = torch.arange(shape.steps)
        self.register_buffer("offsets", (step - step[:, None]) % shape.steps, persistent=False)
        self.feed_forward = feed_forward(shape.width, 2 * shape.width)
        self.norm = nn.LayerNorm(shape.width)
        self.place = StepTable(shape.steps, shape.width, 0.005)
        self.distance = StepTable(shape.steps, shape.width, 0.005)
        self.gates = nn.Parameter(torch.zeros(HINTS, shape.width))

    def forward(self, state: Tensor, origin: Tensor, hints: list[Tensor]) -> tuple[Tensor, Tensor]:
        state = state + self.feed_forward(state)
        normed = self.norm(state)
        offsets = functional.embedding(origin, self.offsets)
        logits = functional.linear(normed, self.place()).float()
        logits = logits + functional.linear(normed, self.distance()).gather(-1, offsets)
        gates = functional.linear(normed, HINT_GAIN * self.gates).float()
        for index, hint in enumerate(hints):
            logits = logits + gates[..., index, None] * hint
        return state, logits


class BoxHead(nn.Module):
    """Writes the class, left, right, top and bottom in turn, each knowing those before it.

    With `page_hints`, an edge also sees which steps line up with an earlier box, and which would
    overlap one. How much either matters is learned: pages avoid overlap, and photos do not.
    """

    onward: Tensor  # for each step, 1 from there on

    def __init__(self, shape: Architecture, class_count: int) -> None:
        super().__init__()
        self.hinted = shape.page_hints and shape.autoregressive
        self.register_buffer(
            "onward", torch.ones(shape.steps, shape.steps).triu(), persistent=False
        )
        self.classes = nn.Linear(shape.width, class_count + 1)
        self.edges = nn.ModuleList(EdgeHead(shape) for _ in range(4))
        self.room = StepTable(shape.steps, shape.width, 0.02)

    def forward(
        self, state: Tensor, embedding: BoxEmbedding, page: Page, allowed: Tensor, choose: Choose
    ) -> Tensor:
        box = [choose(CLASS, torch.where(allowed, self.classes(state).float(), NEVER))]
        taken = None
        for field, head in enumerate(self.edges, LEFT):
            state = state + embedding.field(field - 1, box)
            if self.hinted and field == TOP:
                taken = page.taken_rows(box[LEFT], box[RIGHT])
                state = state + 0.25 * (taken @ self.room())
            far = field in (RIGHT, BOTTOM)
            origin = box[-1] if far else page.previous[..., LEFT if field == LEFT else BOTTOM]
            onward = functional.embedding(origin, self.onward)
            hints = _hints(field, page, box, taken, onward) if self.hinted else []
            state, logits = head(state, origin, hints)
            box.append(choose(field, logits + (1 - onward) * NEVER if far else logits))
        return torch.stack(box, -1)


def _hints(
    field: int, page: Page, box: list[Tensor], taken: Tensor | None, onward: Tensor
) -> list[Tensor]:
    aligned = page.aligned(field, page.seen)
    if field == LEFT:
        return [aligned]
    if field == RIGHT:
        same_left = page.seen & (page.edge(LEFT) == box[LEFT][..., None])
        return [aligned, page.aligned(RIGHT, same_left)]
    assert taken is not None
    if field == TOP:
        return [aligned, taken]
    below = taken * onward
    return [aligned, (below.cumsum(-1) - below).clamp(max=1)]
