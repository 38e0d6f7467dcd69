"""Training notes for the order network: real ones varied, and new ones composed along known paths.

Both are made from evidence rather than pixels, so that thousands take seconds. Elements are always
listed in their true order.
"""

from dataclasses import replace

import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats, Ints
from inklay.layouts import sample
from inklay.order.evidence import Evidence, neighbourhood

RASTER = 128
Rng = np.random.Generator


def varied(note: Evidence, credits: int, rng: Rng) -> Evidence:
    """Return a real note, whose last elements are `credits`, a little changed."""
    count = len(note.boxes) - credits * (rng.random() < 0.6)
    kept = np.flatnonzero(rng.random(count) > rng.choice([0, 0, 0.15]) * (np.arange(count) > 0))
    if count > 8 and rng.random() < 0.15:
        kept = kept[: rng.integers(len(kept) // 2, len(kept))]
    note = note.select(kept if len(kept) > 1 else np.arange(len(note.boxes)))
    size = np.tile(bx.sizes(note.boxes), 2)
    shake = rng.normal(0, 0.03, size.shape) * size + np.tile(
        rng.normal(0, 0.004, (len(size), 2)), 2
    )
    slant = np.tile(bx.centres(note.boxes)[:, ::-1] * rng.normal(0, 0.015, 2), 2)
    return replace(
        note,
        aspect=note.aspect * float(np.exp(rng.normal(0, 0.15))),
        boxes=note.boxes + shake + slant,
        heads=note.heads + shake + slant,
        looks=note.looks
        + rng.normal(0, 0.15, note.looks.shape)
        + rng.normal(0, 0.15, note.looks.shape[1]),
    )


def composed(source: Evidence, rng: Rng, layout: Floats | None = None) -> Evidence:
    """Lay the elements of `source` out anew, with the cues that such a path would need.

    `layout` gives boxes on the unit page, in reading order and title first, in place of a new one.
    """
    aspect = float(rng.choice([0.7, 0.75, 1.0, 1.35, 1.5, 1.78]))
    typeset = layout is None and rng.random() < 0.15
    count = int(np.clip(rng.lognormal(2.55, 0.45), 4, 44))
    boxes = _page(count, aspect, typeset, rng) if layout is None else layout
    path = "plain" if typeset else rng.choice(_PATHS, p=(0.74, 0.07, 0.08, 0.08, 0.03))
    boxes = boxes[_path(boxes, path, rng)]
    count = len(boxes)

    picks = rng.integers(len(source.boxes) > 1, len(source.boxes), count)
    picks[0] = 0 if rng.random() < (0.5 if typeset else 0.95) else picks[0]
    own = source.boxes[picks]
    head = ((source.heads[picks] - np.tile(own[:, :2], 2)) / np.tile(bx.sizes(own), 2)).clip(0, 1)
    land = np.zeros((int(RASTER / aspect**0.5), int(RASTER * aspect**0.5)), np.int32)
    corners = (boxes.clip(0, 1) * np.tile(land.shape[::-1], 2)).round().astype(int)
    for index in np.argsort(-bx.areas(boxes)):
        left, top, right, bottom = corners[index]
        land[top:bottom, left:right] = index + 1
    gaps, contact, _ = neighbourhood(land, count, land < 0)

    chances = _CUES["plain" if path == "plain" else "other"]
    cue = str(rng.choice(["none", "numbers", "arrows"], p=chances))
    cue = "numbers" if path == "scattered" else "none" if typeset else cue
    numbers = _numbers(count, cue == "numbers", path == "plain", rng)
    arrows = _arrows(contact > 0, cue == "arrows", rng) * (not typeset)
    skipped = np.abs(np.subtract.outer(np.arange(count), np.arange(count))) > 2
    divided = np.triu(rng.random(gaps.shape) * (rng.random(gaps.shape) < 0.25 + 0.5 * skipped), 1)
    divided *= rng.random() < 0.3
    return Evidence(
        aspect=aspect,
        boxes=boxes,
        heads=np.tile(boxes[:, :2], 2) + head * np.tile(bx.sizes(boxes), 2),
        looks=source.looks[picks] + rng.normal(0, 0.15, (count, source.looks.shape[1])),
        colours=source.colours[picks],
        numbers=numbers,
        marked=rng.random(count) < rng.choice([0.3, 0.95]),
        lines=np.sqrt(arrows + arrows.T) * rng.uniform(0.7, 1),
        arrows=arrows,
        gaps=gaps,
        contact=contact,
        dividers=(divided + divided.T + 0.25 * ((arrows + arrows.T) > 0)) * (contact > 0),
    )


def generated_layouts(count: int, rng: Rng) -> list[Floats]:
    """Return layouts from the `notes` model, which draws them in reading order."""
    drawn = sample("notes", max(count, 1), seed=int(rng.integers(1 << 30)))
    return [layout.boxes / (layout.size_wh * 2) for layout in drawn if len(layout) > 3]


_TITLE_SPOTS = np.array([(0.5, 0.5), (0.5, 0.5), (0.5, 0.4), (0.5, 0), (0.9, 0), (0.5, 1)])
_PATHS = ("plain", "snake", "ring", "walk", "scattered")
_CUES = {"plain": (0.7, 0.15, 0.15), "other": (0.06, 0.4, 0.54)}


def _page(count: int, aspect: float, typeset: bool, rng: Rng) -> Floats:
    """Return boxes in reading order: a title, then nested rows and columns."""
    looseness = 0 if typeset else rng.uniform(0.02, 0.16)
    gap = rng.uniform(0.004, 0.018)

    def fill(room: Floats, count: int, axis: int, depth: int) -> list[Floats]:
        if count == 1:
            return [room]
        size = bx.sizes(room) * (aspect, 1) / (2.5 if typeset else 1.3, 1)
        natural = np.sqrt(count * size[axis] / size[1 - axis])
        parts = int(np.clip(round(natural * rng.lognormal(0, 0.25)), 2 - (depth > 0), count))
        parts = min(parts, 4) if axis == 0 else parts
        parts = count if depth > 3 else 2 if depth == 0 and rng.random() < 0.2 else parts
        counts = 1 + rng.multinomial(count - parts, rng.dirichlet(np.full(parts, 8)))
        weights = (counts + 0.7) * rng.lognormal(0, 0.25, parts)
        if typeset and axis == 0:
            weights = np.ones(parts)
        edges = room[axis] + np.r_[0, weights.cumsum()] / weights.sum() * bx.sizes(room)[axis]
        boxes = []
        for held, start, end in zip(counts.tolist(), edges, edges[1:], strict=False):
            part, margin = room.copy(), min(gap * rng.random() / (1 + depth), 0.2 * (end - start))
            part[axis::2] = start + margin, end - margin
            boxes += fill(part, held, 1 - axis, depth + 1)
        return boxes

    axis, room = int(rng.random() < (0.35 if typeset else 0.55)), np.array([0.02, 0.02, 0.98, 0.98])
    if rng.random() < 0.6:
        room[1], width = rng.uniform(0.08, 0.2), rng.uniform(0.35, 0.96)
        left = 0.02 + (0.96 - width) * rng.choice([0, 0.5])
        cells = [np.array([left, 0.02, left + width, room[1]]), *fill(room, count - 1, axis, 0)]
    else:
        cells = fill(room, count, axis, 0)
    boxes = np.array(cells)
    size = np.tile(bx.sizes(boxes), 2)
    inset = np.minimum(gap / 2, 0.15 * size) + size * (
        looseness * rng.normal(0.2, 1, size.shape)
    ).clip(-0.3, 0.3)
    if typeset:
        inset[:, 2] += size[:, 2] * 0.6 * rng.random(count) * (rng.random(count) < 0.3)
    boxes = boxes + inset * (1, 1, -1, -1)
    if not typeset and rng.random() < 0.16:  # the title stands elsewhere
        spot = _TITLE_SPOTS[rng.integers(len(_TITLE_SPOTS))]
        middle = np.linalg.norm(bx.centres(boxes) - spot, axis=1).argmin()
        boxes = np.vstack([boxes[middle], np.delete(boxes, middle, axis=0)])
    return np.asarray(boxes)


def _path(boxes: Floats, path: str, rng: Rng) -> Ints:
    """Return the order of a path over the boxes. The first box stays first, except in a ring."""
    middle, rest = bx.centres(boxes), np.arange(1, len(boxes))
    if path == "snake":
        axis = int(rng.random() < 0.7)
        lines = max(round(len(rest) ** 0.5), 2)
        line = np.argsort(np.argsort(middle[rest, axis])) * lines // len(rest)
        rest = rest[np.lexsort((middle[rest, 1 - axis] * (-1) ** line, line))]
    elif path == "ring":
        hub = np.linalg.norm(middle - 0.5, axis=1).argmin()
        rest = np.delete(np.arange(len(boxes)), hub)
        x, y = (middle[rest] - middle[hub]).T
        start = -2.4 if rng.random() < 0.6 else rng.uniform(0, 7)
        turn = (np.arctan2(y, x) - start) * rng.choice([1, 1, 1, -1]) % (2 * np.pi)
        return np.r_[hub, rest[np.argsort(turn)]]
    elif path == "walk":
        walked, left = [0], rest.tolist()
        while left:
            far = np.linalg.norm(middle[left] - middle[walked[-1]], axis=1)
            walked.append(left.pop(int((far * rng.lognormal(0, 0.3, len(left))).argmin())))
        return np.array(walked)
    elif path == "scattered":
        rest = rng.permutation(rest)
    return np.r_[0, rest]


def _numbers(count: int, counted: bool, partly: bool, rng: Rng) -> Ints:
    """Return numbers as they would be read: some missed, and a few that are quantities."""
    numbers = np.where(rng.random(count) < 0.04, rng.integers(0, 12, count), -1)
    if counted:
        places = np.arange(1, count)
        if partly:
            places = places[rng.integers(0, count // 2) :][: rng.integers(3, 11)]
        places = places[rng.random(len(places)) > rng.choice([0, 0, 0.4 if partly else 0.1])]
        seen = rng.random(len(places)) > rng.choice([0, 0.1, 0.3])
        numbers[places[seen]] = np.flatnonzero(seen) + 1
    return numbers


def _arrows(facing: Floats, followed: bool, rng: Rng) -> Floats:
    """Return arrows as they would be found: some missed, some the wrong way round, some stray."""
    count = len(facing)
    drawn = np.eye(count, k=1, dtype=bool) & (rng.random(facing.shape) < rng.uniform(0.4, 1))
    drawn = drawn * followed * (facing | (rng.random(facing.shape) < 0.3))
    drawn |= np.triu(facing, 1) & (rng.random(facing.shape) < rng.choice([0, 0, 0.04, 0.1]))
    heads = drawn * rng.beta(2, 3, facing.shape)
    turned = rng.random(facing.shape) < 0.5 * np.exp(-5 * heads)
    return np.asarray(heads * ~turned + (heads * turned).T)
