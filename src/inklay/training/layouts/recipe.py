"""The settings of a training run, its schedules, and the presets."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from inklay.core.errors import UsageError
from inklay.core.files import StrPath
from inklay.generate.ordering import Order
from inklay.models.layout_file import Architecture, read_model_file

# Without a budget a run has the paper's epochs, but enough steps for a small data set too.
PAPER_EPOCHS = {True: 30, False: 50}
FEWEST_DEFAULT_STEPS = 600
NOAM_WARM_UP = 4000
WARM_UP = 0.02
DECAY = 0.7
BETA_RISE = 0.03


@dataclass(frozen=True)
class Budget:
    """When training ends: at the first limit reached. Only `epochs` makes a run repeatable."""

    epochs: float | None = None
    minutes: float | None = None
    cpu_minutes: float | None = None

    def __post_init__(self) -> None:
        if not all(0 < limit < math.inf for limit in vars(self).values() if limit is not None):
            raise UsageError("a budget in epochs or minutes must be a positive number")

    def share_spent(self, epochs: float, seconds: float, cpu_seconds: float) -> float:
        spent = zip((epochs, seconds / 60, cpu_seconds / 60), vars(self).values(), strict=True)
        return float(max(used / limit for used, limit in spent if limit))


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture = field(default_factory=Architecture)
    order: Order | None = None  # by default `given` for plans and RICO, else `reading`
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = 4e-3  # the peak
    weight_decay: float = 0.3
    dropout: float = 0.1  # in the decoder
    batch_size: int = 128
    free_nats: float = 8.0  # KL up to this, for a layout, costs nothing
    sketch_weight: float = 0.25
    steered: float = 0.3  # the share of layouts that teach completion and wishes
    jitter: float = 0.3  # the share that are scaled and shifted
    fitted_prior: bool = True  # whether a fixed prior gives way to one fitted after training
    mirror: bool = False
    bfloat16: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        try:
            shape = msgspec.convert(msgspec.to_builtins(self.architecture), Architecture)
        except msgspec.ValidationError as error:
            raise UsageError(f"the network cannot have this shape: {error}") from error
        rules = {
            "width must be a multiple of heads": shape.width % shape.heads == 0,
            "a learned prior or a non-autoregressive decoder needs a latent": shape.latent
            or (shape.autoregressive and not shape.learned_prior),
            "batch size and learning rate must be positive": self.batch_size > 0
            and 0 < self.learning_rate < math.inf,
            "jitter is 0 to 1": 0 <= self.jitter <= 1,
            "steered is at least 0 and below 1": 0 <= self.steered < 1,
            "dropout is at least 0 and below 1": 0 <= self.dropout < 1,
            "seed, weight decay and free nats cannot be negative": min(
                self.seed, self.weight_decay, self.free_nats
            )
            >= 0,
        }
        for rule, holds in rules.items():
            if not holds:
                raise UsageError(rule)

    @property
    def fits_prior(self) -> bool:
        shape = self.architecture
        return self.fitted_prior and shape.latent > 0 and not shape.learned_prior

    def rate(self, step: int, progress: float) -> float:
        """Return the learning rate: Vaswani et al.'s for Adam, and a trapezium for Muon."""
        if self.optimiser == "adam":
            ratio = (step + 1) / NOAM_WARM_UP
            return self.learning_rate * min(ratio, 1 / math.sqrt(ratio))
        return self.learning_rate * min(0.05 + progress / WARM_UP, 1, (1 - progress) / DECAY)

    def beta(self, progress: float) -> float:
        """Return the weight of the KL term, which rises exponentially to the paper's value."""
        final = 1.0 if self.architecture.autoregressive else 0.5
        return final * (1 - math.exp(-progress / BETA_RISE))

    def cost(self, reconstruction: float, divergence: float) -> float:
        """Return the loss by which weights are chosen: the bound as training's end weighs it."""
        return reconstruction + self.beta(1) * max(divergence, self.free_nats)

    def default_budget(self, steps_per_epoch: int) -> Budget:
        epochs = PAPER_EPOCHS[self.architecture.autoregressive]
        return Budget(epochs=max(epochs, math.ceil(FEWEST_DEFAULT_STEPS / steps_per_epoch)))


_PAPER = Architecture(
    width=512, heads=8, encoder_blocks=4, feed_forward=2048, latent=512, page_hints=False
)
PRESETS = {
    "small": Recipe(),
    "paper": Recipe(
        _PAPER,
        optimiser="adam",
        learning_rate=(_PAPER.width * NOAM_WARM_UP) ** -0.5,
        weight_decay=0,
        batch_size=64,
        fitted_prior=False,
    ),
    "gupta": Recipe(Architecture(latent=0, top_p=0.9, top_k=30)),
}


def preset(name: str, *, like: StrPath | None = None, **changes: object) -> Recipe:
    """Return a preset, with any field of `Recipe` or `Architecture` that is not None changed.

    With `like`, the network has that model's shape, as tuning it needs.
    """
    if name not in PRESETS:
        raise UsageError(f"no preset {name!r}; choose {', '.join(PRESETS)}")
    recipe = PRESETS[name]
    given = {key: value for key, value in changes.items() if value is not None}
    shape = {key: given.pop(key) for key in Architecture.__struct_fields__ if key in given}
    if isinstance(width := shape.get("width"), int):
        shape.setdefault("feed_forward", 4 * width)
    base = recipe.architecture if like is None else read_model_file(like).spec.architecture
    architecture = msgspec.structs.replace(base, **shape)
    return replace(recipe, architecture=architecture, **given)  # type: ignore[arg-type]
