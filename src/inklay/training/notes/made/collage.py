"""New training notes, composed from the elements of real ones with drawn arrows and dividers."""

import cv2
import numpy as np

from inklay.core.arrays import Floats, Pixels
from inklay.core.boxes import areas, centres, grown, sizes
from inklay.ink.masks import resized, square, strongest_channel
from inklay.training.notes.made.scenes import Scene

CELL = 8  # elements are packed on a grid of this many pixels


def collage(scenes: list[Scene], rng: np.random.Generator) -> Scene:
    """Pack elements of `scenes` in rows, columns or around a centre, as tightly as their ink fits.

    The scenes should be by one artist, or the change of hand would give the elements away.
    """
    pieces = [piece for scene in scenes for piece in _pieces(scene, rng)]
    pieces = [pieces[i] for i in rng.permutation(len(pieces))[: rng.integers(6, 22)]]
    pieces.sort(key=lambda piece: ("title", "body", "credit").index(piece.roles[0]))
    gap = int(rng.integers(1, 6))
    area = sum((p.owners.shape[0] + gap * CELL) * (p.owners.shape[1] + gap * CELL) for p in pieces)
    aspect = rng.choice([0.72, 1.0, 1.35, 1.7])
    columns, rows = (np.sqrt(1.25 * area * np.array([aspect, 1 / aspect])) / CELL + 8).astype(int)
    pixels = np.full((rows * CELL, columns * CELL, 3), 255, np.uint8)
    owners = np.zeros(pixels.shape[:2], np.uint16)
    taken = np.zeros((rows, columns), np.uint8)
    pull = rng.choice(["rows", "columns", "centre"])
    boxy = rng.random() < 0.5
    lines, roles, boxes = [np.zeros((0, 4, 2), np.float32)], list[str](), []
    for piece in pieces:
        height, width = piece.owners.shape
        shape = resized(piece.owners.astype(np.float32), (width // CELL, height // CELL)) > 0
        shape |= boxy
        if shape.shape[0] >= rows or shape.shape[1] >= columns:
            continue
        blocked = cv2.dilate(taken, square(2 * max(gap + int(rng.integers(-1, 2)), 0) + 1))
        clash = cv2.matchTemplate(blocked, shape.view(np.uint8), cv2.TM_CCORR)
        ys, xs = np.nonzero(clash < 0.5)
        if not len(ys):
            continue
        from_centre = np.hypot(xs - clash.shape[1] / 2, ys - clash.shape[0] / 2)
        cost = {"rows": 3 * ys + xs, "columns": 3 * xs + ys, "centre": 3 * from_centre}[pull]
        spot = (cost + rng.normal(0, 2, len(cost))).argmin()
        row, column = ys[spot], xs[spot]
        taken[row : row + shape.shape[0], column : column + shape.shape[1]] |= shape
        top, left = row * CELL, column * CELL
        window = np.s_[top : top + height, left : left + width]
        pixels[window] = np.minimum(pixels[window], piece.pixels)
        # Only one of several notes' titles can be the title.
        roles.append("body" if piece.roles[0] == "title" and roles else piece.roles[0])
        owners[window][piece.owners > 0] = len(roles)
        lines.append(piece.lines + np.array([left, top], np.float32))
        boxes.append((left, top, left + width, top + height))
    if len(boxes) < 2:
        return scenes[0]
    _draw_marks(pixels, owners, np.array(boxes, float), rng)
    return Scene(pixels, owners, np.concatenate(lines), tuple(roles))


def _pieces(scene: Scene, rng: np.random.Generator) -> list[Scene]:
    """Cut out each element, with sides that are whole cells."""
    pieces = []
    inked = strongest_channel(~scene.pixels) > 0
    line_owners, boxes = scene.line_owners, scene.boxes
    for index in np.flatnonzero((sizes(boxes) > 2 * CELL).all(axis=1)):
        left, top, right, bottom = boxes[index].astype(int)
        window = np.s_[top:bottom, left:right]
        own = scene.owners[window] == index + 1
        size = (np.array(own.shape[::-1]) * rng.uniform(0.85, 1.15) // CELL * CELL).astype(int)
        pixels = resized(np.where(own[..., None], scene.pixels[window], np.uint8(255)), tuple(size))
        body = cv2.morphologyEx((own & inked[window]).view(np.uint8), cv2.MORPH_CLOSE, square(61))
        body = resized(cv2.dilate(body, square(5)), tuple(size))
        lines = (scene.lines[line_owners == index + 1] - (left, top)) * size / own.shape[::-1]
        pieces.append(Scene(pixels, body, lines.astype(np.float32), (scene.roles[index],)))
    return pieces


def _draw_marks(pixels: Pixels, owners: Pixels, boxes: Floats, rng: np.random.Generator) -> None:
    """Draw arrows between near elements, dividers beside some, and at times a page border."""
    free = cv2.dilate((owners > 0).view(np.uint8), square(int(rng.choice([1, 7, 13])))) == 0
    colour = rng.integers(0, 70, 3) if rng.random() < 0.6 else rng.integers(0, 220, 3)
    pen, head = int(rng.integers(2, 6)), rng.uniform(9, 20)
    layer = np.zeros(owners.shape, np.uint8)

    def wobbly(start: Floats, end: Floats, bend: float) -> Floats:
        along = np.linspace(0, 1, max(int(np.linalg.norm(end - start) / 3), 4))[:, None]
        normal = (end - start)[::-1] * (1, -1)
        return np.asarray(start + along * (end - start) + along * (1 - along) * bend * normal)

    def stroke(points: Floats, dash: int = 0) -> None:
        runs = [points[i : i + dash] for i in range(0, len(points), dash + 4)] if dash else [points]
        cv2.polylines(layer, [r.astype(np.int32) for r in runs], False, (255,), pen, cv2.LINE_AA)

    middle, last = centres(boxes), np.array(owners.shape[::-1]) - 1
    dash = int(rng.choice([0, 0, 0, 2, 5]))
    for index in np.flatnonzero(rng.random(len(boxes)) < rng.choice([0, 0.4, 0.9])):
        other = np.argsort(np.linalg.norm(middle - middle[index], axis=1))[1:3]
        path = wobbly(middle[index], middle[rng.choice(other)], rng.normal(0, 0.7))
        xs, ys = path.astype(int).clip(0, last).T
        runs = np.split(np.arange(len(path)), np.flatnonzero(np.diff(free[ys, xs])) + 1)
        run = max((r for r in runs if free[ys[r[0]], xs[r[0]]]), key=len, default=runs[0][:0])
        if len(run) > 9:
            stroke(path[run], dash)
            back = path[run[-4]] - path[run[-1]]
            back *= head / np.linalg.norm(back)
            side = 0.6 * back[::-1] * (1, -1)
            stroke(path[run[-1]] + np.array([back + side, (0, 0), back - side]))
    frames = grown(boxes, 12)[rng.random(len(boxes)) < rng.choice([0, 0, 0.6])]
    for x0, y0, x1, y1 in frames[areas(frames) > 150**2]:
        start = (x0, y1) if rng.random() < 0.6 else (x1, y0)
        stroke(wobbly(np.array(start), np.array([x1, y1]), rng.normal(0, 0.03)), dash)
    if rng.random() < 0.1:
        stroke(np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (last - 8) + 4)
    drawn = (layer > 100) & free
    pixels[drawn] = colour
