"""The grouping network: message passing over atoms, in rounds that each see the groups so far."""

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample, normalize

from inklay.segment.linkage import KINDS
from inklay.training.notes.layers import perceptron

WIDTH = 96
EDGE_WIDTH = 48
ROUNDS = 3
LAYERS_PER_ROUND = 2
WALK_DOUBLINGS = 4
GROUP_FEATURES = 8


def rows(table: Tensor, index: Tensor) -> Tensor:
    return nn.functional.embedding(index, table)


class Exchange(nn.Module):
    """Each edge hears its two atoms; each atom hears its edges, as far as it trusts them."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.own, self.other = nn.Linear(WIDTH, EDGE_WIDTH), nn.Linear(WIDTH, EDGE_WIDTH)
        self.edge, self.trust = nn.Linear(EDGE_WIDTH, EDGE_WIDTH), nn.Linear(EDGE_WIDTH, 3)
        self.edge_out = nn.Linear(EDGE_WIDTH, EDGE_WIDTH)
        self.node = perceptron(WIDTH + 3 * EDGE_WIDTH, WIDTH, WIDTH, dropout=0.1)

    def forward(self, nodes: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        state = self.norm(nodes)
        ends = self.own(state)[:, None] + rows(self.other(state), neighbours)
        messages = (self.edge(edges) + ends).relu()
        heard = self.trust(messages).transpose(1, 2).softmax(dim=2) @ messages
        nodes = nodes + self.node(torch.cat([state, heard.flatten(1)], dim=1))
        return nodes, edges + self.edge_out(messages)


def soft_groups(chances: Tensor, neighbours: Tensor, mass: Tensor) -> Tensor:
    """Return where a walk along likely edges leads from each atom, `(N, N)`: its group so far."""
    steps = torch.zeros_like(mass[:, None] * mass).scatter(1, neighbours, chances**4)
    walk = (steps + steps.T + torch.diag(torch.full_like(mass, 0.3))) * mass.sqrt()
    walk = walk / walk.sum(dim=1, keepdim=True)
    for _ in range(WALK_DOUBLINGS):
        walk = walk + 1e-9  # smaller numbers would soon be denormal, and very slow
        walk = walk @ walk
    return walk


def describe_groups(groups: Tensor, boxes: Tensor, mass: Tensor) -> Tensor:
    """Return each soft group's weight and extent, and where in it the atom lies."""
    centre, size = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    middle = groups @ centre
    extent = (groups @ (centre**2 + size**2 / 12) - middle**2).clamp(min=1e-6).sqrt()
    weight = (groups / groups.amax(dim=0)) @ mass[:, None]
    offset = ((centre - middle) / extent).clamp(-3, 3)
    return torch.cat([extent.log() + 3, offset, 10 * extent, weight.log() + 3, 5 * weight], dim=1)


class Glance(nn.Module):
    """What the page looks like around each atom, near and far: gutters, frames and blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(*_convolution(3, 16, stride=2), *_convolution(16, 16))
        self.far = nn.Sequential(
            *_convolution(16, 32, stride=2),
            *_convolution(32, 32, dilation=2),
            *_convolution(32, 32, dilation=4),
        )
        self.out = nn.Linear(16 + 32, WIDTH)

    def forward(self, picture: Tensor, spots: Tensor) -> Tensor:
        near = self.near(picture[None])
        seen = [
            grid_sample(layer.float(), spots[None, None], align_corners=False)[0, :, 0].T
            for layer in (near, self.far(near))
        ]
        return torch.as_tensor(self.out(torch.cat(seen, dim=1)))


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation), nn.ReLU()]


class GroupingNet(nn.Module):
    def __init__(self, node_features: int, edge_features: int) -> None:
        super().__init__()
        self.glance = Glance()
        self.nodes = perceptron(node_features, WIDTH, WIDTH, dropout=0.1)
        self.edges = perceptron(edge_features, EDGE_WIDTH, EDGE_WIDTH)
        self.layers = nn.ModuleList(Exchange() for _ in range(ROUNDS * LAYERS_PER_ROUND))
        self.together = nn.ModuleList(nn.Linear(EDGE_WIDTH, 1) for _ in range(ROUNDS))
        self.context = nn.ModuleList(
            perceptron(2 * WIDTH + GROUP_FEATURES, WIDTH, WIDTH, dropout=0.1) for _ in range(ROUNDS)
        )
        self.kinship = nn.ModuleList(nn.Linear(1, EDGE_WIDTH) for _ in range(ROUNDS - 1))
        self.norm = nn.LayerNorm(WIDTH)
        self.kinds = perceptron(WIDTH, WIDTH, len(KINDS))
        self.first, self.second = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.pair = nn.Linear(edge_features + 6, WIDTH)
        self.far = perceptron(WIDTH, EDGE_WIDTH, 1)

    def forward(
        self,
        nodes: Tensor,
        boxes: Tensor,
        mass: Tensor,
        neighbours: Tensor,
        edges: Tensor,
        pairs: Tensor,
        pair_features: Tensor,
        picture: Tensor,
        spots: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return logits: of the kinds, of each round's edges `(rounds, N, K)`, and of the pairs."""
        nodes, edges = self.nodes(nodes) + self.glance(picture, spots), self.edges(edges)
        near = []
        for turn in range(ROUNDS):
            for layer in self.layers[turn * LAYERS_PER_ROUND : (turn + 1) * LAYERS_PER_ROUND]:
                nodes, edges = layer(nodes, edges, neighbours)
            near.append(self.together[turn](edges).squeeze(2).float())
            groups = soft_groups(near[-1].detach().sigmoid(), neighbours, mass)
            with torch.autocast("cpu", enabled=False):
                exact = groups.float() / groups.float().sum(dim=1, keepdim=True)
                shape, placed = describe_groups(exact, boxes, mass), exact @ boxes
            direction = normalize(groups, dim=1)
            kinship = direction @ direction.T
            state = self.norm(nodes.float())
            nodes = nodes + self.context[turn](torch.cat([state, groups @ state, shape], dim=1))
            if turn < ROUNDS - 1:
                edges = edges + self.kinship[turn](kinship.gather(1, neighbours)[..., None])

        state = self.norm(nodes.float())
        first, second = pairs[:, 0], pairs[:, 1]
        kin = kinship[first, second][:, None].float()
        between = torch.cat([pair_features, 3 * kin, (kin + 1e-4).log() / 3], dim=1)
        between = torch.cat([between, 10 * (rows(placed, second) - rows(placed, first)).abs()], 1)
        ends = rows(self.first(state), first) + rows(self.second(state), second)
        far = self.far((self.pair(between) + ends).relu()).squeeze(1)
        return self.kinds(state).float(), torch.stack(near), far.float()
