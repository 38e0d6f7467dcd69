"""What the page needs in order to draw a plan. Each element is cut out once and then only moved."""

import hashlib
from functools import cached_property
from typing import Any

import cv2
import msgspec
import numpy as np
from PIL import Image, ImageOps

from inklay.compose.cutouts import Cutter
from inklay.compose.explain import DOUBTFUL
from inklay.compose.guides import arrow_lines, guide_colour
from inklay.compose.sprites import Sprite
from inklay.core.plan import Plan
from inklay.editing.sequence import settled
from inklay.editing.workbench import Workbench
from inklay.formats.plan_file import plan_fields
from inklay.formats.raster import encode_picture
from inklay.ink.masks import resized
from inklay.presenting.deck import steps_of

SPRITE_PAGE_PIXELS = 2_500_000
LONGEST_SHOWN_SIDE = 3200
KEPT_SPRITES = 1500


class Viewer:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.sprites: dict[str, tuple[bytes, list[float]]] = {}  # a PNG file and its extent

    @cached_property
    def picture(self) -> bytes:
        """The note. A photo is shown in even light, or the elements' tints would be lost."""
        picture, paper = self.bench.note.page.picture, self.bench.note.ink.paper
        if max(picture.size) > LONGEST_SHOWN_SIDE:
            picture = ImageOps.contain(picture, (LONGEST_SHOWN_SIDE,) * 2)
        if paper.light is not None:
            light = resized(paper.light, picture.size)
            picture = Image.fromarray(paper.evened(np.asarray(picture), light))
        return encode_picture(picture, ".jpg")

    def view(self, plan: Plan) -> dict[str, Any]:
        fixed = settled(plan)
        sure = [1 if e.confidence is None else e.confidence for e in plan.elements]
        return self.layout(plan) | {
            "plan": plan_fields(plan),
            "sprites": self._sprites(plan),
            "steps": steps_of(plan),
            "settled": fixed,
            "doubtful": [at >= fixed and chance < DOUBTFUL for at, chance in enumerate(sure)],
        }

    def layout(self, plan: Plan) -> dict[str, Any]:
        """Return the tidied page without its pictures."""
        paper = self.bench.note.ink.paper.colour
        guides = [
            msgspec.to_builtins(guide)
            | {
                "colour": guide_colour(guide.kind, paper),
                "lines": [line.round(1).tolist() for line in arrow_lines(guide)],
            }
            for guide in plan.guides
        ]
        targets = plan.targets.tolist()
        return {"canvas": plan.canvas, "paper": paper, "targets": targets, "guides": guides}

    def _sprites(self, plan: Plan) -> list[dict[str, Any]]:
        shapes = [(e.box, e.outline, plan.sheet) for e in plan.elements]
        keys = [hashlib.sha256(msgspec.msgpack.encode(shape)).hexdigest()[:20] for shape in shapes]
        if missing := [index for index, key in enumerate(keys) if key not in self.sprites]:
            if len(self.sprites) > KEPT_SPRITES:
                self.sprites = {key: self.sprites[key] for key in keys if key in self.sprites}
            cutter = Cutter(self.bench.note, plan, self.bench.holdings(plan).image)
            for index in missing:
                sprite = Sprite.of(cutter, index, SPRITE_PAGE_PIXELS)
                extent = np.round(sprite.extent, 5).tolist()
                self.sprites[keys[index]] = _png(sprite.picture), extent
        return [{"key": key, "extent": self.sprites[key][1]} for key in keys]


def _png(picture: Image.Image) -> bytes:
    """OpenCV's quickest setting takes a third of the time of Pillow's, and size is no concern."""
    return cv2.imencode(".png", cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGBA2BGRA))[1].tobytes()
