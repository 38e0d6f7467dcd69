"""What training minimises: the β-VAE bound, and a term that keeps the latent in use."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from inklay.generate.tokens import CLASS
from inklay.models.layout_file import PRIOR_WIDTH
from inklay.training.layouts.batches import Batch
from inklay.training.layouts.box_head import Page
from inklay.training.layouts.network import LearnedPrior, Network

SKETCH_CELLS = 8


class Losses(NamedTuple):
    """Means over a batch's layouts, in nats."""

    reconstruction: Tensor
    divergence: Tensor
    sketch: Tensor


class Objective(nn.Module):
    """A network with the parts that only training needs.

    A strong decoder can ignore a pooled latent. So a second, weak one must draw a coarse sketch of
    the page from the latent alone, which also makes near latents mean pages that look alike.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        shape = network.shape
        self.kinds = 2 * network.class_count + 1  # empty, or a narrow or wide box of a class
        self.sketcher = nn.Sequential(
            nn.Linear(max(shape.latent, 1), 64),
            nn.SiLU(),
            nn.Linear(64, SKETCH_CELLS**2 * self.kinds),
        )

    def forward(self, batch: Batch) -> Losses:
        network, shape = self.network, self.network.shape
        embedded = network.embed(batch.tokens, batch.cues)
        together = batch.owner[:, :, None] == batch.owner[:, None, :]
        latent, divergence, sketch = self._encode(batch, embedded)
        if shape.autoregressive:
            visible = together.tril()
            state, _, _ = network.decode(embedded, latent, visible)
            page = Page(
                batch.tokens, visible & (batch.position > 0)[:, None], batch.tokens, shape.steps
            )
        else:
            state, _, _ = network.decode(network.cues(batch.cues).float(), latent, together)
            page = Page.blank(state, shape.steps)

        is_box = batch.scored & (batch.targets[..., CLASS] < network.class_count)
        terms = []

        def score(field: int, logits: Tensor) -> Tensor:
            target = batch.targets[..., field]
            counted = torch.where(batch.scored if field == CLASS else is_box, target, -100)
            terms.append(
                functional.cross_entropy(logits.flatten(0, 1), counted.flatten(), reduction="sum")
            )
            return target

        network.head(state, network.embedding, page, batch.allowed, score)
        return Losses(torch.stack(terms).sum() / batch.layouts, divergence, sketch)

    def _encode(self, batch: Batch, embedded: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each slot's latent (0 in steered layouts), the KL term and the sketch's loss."""
        network = self.network
        nothing = embedded.new_zeros(())
        if network.encoder is None:
            return embedded.new_zeros(*batch.owner.shape, 1), nothing, nothing
        pooled = network.shape.autoregressive
        places, mean, log_variance = posteriors(network, batch, embedded)
        drawn = mean + torch.randn_like(mean) * (0.5 * log_variance).exp()

        latents = drawn.new_zeros(batch.layouts + 1, int(places[1].max()) + 1, drawn.shape[1])
        latents = latents.index_put(places, drawn)
        if network.prior is not None:
            lengths = torch.bincount(places[0], minlength=len(latents))
            prior_mean, prior_log_variance = _unroll(network.prior, latents, lengths)
            mean = (mean - prior_mean[places]) * (-0.5 * prior_log_variance[places]).exp()
            log_variance = log_variance - prior_log_variance[places]
        divergence = 0.5 * (mean**2 + log_variance.exp() - 1 - log_variance).sum()
        divergence = divergence / batch.latent_layouts
        if not pooled:
            return latents[batch.owner, batch.position], divergence, nothing
        sketch = self._sketch_loss(batch, latents[: batch.latent_layouts, 0])
        return latents[batch.owner, 0], divergence, sketch

    def _sketch_loss(self, batch: Batch, latents: Tensor) -> Tensor:
        steps = self.network.shape.steps
        drawn = (batch.position > 0) & (batch.owner < len(latents))
        kind, left, right, top, bottom = batch.tokens[drawn][:, :, None].unbind(1)
        centres = (torch.arange(SKETCH_CELLS, device=latents.device) + 0.5) * steps / SKETCH_CELLS
        across, down = (left <= centres) & (centres < right), (top <= centres) & (centres < bottom)
        covers = (down[:, :, None] & across[:, None, :]).flatten(1)
        paint = covers * (1 + 2 * kind + (right - left > steps / 2))
        owner = batch.owner[drawn][:, None].expand_as(paint)
        sketch = paint.new_zeros(len(latents), SKETCH_CELLS**2)
        sketch = sketch.scatter_reduce(0, owner, paint, "amax")
        logits = self.sketcher(latents).float().view(-1, self.kinds)
        return functional.cross_entropy(logits, sketch.flatten(), reduction="sum") / len(latents)


def posteriors(
    network: Network, batch: Batch, embedded: Tensor
) -> tuple[tuple[Tensor, Tensor], Tensor, Tensor]:
    """Return each latent's layout and position there, its mean and its log variance."""
    assert network.encoder is not None
    rows = batch.latent_rows
    owner, position = batch.owner[:rows], batch.position[:rows]
    # As in BERT, the first token stands for the whole layout where the latent is pooled.
    carries = (owner >= 0) & (position == 0) if network.shape.autoregressive else owner >= 0
    mean, log_variance, _ = network.encoder(embedded[:rows], owner[:, :, None] == owner[:, None, :])
    return (owner[carries], position[carries]), mean[carries], log_variance[carries]


def _unroll(prior: LearnedPrior, latents: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Return the prior's mean and log variance for each of `(layouts, positions, latent)`."""
    previous = torch.zeros_like(latents[:, 0])
    state = [latents.new_zeros(len(latents), PRIOR_WIDTH)] * 2
    means, log_variances = [], []
    for position, latent in enumerate(latents.unbind(1)):
        remaining = (lengths - position).clamp(min=0).float()
        mean, log_variance, *state = prior(previous, remaining, *state)
        means.append(mean)
        log_variances.append(log_variance)
        previous = latent
    return torch.stack(means, 1), torch.stack(log_variances, 1)
