"""Pictures that explain: a plan drawn over its note, and a note before and after."""

import colorsys

import cv2
import numpy as np
from PIL import Image, ImageOps

from inklay.compose.guides import arrow_lines, draw_lines, draw_number
from inklay.core.arrays import Pixels
from inklay.core.boxes import centres
from inklay.core.colours import WHITE, Colour
from inklay.core.outlines import owner_map
from inklay.core.plan import Guide, Plan, as_points
from inklay.ink.note import Note

DOUBTFUL = 0.5
PATH, DOUBT, CREDIT = (30, 60, 140), (235, 130, 20), (130, 130, 130)
WORDS, GRAPHICS = (40, 110, 255), (255, 70, 40)
BACKDROP = (232, 234, 238)
COMPARED_HEIGHT = 900


def show_plan(note: Note, plan: Plan) -> Image.Image:
    """Return the note with its elements tinted and numbered; doubtful steps are orange.

    After `--method grid`, the map of what the network weighed lies beside it.
    """
    owners = owner_map(plan.elements, note.working_wh, note.to_working)
    hues = [colorsys.hsv_to_rgb(0.38 * i % 1, 0.75, 240) for i in range(len(plan.elements))]
    tints = np.array([WHITE, *hues], np.uint8)[owners]
    rim = cv2.morphologyEx(owners.astype(np.uint16), cv2.MORPH_GRADIENT, np.ones((3, 3), "u1"))
    pixels = cv2.addWeighted(note.pixels, 0.8, tints, 0.2, 0)
    picture = Image.fromarray(np.where(((rim > 0) & (owners > 0))[..., None], tints, pixels))

    middles = centres(plan.boxes) * note.to_working
    radius = min(19, 130 / np.sqrt(len(middles) + 1))
    for index, element in enumerate(plan.elements[1:], 1):
        step = middles[index] - middles[index - 1]
        if element.role != "credit" and (length := np.linalg.norm(step)) > 2.5 * radius:
            ends = np.array([middles[index - 1], middles[index] - step * (radius + 3) / length])
            doubtful = element.confidence is not None and element.confidence < DOUBTFUL
            lines = arrow_lines(Guide("step", as_points(ends), 4))
            draw_lines(picture, lines, 7, WHITE)
            draw_lines(picture, lines, 3.5, DOUBT if doubtful else PATH)
    for number, (element, middle) in enumerate(zip(plan.elements, middles, strict=True), 1):
        colour: Colour = CREDIT if element.role == "credit" else PATH
        draw_number(picture, middle, radius, str(number), colour, WHITE)
    if "text_weight" not in plan.meta:
        return picture
    return Image.fromarray(
        np.hstack([np.asarray(picture), _importance(note, plan.meta["text_weight"])])
    )


def _importance(note: Note, text_weight: list[list[float]]) -> Pixels:
    """Tint the note red where the paper's network weighs the graphics, and blue for the words."""
    weight = cv2.resize(np.array(text_weight, np.float32), note.working_wh)[..., None]
    tint = (weight * WORDS + (1 - weight) * GRAPHICS).astype(np.uint8)
    tint[np.arange(1, 3) * len(tint) // 3] = tint[:, np.arange(1, 3) * tint.shape[1] // 3] = 0
    return cv2.addWeighted(note.pixels, 0.55, tint, 0.45, 0)


def before_and_after(before: Image.Image, after: Image.Image) -> Image.Image:
    left, right = (
        ImageOps.contain(p, (3 * COMPARED_HEIGHT, COMPARED_HEIGHT)) for p in (before, after)
    )
    margin, between = 24, 96
    size = (left.width + right.width + 2 * margin + between, COMPARED_HEIGHT + 2 * margin)
    picture = Image.new("RGB", size, BACKDROP)
    picture.paste(left, (margin, margin))
    picture.paste(right, (margin + left.width + between, margin))
    ends = np.array([(20, 0), (between - 20, 0)]) + np.array([margin + left.width, size[1] / 2])
    draw_lines(picture, arrow_lines(Guide("step", as_points(ends), 5)), 5, PATH)
    return picture
