"""The file of a trained layout model: a zip archive of `model.json` and ONNX graphs."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from inklay.core.archives import encode_zip
from inklay.core.errors import InputError
from inklay.core.files import MAX_FILE_BYTES, StrPath, read_bytes
from inklay.core.layout import MAX_ELEMENTS
from inklay.models.session import WEIGHTS

FORMAT = "inklay-layout-model"
VERSION = 1
SUFFIX = ".vtn"
SHIPPED = ("publaynet", "doclaynet", "coco", "notes")
SHIPPED_FOLDER = WEIGHTS / "layouts"
MAX_STEPS = 1024
PRIOR_WIDTH = 64  # of the learned prior's LSTM

Size = Annotated[int, msgspec.Meta(ge=1, le=8192)]
Positive = Annotated[float, msgspec.Meta(gt=0)]


class Architecture(msgspec.Struct, frozen=True):
    """The shape of a Variational Transformer Network."""

    width: Size = 128
    heads: Size = 4
    blocks: Size = 4
    encoder_blocks: Size = 2
    feed_forward: Size = 512
    latent: Annotated[int, msgspec.Meta(ge=0, le=8192)] = 8  # 0 leaves out the encoder
    autoregressive: bool = True
    learned_prior: bool = False
    steps: Annotated[int, msgspec.Meta(ge=2, le=MAX_STEPS)] = 128  # positions of an edge
    page_hints: bool = True  # whether the head sees which edges and rows earlier boxes take
    top_p: float = 1.0  # the default nucleus
    top_k: Size = MAX_STEPS  # the most choices that a nucleus holds


class Mixture(msgspec.Struct, frozen=True):
    """Diagonal Gaussians over the latent, with a row for each."""

    weights: list[Annotated[float, msgspec.Meta(ge=0)]]
    means: list[list[float]]
    spreads: list[list[float]]


class Spec(msgspec.Struct, frozen=True):
    """All that a model knows besides its weights."""

    architecture: Architecture
    categories: Annotated[dict[str, int], msgspec.Meta(min_length=1)]
    # Where each step lies on the unit page: the mean of the training edges that fell into it.
    steps_x: list[float]
    steps_y: list[float]
    # How many training layouts had 1, 2, ... elements.
    lengths: Annotated[
        list[Annotated[int, msgspec.Meta(ge=0)]],
        msgspec.Meta(min_length=1, max_length=MAX_ELEMENTS),
    ]
    # The commonest page sizes: width, height and number of layouts.
    pages: Annotated[list[tuple[Positive, Positive, Positive]], msgspec.Meta(min_length=1)]
    order: str
    prior: Mixture | None = None  # fitted after training, in place of the unit Gaussian
    training: dict[str, Any] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        if not len(self.steps_x) == len(self.steps_y) == self.architecture.steps:
            raise ValueError("the grid does not match the network")
        if not any(self.lengths):
            raise ValueError("no layout lengths")
        if prior := self.prior:
            rows = [len(row) for row in prior.means], [len(row) for row in prior.spreads]
            wanted = [self.architecture.latent] * len(prior.weights)
            if rows != (wanted, wanted) or not any(prior.weights):
                raise ValueError("the prior does not match the network")


class _Header(msgspec.Struct):
    format: str
    version: int


@dataclass(frozen=True)
class ModelFile:
    spec: Spec
    graphs: Mapping[str, bytes]


def graph_names(architecture: Architecture) -> list[str]:
    return [
        "decoder",
        *(["encoder"] if architecture.latent else []),
        *(["prior"] if architecture.learned_prior else []),
    ]


def model_path(model: StrPath) -> Path:
    """Return the file of a shipped model's name, or else `model` as a path."""
    if model in SHIPPED:
        return SHIPPED_FOLDER / f"{model}{SUFFIX}"
    if not Path(model).is_file():
        raise InputError(
            f"{model}: no such model; name one of {', '.join(SHIPPED)} "
            "or a file from `inklay layouts train`"
        )
    return Path(model)


def read_model_file(model: StrPath) -> ModelFile:
    data = read_bytes(model_path(model))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError("it unpacks to more than 1 GB")
            text = archive.read("model.json")
            header = msgspec.json.decode(text, type=_Header)
            if header.format != FORMAT:
                raise ValueError(f"its format is {header.format!r}")
            if header.version > VERSION:
                raise InputError(
                    f"{model}: a version {header.version} model, and this inklay reads up to "
                    f"{VERSION}; upgrade inklay"
                )
            spec = msgspec.json.decode(text, type=Spec)
            names = graph_names(spec.architecture)
            return ModelFile(spec, {name: archive.read(f"{name}.onnx") for name in names})
    except (
        zipfile.BadZipFile,
        zlib.error,
        msgspec.DecodeError,
        EOFError,
        KeyError,
        RuntimeError,
        ValueError,
    ) as error:
        raise damaged_model(model, error) from error


def damaged_model(model: StrPath, cause: Exception) -> InputError:
    detail = " ".join(str(cause).split())[:100]
    return InputError(
        f"{model}: damaged, or not a layout model ({detail}); copy it again or train a new one"
    )


def model_file_bytes(model: ModelFile) -> bytes:
    description = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(model.spec)}
    entries = {"model.json": msgspec.json.encode(description)}
    entries |= {f"{name}.onnx": graph for name, graph in model.graphs.items()}
    return encode_zip(entries.items())
