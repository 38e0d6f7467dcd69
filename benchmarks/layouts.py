"""How fast `inklay layouts sample` is, beside a plain torch sampler in the same run."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch import nn

from inklay import layouts

SAMPLES = 10_000
RUNS = 3
# The plain sampler: a class and four coordinates are five tokens.
BLOCKS, WIDTH, HEADS, TOKENS_PER_BOX, VOCABULARY, BATCH = 4, 128, 4, 5, 128 + 5 + 2, 100
PLAIN_SAMPLES = 500


def command_seconds(n: int, output: Path) -> float:
    """Return the best time of the whole process, from start-up to the written file."""
    command = ["-m", "inklay", "layouts", "sample", "publaynet", "-n", str(n), "-o", str(output)]
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return min(times)


@torch.inference_mode()
def plain_rate(boxes: list[int]) -> float:
    """Return the layouts a second of a decoder that reads the whole sequence for each token.

    Its weights are random, so each layout ends at a length of inklay's. In its favour, it uses
    every core, drops finished layouts from the batch, and is charged no start-up or writing.
    """
    torch.set_num_threads(os.cpu_count() or 1)
    block = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, batch_first=True)
    decoder = nn.TransformerEncoder(block, BLOCKS).eval()
    embedding, head = nn.Embedding(VOCABULARY, WIDTH), nn.Linear(WIDTH, VOCABULARY)
    started = time.perf_counter()
    for lengths in (TOKENS_PER_BOX * torch.tensor(boxes) + 1).split(BATCH):
        tokens = torch.zeros(len(lengths), 1, dtype=torch.int64)
        while len(tokens):
            mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
            logits = head(decoder(embedding(tokens), mask, is_causal=True)[:, -1])
            tokens = torch.cat([tokens, torch.multinomial(logits.softmax(-1), 1)], 1)
            going = lengths >= tokens.shape[1]
            tokens, lengths = tokens[going], lengths[going]
    return len(boxes) / (time.perf_counter() - started)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sheet = command_seconds(16, Path(folder, "sheet.png"))
        many = command_seconds(SAMPLES, Path(folder, "samples.json"))
        boxes = [len(layout) for layout in layouts.load(Path(folder, "samples.json"))]
    rate, plain = SAMPLES / many, plain_rate(boxes[:PLAIN_SAMPLES])
    print("| Sampling `publaynet` | Seconds | Layouts a second | Against plain torch |")
    print("|---|---|---|---|")
    print(f"| 16 to a PNG, whole process | {sheet:.2f} | | |")
    print(
        f"| {SAMPLES:,} to JSON, whole process | {many:.2f} | {rate:,.0f} | {rate / plain:.0f}× |"
    )
    print(f"| Plain torch, {PLAIN_SAMPLES} | {PLAIN_SAMPLES / plain:.2f} | {plain:.0f} | 1× |")


if __name__ == "__main__":
    main()
