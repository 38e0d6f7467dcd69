"""Looking into a model, as the paper's supplement does."""

from collections import Counter
from typing import Any

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import centres
from inklay.core.layout import Layout, LayoutSet
from inklay.formats.layouts.output import Inspection
from inklay.formats.layouts.sheet import Panel, Sheet
from inklay.generate.model import LayoutModel
from inklay.metrics.layout_match import LayoutIndex

MOST_COLUMNS = 10
HEAT_CELLS = 32


def attention_maps(model: LayoutModel, layout: Layout) -> Inspection:
    """Show, for each block and some boxes, which boxes they attend to (section 1).

    In the autoregressive decoder a box is shown as it is being written, with those before it.
    """
    layout, maps = model.attention(layout)
    lead = int(model.shape.autoregressive)
    shown = _spread(len(layout))
    panels = []
    for stack, blocks in maps.items():
        writing = lead and stack == "decoder"
        for number, weights in enumerate(blocks.mean(1), 1):
            for box in shown:
                page = layout.select(range(box + 1)) if writing else layout
                paid = weights[box if writing else box + lead, lead:]
                paid = np.r_[paid, 0][: len(page)]
                strength = 0.85 * paid / max(paid.max(), 1e-9)
                panels.append(Panel(page, f"{stack} {number}, box {box + 1}", [box], strength))
    data = {"layout": _fields(layout), "start_slot": bool(lead)}
    data |= {stack: _listed(blocks) for stack, blocks in maps.items()}
    return Inspection("attention", data, Sheet(panels, model.classes, len(shown)))


def centre_maps(samples: LayoutSet, real: LayoutSet | None = None) -> Inspection:
    """Show where the centres of each class's boxes fall, above the same for `real` (section 5)."""
    sets = {"samples": samples} | ({"real": real} if real else {})
    counts = Counter(label for layout in real or samples for label in layout.labels)
    shown = [name for name, _ in counts.most_common(MOST_COLUMNS)]
    size_wh = samples[0].size_wh
    maps = {title: _centre_counts(layouts) for title, layouts in sets.items()}
    panels = []
    for title, by_class in maps.items():
        for name in shown:
            heat = by_class.get(name, np.zeros((HEAT_CELLS, HEAT_CELLS)))
            corners = np.argwhere(heat)[:, ::-1]
            boxes = np.hstack([corners, corners + 1]) / HEAT_CELLS * (*size_wh, *size_wh)
            cells = Layout((name,) * len(boxes), boxes, size_wh)
            strength = np.sqrt(heat[heat > 0] / heat.max())
            panels.append(Panel(cells, f"{title}: {name}", weights=strength, bare=True))
    data = {
        title: {name: heat.astype(int).tolist() for name, heat in by_class.items()}
        for title, by_class in maps.items()
    }
    return Inspection("centres", data, Sheet(panels, list(samples.categories), len(shown)))


def nearest_real(samples: LayoutSet, real: LayoutSet) -> Inspection:
    """Show each sample beside its best DocSim match among `real` (the paper's figures 5 and 7)."""
    index = LayoutIndex(real.layouts)
    pairs, panels = [], []
    for sample in samples:
        if match := index.nearest(sample) or index.nearest(sample, slack=None):
            found = real[match.place]
            pairs.append(
                {"sample": _fields(sample), "real": _fields(found), "docsim": match.docsim}
            )
            panels += [Panel(sample, "sample"), Panel(found, f"real, DocSim {match.docsim:.3f}")]
    columns = 2 * max(round((len(pairs) / 2) ** 0.5), 1)
    sheet = Sheet(panels, list(samples.categories), columns)
    return Inspection("nearest", {"pairs": pairs}, sheet)


def latent_parts(model: LayoutModel, layout: Layout, *, seed: int = 0) -> Inspection:
    """Decode a layout's latents as they are added one by one, and with each removed (section 2.2).

    A pooled latent is a single vector, so there the parts are its dimensions, and one that is
    left out is 0.
    """
    mean = model.encode(layout).mean
    pooled = model.shape.autoregressive
    part = np.arange(mean.shape[pooled])
    kept = {"added": part[:, None] >= part, "removed": part[:, None] != part}
    if len(part) == 1 and not pooled:
        del kept["removed"]
    shown = _spread(len(part))
    data: dict[str, Any] = {"layout": _fields(layout), "latent": _listed(mean)}
    panels = []
    for change, masks in kept.items():
        latents = [mean * mask if pooled else mean[mask] for mask in masks]
        decoded = model.decode(latents, size_wh=layout.size_wh, seed=seed)
        data[change] = [_fields(page) for page in decoded]
        panels.append(Panel(layout, "the encoded layout"))
        words = "with parts 1 to" if change == "added" else "without part"
        panels += [Panel(decoded[index], f"{words} {index + 1}") for index in shown]
    return Inspection("latents", data, Sheet(panels, model.classes, len(shown) + 1))


def _centre_counts(layouts: LayoutSet) -> dict[str, Floats]:
    """Return each class's counts, `(rows, columns)` of the page."""
    labels = np.array([label for layout in layouts for label in layout.labels])
    x, y = centres(np.concatenate([layout.unit_boxes for layout in layouts])).T
    return {
        name: np.histogram2d(y[labels == name], x[labels == name], HEAT_CELLS, [(0, 1)] * 2)[0]
        for name in np.unique(labels).tolist()
    }


def _spread(count: int) -> list[int]:
    """Return as many indices as a sheet has room for, from the first to the last."""
    return [round(place) for place in np.linspace(0, count - 1, min(count, MOST_COLUMNS)).tolist()]


def _fields(layout: Layout) -> dict[str, Any]:
    return {
        "name": layout.name,
        "size": [float(side) for side in layout.size_wh],
        "labels": layout.labels,
        "boxes": _listed(layout.boxes),
    }


def _listed(values: Floats) -> Any:
    return values.astype(float).round(4).tolist()
