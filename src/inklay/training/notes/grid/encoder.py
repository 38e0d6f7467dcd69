"""The frozen part of the paper's network: a pretrained picture encoder and a table of words."""

import logging
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from inklay.core.errors import InputError
from inklay.order.grid import MAP_SIDE, PICTURE_SIDE
from inklay.training.notes.weights import export_note_model

ENCODERS = {"mobilenet": "mobilenetv3_small_100.lamb_in1k", "vgg16": "vgg16.tv_in1k"}
WORD_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WORDS_KEPT = 10_000  # the model lists its tokens by frequency
WORD_CHANNELS = 24


class GridEncoder(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        try:
            self.pictures = _picture_encoder(ENCODERS[name])
            self.vocabulary, table = _word_table()
        except OSError as error:
            raise InputError(
                f"{ENCODERS[name]}: cannot fetch the pretrained models; connect to the internet"
            ) from error
        self.table = nn.Parameter(table)
        settings = self.pictures.pretrained_cfg
        self.usual, self.spread = torch.tensor([settings["mean"], settings["std"]]).view(2, 3, 1, 1)
        self.eval().requires_grad_(False)

    def forward(
        self, picture: Tensor, aspect: Tensor, tokens: Tensor, shares: Tensor
    ) -> tuple[Tensor, Tensor]:
        graphics = self.pictures((picture - self.usual) / self.spread)[0]
        words = self.table[tokens].T @ shares
        shape = (8 * aspect.log()).expand_as(graphics[:, :1])
        return torch.cat([graphics / graphics.std(), shape], dim=1), words.view(
            1, -1, MAP_SIDE, MAP_SIDE
        )

    def exported(self) -> bytes:
        inputs = {
            "picture": torch.rand(1, 3, PICTURE_SIDE, PICTURE_SIDE),
            "aspect": torch.ones(1),
            "tokens": torch.arange(3),
            "shares": torch.zeros(3, MAP_SIDE**2),
        }
        free = {"tokens": {0: "words"}, "shares": {0: "words"}}
        return export_note_model(
            self, inputs, ["graphics", "words"], free, words=" ".join(self.vocabulary)
        )


def _picture_encoder(name: str) -> Any:
    import timm

    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the head that we leave out
    whole: Any = timm.create_model(name, features_only=True)
    stage = whole.feature_info.reduction().index(PICTURE_SIDE // MAP_SIDE)
    encoder: Any = timm.create_model(name, pretrained=True, features_only=True, out_indices=[stage])
    if hasattr(encoder, "blocks"):  # the later blocks would be run and shipped for nothing
        encoder.blocks = encoder.blocks[: encoder.feature_info.get("stage")[0]]
    return encoder


def _word_table() -> tuple[dict[str, int], Tensor]:
    """Return the commonest whole words, and their embeddings along the main directions."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    listed = Path(hf_hub_download(WORD_MODEL, "vocab.txt")).read_text("utf-8").split("\n")
    tokens = {token: index for index, token in enumerate(listed)}
    whole = [token for token in listed if token.isascii() and token.isalnum()]
    words = ["[UNK]", *whole[:WORDS_KEPT]]
    weights = load_file(hf_hub_download(WORD_MODEL, "model.safetensors"))
    vectors = weights["embeddings.word_embeddings.weight"][[tokens[word] for word in words]]
    directions = torch.linalg.svd(vectors - vectors.mean(dim=0), full_matrices=False).U
    table = directions[:, : WORD_CHANNELS - 1] * len(words) ** 0.5
    # The last channel says that there is a word at all.
    table = torch.cat([table, torch.full_like(table[:, :1], 2)], dim=1)
    return {word: index for index, word in enumerate(words)}, table
