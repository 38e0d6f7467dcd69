"""The library's front door for layouts. Nothing here needs torch.

>>> from inklay import layouts
>>> pages = layouts.sample("publaynet", 4, classes={"figure": 1, "text": 3})
>>> sorted(pages[0].labels)
['figure', 'text', 'text', 'text']
"""

from collections.abc import Mapping, Sequence
from functools import cache

from inklay.core.files import StrPath
from inklay.core.layout import Layout, LayoutSet
from inklay.formats.layouts.files import layout_of_plan
from inklay.formats.layouts.output import Inspection
from inklay.formats.layouts.output import save_layouts as save
from inklay.formats.layouts.repair import Filters, read_exactly
from inklay.formats.layouts.repair import load_layouts as load
from inklay.generate.decoding import Sampling
from inklay.generate.inspection import attention_maps, centre_maps, latent_parts, nearest_real
from inklay.generate.model import LayoutModel, Wish
from inklay.generate.proposals import best_of
from inklay.generate.rendering import Crops, render_pages
from inklay.metrics.layout_match import docsim
from inklay.metrics.layout_scores import Scores, score, score_table
from inklay.models.layout_file import SHIPPED

__all__ = [
    "SHIPPED",
    "Crops",
    "Filters",
    "Inspection",
    "Layout",
    "LayoutModel",
    "LayoutSet",
    "Sampling",
    "Scores",
    "Wish",
    "attention_maps",
    "centre_maps",
    "docsim",
    "latent_parts",
    "layout_of_plan",
    "load",
    "nearest_real",
    "propose",
    "read_exactly",
    "render_pages",
    "sample",
    "save",
    "score",
    "score_table",
]

_shipped = cache(LayoutModel)


def sample(
    model: StrPath,
    n: int = 1,
    *,
    classes: Mapping[str, int] | Sequence[str] = (),
    count: int | None = None,
    size_wh: tuple[float, float] | None = None,
    temperature: float = 1.0,
    seed: int = 0,
) -> LayoutSet:
    """Return `n` new layouts from a shipped model, which stays loaded, or from a model file.

    `classes` and `count` are a `Wish`: with a list of classes, such as a note's roles, every
    layout has a box for each, in that order.
    """
    loaded = _shipped(model) if model in SHIPPED else LayoutModel(model)
    wish, sampling = Wish(classes, count), Sampling(temperature)
    return loaded.sample(n, wish=wish, size_wh=size_wh, sampling=sampling, seed=seed)


def propose(
    roles: Sequence[str], size_wh: tuple[float, float], n: int = 4, *, seed: int = 0
) -> LayoutSet:
    """Return `n` layouts for a note, best first, each with a box for every role in reading order.

    They are the samples of the `notes` model with the least overlap and the fewest slivers.
    """
    return best_of(_shipped("notes"), roles, size_wh, n, seed)
