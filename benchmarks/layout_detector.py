"""The paper's section 4.5 at a small size: do generated layouts train a detector as real ones do?

One small network learns from pages rendered from generated layouts, real layouts or random boxes.
It is scored on real pages whose crops it never saw, in a cross-validation over the 20 there are.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from inklay import layouts
from inklay.core.boxes import areas, sizes
from inklay.layouts import Layout
from inklay.metrics.detection import Detections, average_precisions

DATA = Path(__file__).resolve().parents[2] / "shared/layouts/publaynet"
CLASSES = ("text", "title", "list", "table", "figure")
PAPER, TOP_EDGE, FIRST_CLASS = 0, 1, 2
# Finer down the page than across it, because lines and paragraphs lie close together.
INPUT_WH, CELLS_WH = (192, 384), (48, 192)
WIDTHS = (16, 24, 32, 48, 64)
FOLDS, PAGES, STEPS, BATCH = 4, 600, 400, 6
FEWEST_CELLS = 3


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Detector(nn.Module):
    """A U-Net that marks each cell as paper, a box's top edge, or the inside of a class's box."""

    def __init__(self) -> None:
        super().__init__()
        pairs = list(pairwise(WIDTHS))
        self.stem = nn.Sequential(nn.Conv2d(1, WIDTHS[0], (6, 8), (2, 4), 2), nn.ReLU())
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(fine, coarse, 2), _convolution(coarse, coarse))
            for fine, coarse in pairs
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairs[::-1])
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in pairs[::-1])
        self.marks = nn.Conv2d(WIDTHS[0], FIRST_CLASS + len(CLASSES), 1)

    def forward(self, ink: Tensor) -> Tensor:
        levels = [self.stem(ink[:, None] / 64)]
        for block in self.down:
            levels.append(block(levels[-1]))
        state = levels.pop()
        for narrow, block in zip(self.narrow, self.up, strict=True):
            state = block(levels.pop() + functional.interpolate(narrow(state), scale_factor=2))
        return self.marks(state)


def ink_of(picture: Image.Image) -> np.ndarray:
    return 255 - np.asarray(picture.convert("L").resize(INPUT_WH, Image.Resampling.BOX))


def marks_of(layout: Layout) -> np.ndarray:
    marks = np.full(CELLS_WH[::-1], PAPER, np.uint8)
    cells = np.round(layout.unit_boxes * (*CELLS_WH, *CELLS_WH)).astype(int)
    for index in np.argsort(-areas(cells)):
        x0, y0, x1, y1 = cells[index]
        marks[y0:y1, x0:x1] = FIRST_CLASS + CLASSES.index(layout.labels[index])
        marks[y0 : y0 + 1, x0:x1] = TOP_EDGE
    return marks


def train(pages: list[Layout], crops: layouts.Crops, steps: int, seed: int) -> Detector:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    rendered = (crops.render(page, rng) for page in pages)
    pairs = [(ink_of(picture), marks_of(layout)) for picture, layout in rendered]
    ink, marks = (torch.from_numpy(np.stack(column)) for column in zip(*pairs, strict=True))
    # Rare marks count for more, or titles and top edges would never be predicted.
    weights = torch.bincount(marks.flatten(), minlength=FIRST_CLASS + len(CLASSES)).clamp(1) ** -0.4
    detector = Detector().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(detector.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, steps, pct_start=0.1)
    for picks in torch.randint(len(pages), (steps, BATCH)):
        with torch.autocast("cpu", torch.bfloat16):
            logits = detector(ink[picks] * (0.7 + 0.6 * torch.rand(BATCH, 1, 1)))
        functional.cross_entropy(logits.float(), marks[picks].long(), weights).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return detector.eval()


@torch.no_grad()
def detect(detector: Detector, picture: Image.Image) -> Detections:
    """Return a box for each connected region of inside cells, with the top edge put back."""
    chances = detector(torch.from_numpy(ink_of(picture))[None])[0].softmax(0).numpy()[FIRST_CLASS:]
    inside = (chances.sum(0) > 0.5).astype(np.uint8)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(inside, connectivity=4)
    labels, boxes, confidences = [], [], []
    for region, (x, y, width, height, cells) in enumerate(stats[1:], 1):
        if cells >= FEWEST_CELLS:
            votes = chances[:, regions == region].sum(1) / (width * height)
            labels.append(CLASSES[votes.argmax()])
            boxes.append((x, y - 1, x + width, y + height))
            confidences.append(votes.max())
    return Detections(Layout(tuple(labels), np.array(boxes), CELLS_WH), np.array(confidences))


def scattered(layout: Layout, rng: np.random.Generator) -> Layout:
    """Keep a real layout's classes, and give its boxes random sizes and places."""
    extent = rng.uniform((0.05, 0.01), (0.9, 0.3), sizes(layout.boxes).shape)
    corner = rng.uniform(0, 1 - extent)
    return replace(layout, boxes=np.hstack([corner, corner + extent]) * np.tile(layout.size_wh, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="publaynet")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    real_pages = list(layouts.load(DATA / "pages.json.gz"))
    training, model = layouts.load(DATA / "train.json.gz"), layouts.LayoutModel(arguments.model)
    rng = np.random.default_rng(0)
    folds = [real_pages[fold::FOLDS] for fold in range(FOLDS)]

    def drawn() -> list[Layout]:
        return [training[pick] for pick in rng.permutation(len(training))[:PAGES]]

    sources = {
        "Generated layouts": lambda fold: list(model.sample(PAGES, seed=fold)),
        "Real layouts": lambda fold: drawn(),
        "Random boxes": lambda fold: [scattered(page, rng) for page in drawn()],
    }
    print(f"| Trained on | mAP, pooled | mAP by fold | Mean ± SD | {' | '.join(CLASSES)} |")
    print("|---" * (4 + len(CLASSES)) + "|")
    for name, source in sources.items():
        found, by_fold = [], []
        for fold, held in enumerate(folds):
            crops = layouts.Crops([p for p in real_pages if p not in held], DATA / "pages")
            detector = train(source(fold), crops, arguments.steps, fold)
            guesses = [detect(detector, Image.open(DATA / "pages" / page.name)) for page in held]
            by_fold.append(np.mean(list(average_precisions(guesses, held).values())))
            found += guesses
        pooled = average_precisions(found, [page for held in folds for page in held])
        cells = [
            name,
            f"{np.mean(list(pooled.values())):.2f}",
            ", ".join(f"{score:.2f}" for score in by_fold),
            f"{np.mean(by_fold):.2f} ± {np.std(by_fold, ddof=1):.2f}",
            *(f"{pooled[label]:.2f}" for label in CLASSES),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
