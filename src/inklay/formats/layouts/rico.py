"""RICO's semantic annotations: one tree of views for each screen."""

import msgspec
import numpy as np

from inklay.core.errors import InputError
from inklay.core.layout import Layout

SCREEN = (1440.0, 2560.0)


class _View(msgspec.Struct):
    bounds: tuple[float, float, float, float] | None = None
    label: str | None = msgspec.field(name="componentLabel", default=None)
    children: list[_View | None] | None = None


def decode_rico(data: bytes, name: str) -> Layout:
    """Return the labelled views, depth first, on the root view or else on RICO's whole screen."""
    try:
        root = msgspec.json.decode(data, type=_View, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name}: not a RICO screen ({error}); copy it again") from error
    labels, boxes = [], []
    pending = [root]
    while pending:
        view = pending.pop()
        if view.label and view.bounds:
            labels.append(view.label.strip())
            boxes.append(view.bounds)
        pending += filter(None, reversed(view.children or []))
    left, top, right, bottom = root.bounds or (0, 0, 0, 0)
    fills_screen = left == top == 0 and right > 0 and bottom > 0
    return Layout(tuple(labels), np.array(boxes), (right, bottom) if fills_screen else SCREEN)
