"""Tables of scores, each a mean over notes with a bootstrap interval."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.text import markdown_table

RESAMPLES = 2000
# One note's scores, by row and column.
Scores = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Table:
    title: str
    cells: dict[tuple[str, str], str]

    def __str__(self) -> str:
        """Return the table as Markdown."""
        rows, columns = (list(dict.fromkeys(key[axis] for key in self.cells)) for axis in (0, 1))
        lines = [["", *columns]]
        lines += [[row, *(self.cells.get((row, c), "") for c in columns)] for row in rows]
        return f"## {self.title}\n\n{markdown_table(lines)}\n"


def gathered(notes: Iterable[Scores]) -> dict[tuple[str, str], Floats]:
    """Return each cell's values, from the notes that have one."""
    values = defaultdict(list)
    for scores in notes:
        for key, value in scores.items():
            values[key].append(value)
    return {key: np.array(found, float) for key, found in values.items()}


def estimate(
    *values: Floats, of: Callable[..., Floats] = lambda mean: mean, digits: int = 1
) -> str:
    """Return a function `of` the means of paired `values`, with its 95% interval."""
    picks = np.random.default_rng(0).integers(len(values[0]), size=(RESAMPLES, len(values[0])))
    with np.errstate(divide="ignore", invalid="ignore"):
        value = of(*(v.mean() for v in values))
        resampled = of(*(v[picks].mean(axis=1) for v in values))
    if not np.isfinite(value):
        return "–"
    low, high = np.percentile(resampled[np.isfinite(resampled)], (2.5, 97.5))
    return f"{value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def table_of_means(title: str, notes: Sequence[Scores], digits: int = 1) -> Table:
    cells = {key: estimate(values, digits=digits) for key, values in gathered(notes).items()}
    return Table(title, cells)
