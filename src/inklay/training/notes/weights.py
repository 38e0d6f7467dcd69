"""A note network's file. It holds the graph that runs, and the weights to go on training from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
from torch import Tensor, nn

from inklay.core.files import read_bytes
from inklay.models.notes import MODEL_FORMAT
from inklay.training.export import export_onnx, stored_weights


def export_note_model(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic: Mapping[str, Mapping[int, str]] | None = None,
    **metadata: str,
) -> bytes:
    model = onnx.load_from_string(export_onnx(network, inputs, outputs, dynamic, optimize=False))
    onnx.helper.set_model_props(model, {"format": MODEL_FORMAT, **metadata})
    return bytes(model.SerializeToString())


def load_weights(network: nn.Module, file: Path, prefix: str = "") -> None:
    stored = stored_weights(read_bytes(file))
    network.load_state_dict({name: stored[prefix + name] for name in network.state_dict()})
