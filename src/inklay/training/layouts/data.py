"""From a set of layouts to what training reads, and to the statistics that a model keeps."""

import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.errors import InputError
from inklay.core.layout import LayoutSet
from inklay.formats.layouts.repair import Filters, repaired
from inklay.generate.ordering import in_order
from inklay.generate.tokens import to_steps
from inklay.models.layout_file import Spec
from inklay.training.layouts.batches import Corpus
from inklay.training.layouts.recipe import Recipe

HELD_OUT = 0.05
MOST_VALIDATED = 1024
FEWEST_TO_HOLD_OUT = 40  # with fewer, one or two pages would choose the model
MOST_PAGE_SIZES = 256
MAX_CLASSES = 1000


@dataclass(frozen=True)
class TrainingData:
    spec: Spec
    train: Corpus
    validation: Corpus

    def checksum(self) -> int:
        return zlib.crc32(self.train.unit_boxes.tobytes() + self.train.classes.tobytes())


def prepare(layouts: LayoutSet, validation: LayoutSet | None, recipe: Recipe) -> TrainingData:
    """Sort the elements and, with no `validation`, hold some layouts out for it."""
    order = recipe.order or ("given" if layouts.ordered else "reading")
    pages = list(repaired(layouts, Filters()))
    used = {label for page in pages for label in page.labels}
    if not 0 < len(used) <= MAX_CLASSES:
        raise InputError(f"the layouts have {len(used)} classes; training takes 1 to {MAX_CLASSES}")
    categories = {name: number for name, number in layouts.categories.items() if name in used}
    rng = np.random.default_rng(0)
    if validation is not None:
        held = [page for page in repaired(validation, Filters()) if used.issuperset(page.labels)]
        if not held:
            raise InputError(
                "every validation layout has a class that the training layouts lack; "
                "give both the same class names"
            )
    elif len(pages) >= FEWEST_TO_HOLD_OUT:
        count = min(round(HELD_OUT * len(pages)), MOST_VALIDATED)
        shuffled = [pages[index] for index in rng.permutation(len(pages))]
        held, pages = shuffled[:count], shuffled[count:]
    else:
        held = pages
    held = [held[index] for index in rng.permutation(len(held))[:MOST_VALIDATED]]

    train = Corpus.of([in_order(page, order) for page in pages], list(categories))
    steps = recipe.architecture.steps
    sizes = Counter(page.size_wh for page in pages).most_common(MOST_PAGE_SIZES)
    spec = Spec(
        architecture=recipe.architecture,
        categories=categories,
        steps_x=_step_positions(train.unit_boxes[:, 0::2].ravel(), steps),
        steps_y=_step_positions(train.unit_boxes[:, 1::2].ravel(), steps),
        lengths=np.bincount(train.lengths)[1:].tolist(),
        pages=[(float(width), float(height), count) for (width, height), count in sizes],
        order=order,
    )
    checks = Corpus.of([in_order(page, order) for page in held], list(categories))
    return TrainingData(spec, train, checks)


def _step_positions(edges: Floats, steps: int) -> list[float]:
    """Return the mean edge in each step, so that a margin common in the data comes out exactly."""
    step = to_steps(edges, steps)
    counts, sums = np.bincount(step, minlength=steps), np.bincount(step, edges, steps)
    means = np.where(counts, sums / counts.clip(1), (np.arange(steps) + 0.5) / steps)
    return [round(float(mean), 7) for mean in means]
