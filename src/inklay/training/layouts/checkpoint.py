"""Saving and restoring a run, and starting from another model. Nothing here is a pickle."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath, write_atomically
from inklay.models.layout_file import Spec, damaged_model, read_model_file
from inklay.training.export import stored_weights
from inklay.training.layouts.network import Network

VERSION = 1
SIZES = ("width", "heads", "blocks", "encoder_blocks", "feed_forward", "latent", "steps")


class Progress(msgspec.Struct):
    """Where a run stands. The losses are the validation's, in nats for a layout."""

    run: str  # names the data and the recipe
    version: int = VERSION
    step: int = 0
    epochs: float = 0.0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    share: float = 0.0  # of the budget
    reconstruction: float | None = None
    divergence: float | None = None
    best: tuple[float, float] | None = None  # the two losses of the best weights so far


@dataclass
class RunState:
    model: nn.Module
    optimisers: list[torch.optim.Optimizer]
    progress: Progress
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        tensors = {f"model/{name}": value for name, value in self.model.state_dict().items()}
        tensors |= {f"best/{name}": value for name, value in self.best_weights.items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{index}/{name}": value for name, value in moments.items()}
        notes = {"progress": msgspec.json.encode(self.progress).decode()}
        write_atomically(path, safetensors.torch.save(tensors, notes))

    def restore(self, path: Path) -> None:
        remedy = "pass --restart to discard it, or choose another output"
        try:
            with safetensors.safe_open(path, "pt") as file:
                progress = msgspec.json.decode(file.metadata()["progress"], type=Progress)
            tensors = safetensors.torch.load_file(path)
        except (safetensors.SafetensorError, msgspec.DecodeError, KeyError, TypeError) as error:
            raise InputError(f"{path}: a damaged checkpoint; {remedy}") from error
        if progress.version > VERSION:
            raise InputError(f"{path}: a checkpoint of a newer inklay; upgrade, or {remedy}")
        if progress.run != self.progress.run:
            raise InputError(f"{path}: a checkpoint with other data or settings; {remedy}")
        self.progress, self.best_weights = progress, _under("best/", tensors)
        self.model.load_state_dict(_under("model/", tensors))
        for number, optimiser in enumerate(self.optimisers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, value in _under(f"{number}/", tensors).items():
                index, name = key.split("/")
                state.setdefault(int(index), {})[name] = value
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): v for key, v in tensors.items() if key.startswith(prefix)}


def start_from(network: Network, spec: Spec, model: StrPath) -> None:
    """Copy a trained model's weights into `network`; those of its classes only if they match."""
    source = read_model_file(model)
    for size in SIZES:
        theirs, ours = getattr(source.spec.architecture, size), getattr(spec.architecture, size)
        if theirs != ours:
            raise UsageError(f"{model}: its {size} is {theirs}, not {ours}; train at its size")
    weights: dict[str, Tensor] = {}
    for graph in source.graphs.values():
        try:
            weights |= _under("network.", stored_weights(graph))
        except Exception as error:  # protobuf's and onnx's errors share no base class
            raise damaged_model(model, error) from error
    same_classes = list(source.spec.categories) == list(spec.categories)
    own = network.state_dict()
    usable = {
        name: value
        for name, value in weights.items()
        if name in own and (same_classes or not ("classes." in name or name == "cues.weight"))
    }
    network.load_state_dict(usable, strict=False)
