"""Small networks that score the rows of one table of features."""

import torch
from torch import Tensor, nn

from inklay.training.notes.weights import export_note_model


class Scorer(nn.Module):
    """Linear where there are no `hidden` units."""

    def __init__(self, features: int, hidden: int, outputs: int = 1) -> None:
        super().__init__()
        self.features = features
        first = [nn.Linear(features, hidden), nn.SiLU()] if hidden else []
        self.layers = nn.Sequential(*first, nn.Linear(hidden or features, outputs))

    def forward(self, features: Tensor) -> Tensor:
        return torch.as_tensor(self.layers(features))

    def exported(self) -> bytes:
        example = {"features": torch.zeros(3, self.features)}
        return export_note_model(self, example, ["scores"], {"features": {0: "rows"}})


class Choices:
    """Decisions that each have their own number of options, as padded batches."""

    def __init__(self, options: list[Tensor]) -> None:
        self.counts = torch.tensor([len(rows) for rows in options])
        self.starts = self.counts.cumsum(0) - self.counts
        self.rows = torch.cat(options)

    def batch(self, size: int) -> tuple[Tensor, Tensor]:
        """Return random decisions' options `(B, K, F)`, and logits that rule out the padding."""
        picks = torch.randint(len(self.counts), (size,))
        places = torch.arange(int(self.counts[picks].max()))
        real = places < self.counts[picks, None]
        return self.rows[self.starts[picks, None] + places * real], -1e4 * ~real
