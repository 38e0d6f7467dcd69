"""Drawing numbers and arrows."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from inklay.core.arrays import Floats
from inklay.core.boxes import bounds, grown, sizes
from inklay.core.colours import Colour, is_dark
from inklay.core.plan import Guide, as_points

OVERSAMPLING = 3


def guide_colour(kind: str, paper: Colour) -> Colour:
    """Guides are a quiet blue-grey; the author's arrows are nearer to ink."""
    if is_dark(paper):
        return (205, 205, 210) if kind == "connector" else (125, 145, 175)
    return (80, 80, 88) if kind == "connector" else (122, 140, 168)


def arrow_lines(guide: Guide) -> list[Floats]:
    """Return an arrow as two lines: its shaft, with rounded corners, and its head."""
    corners = np.array(guide.points)
    if len(corners) < 2:
        return []
    legs = np.diff(corners, axis=0)
    lengths = np.linalg.norm(legs, axis=1, keepdims=True) + 1e-6
    rounding = legs / lengths * np.minimum(lengths / 2, 5 * guide.size)
    along = np.linspace(0, 1, 7)[:, None]
    bends = [
        corner - (1 - along) ** 2 * before + along**2 * after
        for corner, before, after in zip(corners[1:-1], rounding, rounding[1:], strict=False)
    ]
    back = -legs[-1] / lengths[-1] * min(4.5 * guide.size, 0.6 * lengths.sum())
    side = 0.6 * back[::-1] * (1, -1)
    head = corners[-1] + np.array([back + side, (0, 0), back - side])
    return [np.vstack([corners[:1], *bends, corners[-1:]]), head]


def draw_guides(picture: Image.Image, guides: Iterable[Guide], paper: Colour) -> None:
    for guide in guides:
        colour = guide_colour(guide.kind, paper)
        if guide.kind == "number":
            draw_number(picture, np.array(guide.points[0]), guide.size, guide.label, colour, paper)
        else:
            draw_lines(picture, arrow_lines(guide), guide.size, colour)


def guide_picture(guide: Guide, paper: Colour) -> tuple[Image.Image, Floats]:
    """Return one guide on transparency, and its box."""
    points = np.array(guide.points)
    reach = guide.size * (1 if guide.kind == "number" else 4) + 2
    box = grown(bounds(np.tile(points, 2)), reach).round()
    clear = (*guide_colour(guide.kind, paper), 0)
    picture = Image.new("RGBA", sizes(box).astype(int).tolist(), clear)
    draw_guides(picture, [replace(guide, points=as_points(points - box[:2]))], paper)
    return picture, box


def draw_lines(picture: Image.Image, lines: list[Floats], width: float, colour: Colour) -> None:
    """Draw smooth lines with round ends."""
    if not lines:
        return
    points = np.vstack(lines).clip(-width, np.array(picture.size) + width)
    corner = np.floor(points.min(axis=0) - width - 2).astype(int)
    across, down = np.ceil(points.max(axis=0) + width + 2).astype(int) - corner
    mask = np.zeros((down, across), np.uint8)
    fixed = [((line - corner - 0.5) * 16).round().astype(np.int32) for line in lines]
    cv2.polylines(mask, fixed, False, (255,), max(round(width - 0.5), 1), cv2.LINE_AA, shift=4)
    picture.paste(colour, tuple(corner.tolist()), Image.fromarray(mask))


def draw_number(
    picture: Image.Image, centre: Floats, radius: float, label: str, colour: Colour, ink: Colour
) -> None:
    side = max(round(2 * min(radius, max(picture.size))), 2)
    large = side * OVERSAMPLING
    disc = Image.new("RGBA", (large, large), (*colour, 0))
    draw = ImageDraw.Draw(disc)
    draw.ellipse((0, 0, large - 1, large - 1), colour)
    font = _font(max(round(large * (0.66, 0.56, 0.42)[min(max(len(label), 1), 3) - 1]), 1))
    draw.text((large / 2, large / 2), label, ink, font, "mm", stroke_width=large // 80)
    disc = disc.reduce(OVERSAMPLING)
    picture.paste(disc, tuple((centre - side / 2).round().astype(int).tolist()), disc)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
