"""Turning a torch module into the ONNX bytes that inklay ships and runs."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

OPSET = 20
# Smaller tensors are scales, biases and constants: they save nothing and may need all their bits.
SMALLEST_HALVED = 1024
HALF_SUFFIX = ".half"


def export_onnx(
    module: torch.nn.Module,
    inputs: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    dynamic: Mapping[str, Mapping[int, str]] | None = None,
    *,
    optimize: bool = True,
) -> bytes:
    """Return `module`, in evaluation mode, as an ONNX model with its weights stored in 16 bits.

    `inputs` holds an example for each argument of `forward`, in order and under the name that the
    graph gives it. `dynamic` names the free axes, as in `{"image": {0: "batch"}}`; give each an
    example size of at least 2, or torch fixes it. The graph still computes in 32 bits. Without
    `optimize`, weights keep their names and shapes, so that `stored_weights` can recover them.
    """
    examples = tuple(inputs.values())
    shapes: Any = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for name, axes in (dynamic or {}).items():
        shapes[inputs[name]] = dict.fromkeys(axes, torch.export.Dim.DYNAMIC)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            module.eval(),
            examples,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=shapes.dynamic_shapes(module, examples) if dynamic else None,
            opset_version=OPSET,
            optimize=optimize,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _strip_notes(model)
    _halve_weights(model.graph)
    return bytes(model.SerializeToString())


def stored_weights(model: bytes) -> dict[str, torch.Tensor]:
    """Return the floating-point weights of an exported model, by name, in 32 bits."""
    return {
        tensor.name.removesuffix(HALF_SUFFIX): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in onnx.load_from_string(model).graph.initializer
        if tensor.data_type in (TensorProto.FLOAT, TensorProto.FLOAT16)
        and tensor.data_location == TensorProto.DEFAULT
    }


def _strip_notes(message: object) -> None:
    """Clear the exporter's notes at every depth: they hold stack traces with source paths."""
    for field, value in message.ListFields():  # type: ignore[attr-defined]
        if field.name in ("metadata_props", "doc_string"):
            message.ClearField(field.name)  # type: ignore[attr-defined]
        elif field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                _strip_notes(part)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large weights as float16 behind a cast, which the runtime folds away on loading."""
    casts = []
    for tensor in graph.initializer:
        if tensor.data_type != TensorProto.FLOAT:
            continue
        values = numpy_helper.to_array(tensor)
        if values.size < SMALLEST_HALVED or np.abs(values).max() > np.finfo(np.float16).max:
            continue
        name = tensor.name
        tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + HALF_SUFFIX))
        casts.append(helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
