"""The paper's table: scores of some layouts against real ones, with real data's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from inklay.core.errors import InputError
from inklay.core.layout import Layout, LayoutSet
from inklay.core.text import markdown_table
from inklay.metrics.layout_match import LayoutIndex, copied_share, unique_matches
from inklay.metrics.layout_quality import box_distance, class_distance, tidiness


@dataclass(frozen=True)
class Scores:
    """One row. `grid_` scores are on the paper's 32-step grid; None means it does not apply."""

    layouts: float
    iou: float
    overlap: float
    alignment: float
    grid_iou: float
    grid_overlap: float
    grid_alignment: float
    column_alignment: float
    w_class: float | None = None
    w_bbox: float | None = None
    unique_matches: float | None = None
    copies: float | None = None

    @classmethod
    def mean(cls, rows: Sequence[Scores]) -> Scores:
        columns = zip(*map(astuple, rows), strict=True)
        return cls(*(None if None in column else float(np.mean(column)) for column in columns))  # type: ignore[arg-type]


# Each column's heading and number format, in the order of the fields.
COLUMNS = {
    "Layouts": ",.0f",
    "IoU": ".3f",
    "Overlap": ".4f",
    "Alignment": ".3f",
    "Grid IoU": ".3f",
    "Grid overlap": ".4f",
    "Grid alignment": ".3f",
    "Table 5 alignment": ".3f",
    "W class": ".3f",
    "W bbox": ".4f",
    "Unique matches": ".0f",
    "Copies": ".1%",
}


class Scorer:
    """Scores layouts against `real` ones and, for copies, against the `training` ones."""

    def __init__(self, real: LayoutSet, training: LayoutSet | None = None) -> None:
        self.real, self.training = _with_boxes(real), training and _with_boxes(training)
        self._real_index = LayoutIndex(self.real)
        self._training_index = LayoutIndex(self.training) if self.training else None

    def score(self, samples: LayoutSet) -> Scores:
        pages = _with_boxes(samples)
        ours, theirs = ({c for page in side for c in page.labels} for side in (pages, self.real))
        if ours.isdisjoint(theirs):
            raise InputError(
                f"the two sets have no class in common ({min(ours)!r} against {min(theirs)!r}); "
                "give both the same class names"
            )
        return self._row(pages, self._training_index)

    def real_row(self) -> Scores:
        return Scores(*_alone(self.real))

    def training_row(self, n: int, seed: int = 0) -> Scores:
        """Score `n` real training layouts as if they were samples: what a perfect model gets."""
        assert self.training
        picks = np.random.default_rng(seed).permutation(len(self.training))[:n]
        return self._row([self.training[pick] for pick in picks], None)

    def _row(self, pages: Sequence[Layout], training: LayoutIndex | None) -> Scores:
        return Scores(
            *_alone(pages),
            w_class=class_distance(pages, self.real),
            w_bbox=box_distance(pages, self.real),
            unique_matches=unique_matches(pages, self._real_index),
            copies=copied_share(pages, training) if training else None,
        )


def score(
    samples: LayoutSet, real: LayoutSet, training: LayoutSet | None = None, *, seed: int = 0
) -> dict[str, Scores]:
    """Return the rows `samples` and `real`, and with `training` one of as many of its layouts."""
    scorer = Scorer(real, training)
    rows = {"samples": scorer.score(samples), "real": scorer.real_row()}
    if training:
        rows["training"] = scorer.training_row(len(samples), seed)
    return rows


def score_table(rows: Mapping[str, Scores]) -> str:
    """Return the rows as a Markdown table."""
    lines = [["", *COLUMNS]]
    for name, row in rows.items():
        values = zip(astuple(row), COLUMNS.values(), strict=True)
        lines.append([name, *("" if value is None else format(value, f) for value, f in values)])
    return markdown_table(lines)


def _alone(pages: Sequence[Layout]) -> tuple[int, float, float, float, float, float, float, float]:
    exact, grid = tidiness(pages), tidiness(pages, grid=True)
    return len(pages), *exact[:3], *grid[:3], exact.column_alignment


def _with_boxes(layouts: LayoutSet) -> list[Layout]:
    if pages := [layout for layout in layouts if len(layout)]:
        return pages
    raise InputError("there are no boxes to score; give layouts that have some")
