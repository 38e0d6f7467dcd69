"""How well the order in which objects were made tells the order in which to read them.

Usage: python benchmarks/drawing_order.py FOLDER

drawing_order.json holds model-labelled reading orders, as boxes, for pages of the sample files.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from inklay.core.boxes import xy_cut_order
from inklay.core.options import ReadOptions
from inklay.core.plan import Element, Plan
from inklay.metrics.order import edit_similarity, pair_order
from inklay.order.reading import order_elements
from inklay.pipeline import open_note, plan_for

WEIGHTS = (0, 0.5, 1, 2, 4, 8)


def main() -> None:
    scores = defaultdict(list)
    for label in json.loads(Path(__file__).with_suffix(".json").read_text()):
        note = open_note(Path(sys.argv[1], label["file"]), label["page"])
        elements = (Element(tuple(box), text=str(n)) for n, box in enumerate(label["boxes"]))
        plan = plan_for(note, ReadOptions(), Plan(*note.size_wh, tuple(elements)))
        kind = "handwritten" if note.is_handwritten else "typed"
        orders = {"XY-cut": xy_cut_order(plan.boxes), "as made": note.made_at(plan).argsort()}
        for note.trust_in_time in WEIGHTS:
            ranks = [int(e.text) for e in order_elements(note, plan, ReadOptions()).elements]
            orders[f"network, weight {note.trust_in_time}"] = np.argsort(np.argsort(ranks))
        for name, order in orders.items():
            scores[kind, name].append((edit_similarity(order), pair_order(order)))
    for (kind, name), rows in scores.items():
        edit, pairs = np.mean(rows, axis=0)
        print(f"{kind} ({len(rows)} pages), {name}: {edit:.1f} / {pairs:.1f}")


if __name__ == "__main__":
    main()
