"""Layouts: labelled boxes on a page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.errors import UsageError

# Attention and the scores both compare every pair of boxes.
MAX_ELEMENTS = 250


def page_size(size_wh: tuple[float, float]) -> tuple[float, float]:
    """Return `size_wh` if a page can have it."""
    if len(size_wh) != 2 or not all(0 < side < np.inf for side in size_wh):
        raise UsageError(f"a page needs a positive width and height, not {size_wh}")
    return size_wh


@dataclass(frozen=True, eq=False)
class Layout:
    """A class name for each of `boxes`, which are `(N, 4)`, `xyxy`, in the pixels of the page."""

    labels: tuple[str, ...]
    boxes: Floats
    size_wh: tuple[float, float]
    name: str = ""

    def __post_init__(self) -> None:
        boxes = np.asarray(self.boxes, dtype=np.float64)
        if boxes.size == 0:
            boxes = boxes.reshape(0, 4)
        if boxes.shape != (len(self.labels), 4):
            raise UsageError(
                f"{len(self.labels)} labels need boxes of shape ({len(self.labels)}, 4), "
                f"not {boxes.shape}"
            )
        page_size(self.size_wh)
        object.__setattr__(self, "labels", tuple(self.labels))
        object.__setattr__(self, "boxes", boxes)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def unit_boxes(self) -> Floats:
        """The boxes as fractions of the page."""
        return self.boxes / (*self.size_wh, *self.size_wh)

    def select(self, indices: Iterable[int]) -> Layout:
        """Return the page with only these elements, in this order."""
        picks = list(indices)
        labels = tuple(self.labels[pick] for pick in picks)
        return Layout(labels, self.boxes[picks], self.size_wh, self.name)


@dataclass(frozen=True, eq=False)
class LayoutSet:
    """Layouts with their classes: `categories` maps each class name to its COCO id.

    `ordered` says that the order of the boxes means something. `repairs` counts, by cause, what
    was mended or left out since the set was read.
    """

    layouts: Sequence[Layout]
    categories: Mapping[str, int]
    ordered: bool = False
    repairs: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, layouts: Iterable[Layout], *, ordered: bool = False) -> LayoutSet:
        """Collect `layouts`, numbering their classes from 1 in alphabetical order."""
        pages = list(layouts)
        names = sorted({label for page in pages for label in page.labels})
        return cls(pages, {name: number for number, name in enumerate(names, 1)}, ordered)

    def __len__(self) -> int:
        return len(self.layouts)

    def __iter__(self) -> Iterator[Layout]:
        return iter(self.layouts)

    def __getitem__(self, index: int) -> Layout:
        return self.layouts[index]


def merged_categories(tables: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """Return all classes, each under its first id, or under a new one where that is taken."""
    categories: dict[str, int] = {}
    for name, number in (pair for table in tables for pair in table.items()):
        if name not in categories:
            free = number not in categories.values()
            categories[name] = number if free else max(categories.values()) + 1
    return categories
