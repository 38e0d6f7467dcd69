"""Messages and progress bars, all on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from inklay.core.errors import MissingExtraError
from inklay.core.text import printable


def say(message: object) -> None:
    """Print one line, with control characters from file names made harmless."""
    print(printable(str(message)), file=sys.stderr)


def with_progress[Item](
    items: Iterable[Item], label: str, total: int | None = None
) -> Iterable[Item]:
    """Yield `items`, with a progress bar where standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, total=total, console=Console(stderr=True), transient=True)


@contextmanager
def needing_train_extra() -> Iterator[None]:
    """Wrap an import of `inklay.training`, to name the remedy where torch is absent."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"training needs {error.name}; run `pip install '.[train]'` in inklay's folder"
        ) from error
