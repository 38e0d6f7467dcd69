"""Steps that a user has fixed, which every method must keep."""

from collections.abc import Sequence

# `(a, b)` says that element b comes straight after a; `(FIRST, b)` that it comes first.
Steps = Sequence[tuple[int, int]]
FIRST = -1


def chains(count: int, fixed: Steps) -> list[list[int]]:
    """Join the elements into runs that stay together. The first run is the one that must lead.

    It is empty if none must. A later step wins over an earlier one that it contradicts.
    """
    runs = {element: [element] for element in range(FIRST, count)}
    for before, after in reversed(fixed):
        head, tail = runs[before], runs[after]
        if head is not tail and head[-1] == before and tail[0] == after != FIRST:
            head += tail
            runs.update(dict.fromkeys(tail, head))
    return [runs[FIRST][1:], *(run for first, run in runs.items() if run[0] == first != FIRST)]


def keeping(order: Sequence[int], fixed: Steps) -> list[int]:
    """Return `order` with each fixed run moved to where its first element is."""
    lead, *runs = chains(len(order), fixed)
    starting = {run[0]: run for run in runs}
    return lead + [element for first in order for element in starting.get(first, ())]
