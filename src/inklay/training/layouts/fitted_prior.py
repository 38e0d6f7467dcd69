"""A prior fitted after training, to where the encoder really puts the training layouts.

The posteriors never fill the unit Gaussian evenly, and latents drawn from its gaps skew the number
and classes of boxes. A mixture of Gaussians, fitted by expectation-maximisation, leaves them out.
"""

import math

import numpy as np
import torch
from torch import Tensor

from inklay.models.layout_file import Mixture
from inklay.training.layouts.batches import Corpus, Variety, make_batch
from inklay.training.layouts.network import Network
from inklay.training.layouts.objective import posteriors

MOST_ENCODED = 32_768
MOST_COMPONENTS = 64
LAYOUTS_PER_COMPONENT = 20  # with fewer, a component would stand for single training layouts
ROUNDS = 40


@torch.no_grad()
def fit_prior(network: Network, corpus: Corpus) -> Mixture:
    rng = np.random.default_rng(0)
    picks = rng.permutation(len(corpus))[:MOST_ENCODED]
    parts = []
    for part in np.array_split(picks, math.ceil(len(picks) / 128)):
        batch = make_batch(corpus, part, network.shape, Variety(), rng)
        parts.append(posteriors(network, batch, network.embed(batch.tokens, batch.cues))[1:])
    means, log_variances = (torch.cat(column) for column in zip(*parts, strict=True))
    # Layouts are drawn from again and again, so that a small set still gives a smooth fit.
    rows = torch.from_numpy(np.resize(rng.permutation(len(means)), MOST_ENCODED))
    noise = torch.from_numpy(rng.standard_normal((len(rows), means.shape[1]), np.float32))
    points = means[rows] + noise * (log_variances[rows] / 2).exp()
    return _fit(points.double(), min(1 + len(picks) // LAYOUTS_PER_COMPONENT, MOST_COMPONENTS))


def _fit(points: Tensor, components: int) -> Mixture:
    means, variances = points[:components], points.var(0).expand(components, -1)
    weights = points.new_ones(components)
    for _ in range(ROUNDS):
        fits = points @ (means / variances).T - points**2 @ (0.5 / variances).T
        offsets = weights.log() - 0.5 * (means**2 / variances + variances.log()).sum(1)
        shares = (fits + offsets).softmax(1).T
        weights = shares.sum(1) + 1e-9
        means = shares @ points / weights[:, None]
        variances = (shares @ points**2 / weights[:, None] - means**2).clamp(min=1e-4)
    parts = weights, means, variances.sqrt()
    return Mixture(*(part.round(decimals=4).tolist() for part in parts))
