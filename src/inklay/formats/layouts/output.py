"""Writing layouts, and what was found out about a model, as JSON, PNG or SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from inklay.core.errors import UsageError
from inklay.core.files import StrPath, write_atomically
from inklay.core.layout import LayoutSet
from inklay.formats.layouts.coco import encode_coco
from inklay.formats.layouts.sheet import Panel, Sheet, check_panel_count, sheet_png, sheet_svg

PICTURES = {".png": sheet_png, ".svg": sheet_svg}
FORMAT = "inklay-layout-inspection"
VERSION = 1


@dataclass(frozen=True)
class Inspection:
    """One view of a model: its numbers, as plain lists and dicts, and a sheet that shows them."""

    view: str
    data: Mapping[str, Any]
    sheet: Sheet


def check_output(path: StrPath, layouts: int = 1) -> None:
    """Refuse, before any work is done, a file that could not hold so many layouts."""
    suffix = Path(path).suffix.lower()
    if suffix in PICTURES:
        check_panel_count(layouts)
    elif suffix != ".json":
        raise UsageError(f"{path}: cannot write layouts in this format; use .json, .png or .svg")


def as_json(result: LayoutSet | Inspection) -> bytes:
    """Return COCO detection JSON for layouts, and an inspection's numbers."""
    if isinstance(result, LayoutSet):
        return encode_coco(result)
    fields = {"format": FORMAT, "version": VERSION, "view": result.view, **result.data}
    return msgspec.json.encode(fields) + b"\n"


def save_layouts(
    result: LayoutSet | Inspection,
    path: StrPath,
    *,
    columns: int | None = None,
    given: Sequence[int] = (),
) -> None:
    """Write JSON or a picture, as the suffix says.

    A picture of layouts has `columns`, and outlines the first `given[i]` boxes of layout `i`.
    """
    check_output(path)
    draw = PICTURES.get(Path(path).suffix.lower())
    if draw is None:
        write_atomically(path, as_json(result))
    elif isinstance(result, Inspection):
        write_atomically(path, draw(result.sheet))
    else:
        marked = zip(result, given or [0] * len(result), strict=True)
        panels = [Panel(layout, marked=range(count)) for layout, count in marked]
        write_atomically(path, draw(Sheet(panels, list(result.categories), columns)))
