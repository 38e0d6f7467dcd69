"""Turning layouts into pictures of pages, with crops of real ones (the paper's section 4.5)."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from inklay.core.boxes import areas, sizes
from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath, write_atomically
from inklay.core.layout import Layout, LayoutSet
from inklay.formats.documents import open_document
from inklay.formats.layouts.coco import encode_coco
from inklay.formats.raster import encode_picture

ANNOTATIONS = "annotations.json"
MAX_PIXELS = 50_000_000
PAGES_IN_MEMORY = 64
# In natural logarithms of size. Writing of the wrong size looks worse than a paragraph cut short.
SCALING_COST = 3.0
# Crops that are this much worse than the best are still drawn often, so that pages vary.
VARIETY = 0.1


class Crops:
    """The annotated boxes of real pages, whose pictures lie in `folder` under their names."""

    def __init__(self, pages: Iterable[Layout], folder: StrPath) -> None:
        self._folder = Path(folder)
        self._picture = lru_cache(PAGES_IN_MEMORY)(self._load)
        self._pages: dict[str, list[Layout]] = defaultdict(list)
        boxes = defaultdict(list)
        for page in pages:
            if not (self._folder / page.name).is_file():
                raise InputError(f"{folder}: has no picture {page.name!r}; name the right folder")
            for label, box in zip(page.labels, page.unit_boxes, strict=True):
                self._pages[label].append(page)
                boxes[label].append(box)
        self._boxes = {label: np.array(found) for label, found in boxes.items()}
        # Sizes are shares of a page's long side, so that writing keeps its size on any page.
        self._sizes = {
            label: sizes(found) * [np.divide(p.size_wh, max(p.size_wh)) for p in self._pages[label]]
            for label, found in self._boxes.items()
        }

    def check(self, layout: Layout) -> None:
        """Refuse a layout that cannot be rendered."""
        if missing := sorted(set(layout.labels) - self._boxes.keys()):
            raise InputError(f"no crop of the class {missing[0]!r}; give pages that have one")
        if layout.size_wh[0] * layout.size_wh[1] > MAX_PIXELS:
            raise InputError(f"a page of {layout.size_wh} is over {MAX_PIXELS:,} pixels; scale it")

    def render(self, layout: Layout, rng: np.random.Generator) -> tuple[Image.Image, Layout]:
        """Return the page's picture, and its layout on whole pixels, just as it was painted.

        A crop is scaled evenly until it covers its box, and cut off at the right or the bottom.
        """
        self.check(layout)
        width, height = (max(round(side), 1) for side in layout.size_wh)
        boxes = np.round(layout.unit_boxes * (width, height, width, height))
        boxes[:, :2] = boxes[:, :2].clip(0, (width - 1, height - 1))
        boxes[:, 2:] = boxes[:, 2:].clip(boxes[:, :2] + 1, (width, height))
        picture = Image.new("RGB", (width, height), "white")
        for index in np.argsort(-areas(boxes), kind="stable"):
            x0, y0, x1, y1 = boxes[index].astype(int).tolist()
            crop = self._crop(layout.labels[index], (x1 - x0, y1 - y0), max(width, height), rng)
            picture.paste(crop, (x0, y0))
        return picture, replace(layout, boxes=boxes, size_wh=(width, height))

    def _crop(
        self, label: str, size_wh: tuple[int, int], long_side: int, rng: np.random.Generator
    ) -> Image.Image:
        stretch = np.log(np.divide(size_wh, long_side) / self._sizes[label])
        scaling, cut = stretch.max(1), np.ptp(stretch, axis=1)
        costs = SCALING_COST * np.abs(scaling) + cut - VARIETY * rng.gumbel(size=len(cut))
        pick = int(costs.argmin())
        picture = self._picture(self._pages[label][pick].name)
        box = self._boxes[label][pick] * (*picture.size, *picture.size)
        box[2:] = np.minimum(box[:2] + sizes(box) * np.exp(stretch[pick] - scaling[pick]), box[2:])
        return picture.resize(size_wh, Image.Resampling.BICUBIC, tuple(box.tolist()))

    def _load(self, name: str) -> Image.Image:
        return open_document(self._folder / name).load(0).picture.convert("RGB")


def render_pages(
    layouts: LayoutSet,
    crops: Crops,
    folder: StrPath,
    *,
    seed: int = 0,
    progress: Callable[[LayoutSet], Iterable[Layout]] = iter,
) -> LayoutSet:
    """Write `page-00001.png` and so on to `folder`, and last of all their COCO annotations."""
    target = Path(folder)
    if (target / ANNOTATIONS).exists():
        raise UsageError(f"{folder}: already holds annotated pages; choose another folder")
    for layout in layouts:
        crops.check(layout)
    rng, painted = np.random.default_rng(seed), []
    for number, layout in enumerate(progress(layouts), 1):
        picture, exact = crops.render(layout, rng)
        painted.append(replace(exact, name=f"page-{number:05}.png"))
        write_atomically(target / painted[-1].name, encode_picture(picture, ".png"))
    result = replace(layouts, layouts=painted)
    write_atomically(target / ANNOTATIONS, encode_coco(result))
    return result
