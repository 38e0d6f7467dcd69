"""The ONNX graphs of a trained network: thin wrappers around the modules that training ran."""

import torch
from torch import Tensor, nn

from inklay.generate.tokens import FIELDS, cue_count
from inklay.models.layout_file import PRIOR_WIDTH
from inklay.training.export import export_onnx
from inklay.training.layouts.box_head import Page
from inklay.training.layouts.network import Network

Axes = tuple[int | str, ...]  # a name stands for a free size


class _Graph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def write(
        self, state: Tensor, page: Page, allowed: Tensor, noise: Tensor, sampling: Tensor
    ) -> Tensor:
        """Draw a token for each slot from uniform `noise`; `sampling` is temperature and top-p."""
        temperature, top_p = sampling.unbind()

        def draw(field: int, logits: Tensor) -> Tensor:
            chances = (logits / temperature).softmax(-1)
            chances = torch.cond(top_p < 1, self.nucleus, _whole, (chances, top_p))
            # Inverting the distribution moves an edge a little when its chances change a little.
            total = chances.cumsum(-1)
            passed: Tensor = total < noise[..., field, None] * total[..., -1:]
            return passed.float().sum(-1).long()

        tokens: Tensor = self.network.head(state, self.network.embedding, page, allowed, draw)
        return tokens

    def nucleus(self, chances: Tensor, top_p: Tensor) -> Tensor:
        """Keep the fewest likeliest choices that reach `top_p`, and at most `top_k` of them."""
        ranked, choices = chances.topk(min(self.network.shape.top_k, chances.shape[-1]))
        return (0 * chances).scatter(-1, choices, ranked * (ranked.cumsum(-1) - ranked < top_p))


def _whole(chances: Tensor, top_p: Tensor) -> Tensor:
    return chances.clone()


class NextBox(_Graph):
    """One autoregressive step. `cache` holds the keys and values of all but the last token."""

    def forward(
        self,
        tokens: Tensor,
        latent: Tensor,
        cues: Tensor,
        allowed: Tensor,
        noise: Tensor,
        sampling: Tensor,
        *cache: Tensor,
    ) -> tuple[Tensor, ...]:
        last = tokens[:, -1:]
        embedded = self.network.embed(last, cues)
        state, attention, new_cache = self.network.decode(embedded, latent, None, cache)
        is_box = tokens[:, None, :, 0] < self.network.class_count
        page = Page(tokens, is_box, last, self.network.shape.steps)
        written = self.write(state, page, allowed, noise, sampling)
        return written, torch.stack(attention, 1), *new_cache


class AllBoxes(_Graph):
    """The non-autoregressive decoder: a box for each latent, in one pass."""

    def forward(
        self, latent: Tensor, cues: Tensor, allowed: Tensor, noise: Tensor, sampling: Tensor
    ) -> tuple[Tensor, Tensor]:
        state, attention, _ = self.network.decode(self.network.cues(cues), latent)
        page = Page.blank(state, self.network.shape.steps)
        return self.write(state, page, allowed, noise, sampling), torch.stack(attention, 1)


class Posterior(_Graph):
    def forward(self, tokens: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        assert self.network.encoder is not None
        mean, log_variance, attention = self.network.encoder(self.network.embed(tokens, cues))
        return mean, log_variance, torch.stack(attention, 1)


class Prior(_Graph):
    def forward(self, previous: Tensor, remaining: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        assert self.network.prior is not None
        mean, log_variance, *new_state = self.network.prior(previous, remaining, *state.chunk(2, 1))
        return mean, log_variance, torch.cat(new_state, 1)


def export_graphs(network: Network) -> dict[str, bytes]:
    """Return the graphs of a model file. Their weights keep their names, for later tuning."""
    shape, classes = network.shape, network.class_count
    slots: int | str = 1 if shape.autoregressive else "boxes"
    latent = max(shape.latent, 1)
    writing: dict[str, Axes] = {
        "latent": ("layouts", slots, latent),
        "cues": ("layouts", slots, cue_count(classes)),
        "allowed": ("layouts", slots, classes + 1),
        "noise": ("layouts", slots, FIELDS),
        "sampling": (2,),
    }
    tokens: dict[str, Axes] = {"tokens": ("layouts", "boxes", FIELDS)}
    graphs = {}
    if shape.autoregressive:
        past = ("layouts", shape.heads, "past", shape.width // shape.heads)
        cache = {f"cache{index}": past for index in range(2 * shape.blocks)}
        outputs = ["written", "attention", *(f"new_{name}" for name in cache)]
        graphs["decoder"] = _export(NextBox(network), tokens | writing | cache, outputs)
    else:
        graphs["decoder"] = _export(AllBoxes(network), writing, ["written", "attention"])
    if shape.latent:
        reading = tokens | {"cues": ("layouts", "boxes", cue_count(classes))}
        outputs = ["mean", "log_variance", "attention"]
        graphs["encoder"] = _export(Posterior(network), reading, outputs)
    if shape.learned_prior:
        stepping: dict[str, Axes] = {
            "previous": ("layouts", latent),
            "remaining": ("layouts",),
            "state": ("layouts", 2 * PRIOR_WIDTH),
        }
        graphs["prior"] = _export(Prior(network), stepping, ["mean", "log_variance", "new_state"])
    return graphs


def _export(graph: nn.Module, inputs: dict[str, Axes], outputs: list[str]) -> bytes:
    sizes = {"layouts": 3, "boxes": 7, "past": 6}
    types = {"tokens": torch.int64, "allowed": torch.bool}
    examples = {
        name: torch.ones(
            [sizes[axis] if isinstance(axis, str) else axis for axis in axes], dtype=types.get(name)
        )
        for name, axes in inputs.items()
    }
    dynamic = {
        name: {index: axis for index, axis in enumerate(axes) if isinstance(axis, str)}
        for name, axes in inputs.items()
    }
    return export_onnx(graph, examples, outputs, dynamic, optimize=False)
