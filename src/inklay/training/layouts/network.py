"""The encoder, decoder and prior. Tensors are `(rows, slots, ...)`, with one box in a slot."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from inklay.generate.tokens import cue_count
from inklay.models.layout_file import PRIOR_WIDTH, Architecture
from inklay.training.layouts.box_head import BoxEmbedding, BoxHead, feed_forward


class Block(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.heads, self.head_width = shape.heads, shape.width // shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.project = nn.Linear(shape.width, 3 * shape.width, bias=False)
        self.merge = nn.Linear(shape.width, shape.width, bias=False)
        self.dropout = nn.Dropout(0)
        self.feed_forward = feed_forward(shape.width, shape.feed_forward)

    def forward(
        self, state: Tensor, bias: Tensor | None, past: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Return the new state, the attention weights, and the keys and values so far."""
        projected = self.project(self.norm(state)).unflatten(2, (3, self.heads, self.head_width))
        query, key, value = (projected[:, :, part].transpose(1, 2) for part in range(3))
        if past:
            key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        scores = (query * self.head_width**-0.5) @ key.transpose(2, 3)
        weights = (scores if bias is None else scores + bias.to(scores.dtype)).softmax(-1)
        state = state + self.dropout(self.merge((weights @ value).transpose(1, 2).flatten(2)))
        return state + self.feed_forward(state), weights, [key, value]


class Stack(nn.Module):
    """Self-attention blocks with no positional encoding: a box's edges already say where it is."""

    def __init__(self, shape: Architecture, blocks: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(shape) for _ in range(blocks))
        self.norm = nn.LayerNorm(shape.width)

    def forward(
        self, state: Tensor, visible: Tensor | None = None, cache: Sequence[Tensor] = ()
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """`visible` is `(rows, slots, slots)`; `cache` holds each block's keys, then its values."""
        bias = None if visible is None else torch.where(visible, 0.0, -1e4)[:, None]
        attention, new_cache = [], []
        for index, block in enumerate(self.blocks):
            state, weights, present = block(state, bias, cache[2 * index : 2 * index + 2])
            attention.append(weights)
            new_cache += present
        return self.norm(state), attention, new_cache


class Encoder(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.stack = Stack(shape, shape.encoder_blocks)
        self.posterior = nn.Linear(shape.width, 2 * shape.latent)

    def forward(
        self, embedded: Tensor, visible: Tensor | None = None
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Return each slot's posterior mean and log variance, and the attention weights."""
        state, attention, _ = self.stack(embedded, visible)
        mean, log_variance = self.posterior(state).float().chunk(2, -1)
        return mean, log_variance, attention


class LearnedPrior(nn.Module):
    """An LSTM that gives the next latent's Gaussian from those before and how many are to come."""

    def __init__(self, latent: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(latent + 1, PRIOR_WIDTH)
        self.gaussian = nn.Linear(PRIOR_WIDTH, 2 * latent)

    def forward(
        self, previous: Tensor, remaining: Tensor, hidden: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        seen = torch.cat([previous, remaining.log1p()[:, None]], 1)
        hidden, memory = self.cell(seen, (hidden, memory))
        mean, log_variance = self.gaussian(hidden).float().chunk(2, -1)
        return mean, log_variance, hidden, memory


class Network(nn.Module):
    """A Variational Transformer Network; with no latent, the decoder of Gupta et al. alone."""

    def __init__(self, shape: Architecture, class_count: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.class_count = shape, class_count
        self.embedding = BoxEmbedding(shape, class_count)
        self.cues = nn.Linear(cue_count(class_count), shape.width)
        self.encoder = Encoder(shape) if shape.latent else None
        self.prior = LearnedPrior(shape.latent) if shape.learned_prior else None
        self.from_latent = nn.Linear(max(shape.latent, 1), shape.width, bias=False)
        self.decoder = Stack(shape, shape.blocks)
        self.head = BoxHead(shape, class_count)
        self.dropout = nn.Dropout()
        for module in (self.dropout, *self.decoder.modules(), *self.head.modules()):
            if isinstance(module, nn.Dropout):
                module.p = dropout

    def embed(self, tokens: Tensor, cues: Tensor) -> Tensor:
        embedded: Tensor = self.embedding(tokens) + self.cues(cues)
        return embedded

    def decode(
        self,
        context: Tensor,
        latent: Tensor,
        visible: Tensor | None = None,
        cache: Sequence[Tensor] = (),
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Run the decoder on `context`: embedded boxes if it is autoregressive, else only cues."""
        state = self.dropout(context) + self.from_latent(latent)
        decoded: tuple[Tensor, list[Tensor], list[Tensor]] = self.decoder(state, visible, cache)
        return decoded
