"""The choices a user makes about reading and arranging. Light enough for `--help` to import."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from inklay.core.errors import UsageError

Segmenter = Literal["best", "dilate"]
Detail = Literal["coarse", "normal", "fine"]
Method = Literal["best", "grid", "xycut", "rows", "columns"]
Guides = Literal["auto", "none", "numbers", "arrows"]
Motion = Literal["zoom", "reveal", "glide"]

MAX_PIXELS = 170_000_000
MIN_SIDE = 32
PHONE_WIDTH = 1080
A4_DPI = 200
FIXED_SIZES = {"slide": (1920, 1080), "a4": (1654, 2339), "square": (1600, 1600)}
NAMED_PATHS = ("auto", "rows", "columns", "snake", "radial")


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"unknown {name} {value!r}; use {', '.join(choices)}")


@dataclass(frozen=True)
class ReadOptions:
    """How to find a note's elements and their order."""

    segment: Segmenter = "best"
    detail: Detail = "normal"
    method: Method = "best"
    model: Path | None = None  # a folder written by `inklay notes train`

    def __post_init__(self) -> None:
        _check_choice("segment", self.segment, get_args(Segmenter))
        _check_choice("detail", self.detail, get_args(Detail))
        _check_choice("method", self.method, get_args(Method))


@dataclass(frozen=True)
class ShowOptions:
    """How to present a note."""

    motion: Motion | None = None  # None for the format's usual one
    tidied: bool = False  # the elements stand as on the tidied page, not where they were drawn

    def __post_init__(self) -> None:
        _check_choice("motion", self.motion or "zoom", get_args(Motion))


class Arrangement(Struct, frozen=True, omit_defaults=True):
    """How to lay the elements out. A saved plan holds it, and so gives the same page again."""

    size: str = "same"
    path: str = "auto"
    guides: Guides = "auto"
    seed: int = 0
    paged: bool = False  # continue on further pages where one would make the writing too small
    # A box on the unit page for each element to stay near, in place of the note's own layout.
    proposal: tuple[tuple[float, float, float, float], ...] = ()

    def __post_init__(self) -> None:
        _check_choice("guides", self.guides, get_args(Guides))
        if self.seed < 0:
            raise UsageError(f"the seed is {self.seed}; use 0 or more")
        if self.path not in NAMED_PATHS and sorted(self.cells) != list(range(9)):
            raise UsageError(
                f"unknown path {self.path!r}; use {', '.join(NAMED_PATHS)}, "
                "or each of the digits 1 to 9 once, as in 1,2,3,6,5,4,7,8,9"
            )
        if self.size not in ("same", "phone") and self.fixed_size is None:
            raise UsageError(
                f"unknown size {self.size!r}; use same, phone, {', '.join(FIXED_SIZES)} or WxH, "
                f"from {MIN_SIDE} pixels a side up to {MAX_PIXELS // 10**6} megapixels"
            )

    @property
    def cells(self) -> tuple[int, ...]:
        """The 3×3 cells, from 0, that a path of digits visits; empty for a named path."""
        digits = re.sub(r"[,\s]", "", self.path)
        return tuple(int(d) - 1 for d in digits) if re.fullmatch(r"[1-9]{9}", digits) else ()

    @property
    def fixed_size(self) -> tuple[int, int] | None:
        """The canvas's width and height, where they do not depend on the note."""
        if match := re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", self.size):
            width, height = map(int, match.groups())
            fits = min(width, height) >= MIN_SIDE and width * height <= MAX_PIXELS
            return (width, height) if fits else None
        return FIXED_SIZES.get(self.size)
