"""How fast `inklay layouts sample` is, beside a plain torch sampler in the same run.

The two are compared by processor time, which other work on the machine changes least.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from inklay import layouts

SAMPLES = 10_000
RUNS = 3
# The plain sampler: a class and four coordinates are five tokens.
BLOCKS, WIDTH, HEADS, TOKENS_PER_BOX, VOCABULARY, BATCH = 4, 128, 4, 5, 128 + 5 + 2, 100
PLAIN_SAMPLES = 300


def command_seconds(n: int, output: Path) -> tuple[float, float]:
    """Return the whole process's best time on the clock, and its best processor time."""
    command = ["-m", "inklay", "layouts", "sample", "publaynet", "-n", str(n), "-o", str(output)]
    clock, processor = [], []
    for _ in range(RUNS):
        before = os.times()
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        *_, user, system, elapsed = np.subtract(os.times(), before)
        clock.append(elapsed)
        processor.append(user + system)
    return min(clock), min(processor)


@torch.inference_mode()
def plain_seconds(boxes: list[int]) -> tuple[float, float]:
    """Return both times for a decoder that reads the whole sequence for each token.

    Its weights are random, so each layout ends at a length of inklay's. In its favour, it drops
    finished layouts, loses no time between threads, and is charged no start-up or writing.
    """
    torch.set_num_threads(1)
    torch.backends.mha.set_fastpath_enabled(False)  # with a mask, that path is the slower one
    block = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, batch_first=True)
    decoder = nn.TransformerEncoder(block, BLOCKS).eval()
    embedding, head = nn.Embedding(VOCABULARY, WIDTH), nn.Linear(WIDTH, VOCABULARY)
    started, cpu_started = time.perf_counter(), time.process_time()
    for lengths in (TOKENS_PER_BOX * torch.tensor(boxes) + 1).split(BATCH):
        tokens = torch.zeros(len(lengths), 1, dtype=torch.int64)
        while len(tokens):
            mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
            logits = head(decoder(embedding(tokens), mask, is_causal=True)[:, -1])
            tokens = torch.cat([tokens, torch.multinomial(logits.softmax(-1), 1)], 1)
            going = lengths >= tokens.shape[1]
            tokens, lengths = tokens[going], lengths[going]
    return time.perf_counter() - started, time.process_time() - cpu_started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        sheet = command_seconds(16, Path(folder, "sheet.png"))
        many = command_seconds(SAMPLES, Path(folder, "samples.json"))
        boxes = [len(layout) for layout in layouts.load(Path(folder, "samples.json"))]
    plain = plain_seconds(boxes[:PLAIN_SAMPLES])
    rows = {
        "to a PNG, whole process": (16, *sheet),
        "to JSON, whole process": (SAMPLES, *many),
        "from plain torch": (PLAIN_SAMPLES, *plain),
    }
    print("| Layouts | Seconds | Processor seconds | Layouts a processor second |")
    print("|---|---|---|---|")
    for name, (n, clock, processor) in rows.items():
        print(f"| {n:,} {name} | {clock:.2f} | {processor:.2f} | {n / processor:,.0f} |")
    print(f"\n{SAMPLES / many[1] / (PLAIN_SAMPLES / plain[1]):.1f} times plain torch")


if __name__ == "__main__":
    main()
