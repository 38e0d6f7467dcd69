"""The design-order paper's network: LocalOrderNet, GlobalOrderNet and dynamic weighting."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from inklay.training.notes.layers import perceptron

CHANNELS = 16
VISUAL = 81
EMBEDDING = 90
HIDDEN = 96  # the paper's 512 is for ten times as many notes
DROPOUT = 0.3


def split(maps: Tensor, count: int) -> Tensor:
    """Cut `(B, C, H, H)` into `count` × `count` cells, `(B, count², C, H / count, H / count)`."""
    side = maps.shape[2] // count
    cells = maps.reshape(*maps.shape[:2], count, side, count, side)
    return cells.permute(0, 2, 4, 1, 3, 5).flatten(1, 2)


def _convolution(channels: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Dropout(DROPOUT), nn.Conv2d(channels, CHANNELS, 3, padding=1), nn.ReLU()
    )


def _lstm(inputs: int) -> nn.LSTMCell:
    cell = nn.LSTMCell(inputs, HIDDEN)
    for weight in (cell.weight_ih, cell.weight_hh):
        nn.init.orthogonal_(weight)
    return cell


class LocalOrderNet(nn.Module):
    """Orders the 2×2 cells of each of the nine grids, with one set of weights."""

    def __init__(self, channels: int, ablation: str) -> None:
        super().__init__()
        self.ablation = ablation
        self.convolution, self.visual = _convolution(channels), nn.Linear(9 * CHANNELS, VISUAL)
        self.lstm, self.choice = _lstm(4 + VISUAL), nn.Linear(HIDDEN, 4)

    def forward(self, graphics: Tensor) -> tuple[Tensor, Tensor]:
        """Return each step's log chances `(B, 9, 4, 4)`, and the cells it takes `(B, 9, 4)`."""
        grids = split(self.convolution(graphics), 3).flatten(0, 1)
        whole, cells = self.visual(avg_pool2d(grids, 2).flatten(1)), split(grids, 2).flatten(2)
        cells = self.visual(cells) * (self.ablation != "no-cells")
        last = visited = torch.zeros_like(whole[:, :4])
        seen, state, chances, taken = whole, None, [], []
        for _ in range(4):
            state = self.lstm(torch.cat([last, seen], dim=1), state)
            chances.append(self.choice(state[0]).log_softmax(dim=1))
            taken.append((chances[-1] - 1e4 * visited).argmax(dim=1))
            last = torch.eye(4)[taken[-1]]
            visited = visited + last
            seen = whole if self.ablation == "grid-always" else (last[..., None] * cells).sum(dim=1)
        return torch.stack(chances, 1).view(-1, 9, 4, 4), torch.stack(taken, 1).view(-1, 9, 4)


class GridNet(nn.Module):
    def __init__(self, channels: int, word_channels: int, ablation: str = "") -> None:
        super().__init__()
        self.ablation = ablation
        self.local = LocalOrderNet(channels, ablation)
        self.graphics, self.words = _convolution(channels), _convolution(word_channels)
        self.page = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(81 * 2 * CHANNELS, EMBEDDING))
        self.weighting = perceptron(HIDDEN + 2 * CHANNELS, 2 * CHANNELS, 1)
        self.embedding = nn.Linear(9 + 9 * CHANNELS + 16, EMBEDDING)
        self.lstm, self.choice = _lstm(EMBEDDING), nn.Linear(HIDDEN, 9)

    def forward(self, graphics: Tensor, words: Tensor, paths: Tensor) -> tuple[Tensor, ...]:
        """Follow one-hot `paths` `(B, 9, 9)`; the maps have a batch of B or 1.

        Return each step's logits, the local orders, the weight of the words in each cell, and
        the local log chances.
        """
        local_chances, local_orders = self.local(graphics)
        maps = avg_pool2d(torch.cat([self.graphics(graphics), self.words(words)], dim=1), 2)
        visits = paths @ split(maps, 3).permute(0, 1, 3, 4, 2).flatten(2)
        visits = visits.view(
            -1, 9, 9, 2 * CHANNELS
        )  # each step's cell, as 3×3 places with channels
        locally = paths @ local_chances.exp().flatten(2)
        state = self.lstm(self.page(maps.flatten(1)).expand(paths.shape[0], -1))
        logits, weights = [], []
        for step in range(9):
            logits.append(self.choice(state[0]))
            visual, textual = visits[:, step].chunk(2, dim=2)
            asked = torch.cat([state[0][:, None].expand(-1, 9, -1), visual, textual], dim=2)
            weights.append(self.weighting(asked).sigmoid())
            content = weights[-1] * textual + (1 - weights[-1]) * visual
            if self.ablation == "no-weighting":
                content = textual + visual
            said = torch.cat([paths[:, step], content.flatten(1), locally[:, step]], dim=1)
            state = self.lstm(self.embedding(said), state)
        by_cell = paths.transpose(1, 2) @ torch.stack(weights, dim=1).flatten(2)
        return torch.stack(logits, 1), local_orders, by_cell.view(-1, 9, 3, 3), local_chances
