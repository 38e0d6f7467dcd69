"""The paper under the ink: its colour, and how it is lit."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Mask, Pixels
from inklay.core.colours import Colour, is_dark
from inklay.ink.masks import resized, square, strongest_channel

THUMBNAIL_SHRINK = 4
# Colours whose channel ratios differ by less than this are the same paper in another light.
SAME_TINT = 0.075
# A shadow is at least this wide, in thumbnail pixels; anything narrower is grey ink.
NARROWEST_SHADOW = 23
DULLEST_DRAWN_PAPER = 225


@dataclass(frozen=True)
class Paper:
    """`colour` is the paper of the tidied page.

    `light` is the empty paper as photographed, at thumbnail size, or None where it is even.
    """

    colour: Colour
    light: Floats | None = None

    @property
    def dark(self) -> bool:
        return is_dark(self.colour)

    def evened(self, pixels: Pixels, light: Pixels) -> Pixels:
        """Return `pixels` as they would look in even light; `light` has their size."""
        if self.dark:  # glare adds to a dark board, where a shadow multiplies light paper
            pixels, light = ~pixels, ~light
        red, green, blue = (255 - value if self.dark else value for value in self.colour)
        white = cv2.divide(pixels, cv2.max(light, np.ones_like(light)), scale=255)
        even = cv2.transform(white, np.diag([red, green, blue]) / 255)
        return cv2.bitwise_not(even) if self.dark else even


@dataclass(frozen=True)
class Thumbnail:
    """A small copy of the page with the strokes wiped off. Dark pages are inverted."""

    pixels: Pixels
    bare: Floats
    inverted: bool
    tint: Floats  # the paper's colour, at a typical brightness

    @staticmethod
    def of(page: Pixels, near_text: Mask) -> Thumbnail:
        pixels = resized(page, near_text.shape[::-1])
        inverted = _is_light_on_dark(page)
        pixels = ~pixels if inverted else pixels
        bare = cv2.morphologyEx(cv2.blur(pixels, (2, 2)), cv2.MORPH_CLOSE, square(5))
        # Paper is what lies around the writing, and fills the middle of the picture.
        height, width = near_text.shape
        likely = near_text.copy()
        likely[height // 6 : height - height // 6, width // 6 : width - width // 6] = True
        sample = bare[likely]
        brightness = sample.sum(axis=1, dtype=int)
        tint = np.median(sample[brightness >= np.median(brightness)], axis=0).clip(min=1)
        return Thumbnail(pixels, bare.astype(np.float32), inverted, tint.astype(np.float32))

    @property
    def brightness(self) -> Floats:
        """Each pixel's brightness as a share of the paper's."""
        return cv2.transform(self.bare, 1 / (3 * self.tint[None]))

    @property
    def paper_tinted(self) -> Mask:
        ratios = self.bare / self.tint / self.brightness.clip(min=0.01)[..., None]
        return np.asarray(strongest_channel(np.abs(ratios - 1)) < SAME_TINT)

    def even_colour(self) -> Floats | None:
        """Return the paper's one colour, if the page is drawn digitally or scanned clean."""
        keys = self.bare.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
        values, counts = np.unique(keys[::2, ::2], return_counts=True)
        colours = (values[:, None] >> np.array([16, 8, 0])) & 255
        # Light leaves a spread of colours; flat paper and flat fills leave a few spikes.
        spikes = counts > 0.03 * counts.sum()
        if not spikes.any():
            return None
        mode = colours[counts.argmax()]
        paper = counts[np.abs(colours - mode).max(axis=1) <= 2].sum()
        calm = strongest_channel(cv2.morphologyEx(self.bare, cv2.MORPH_GRADIENT, square(3))) < 6
        shaded = calm & self.paper_tinted & (np.abs(self.bare - mode).max(axis=2) > 5)
        shaded &= ~np.isin(keys, values[counts > 0.004 * counts.sum()])
        # But a photo that is saved with few colours has flat bands of light too, on dull paper.
        step = np.abs(colours - mode).max(axis=1)
        bands = counts[(step > 5) & (step < 32) & ~spikes].sum()
        if mode.max() < DULLEST_DRAWN_PAPER and bands > 0.4 * paper:
            return None
        shaded_share = shaded.mean() * counts.sum() / paper
        return mode if paper > 0.15 * counts.sum() and shaded_share < 0.2 else None


def find_paper(thumbnail: Thumbnail, on_sheet: Mask) -> Paper:
    """Return the paper of a page whose light is uneven."""
    brightness = np.where(on_sheet, thumbnail.brightness, 0).astype(np.float32)
    unshaded = cv2.morphologyEx(brightness, cv2.MORPH_CLOSE, square(NARROWEST_SHADOW))
    empty = on_sheet & thumbnail.paper_tinted & (brightness > 0.95 * unshaded) & (brightness > 0.4)
    # The wiped copy is brighter than the paper by its noise, so measure on the untouched one.
    untouched = strongest_channel(thumbnail.bare - thumbnail.pixels) < 14
    light = _filled_in(thumbnail.pixels.astype(np.float32), empty & untouched)
    colour = 255 * thumbnail.tint / thumbnail.tint.max()
    # A slight tint comes from the lamp or the camera rather than from the paper.
    colour = np.full(3, 255) if colour.min() > 205 else colour
    if thumbnail.inverted:
        light, colour = 255 - light, (255 - thumbnail.tint) * 0.7
    red, green, blue = (int(value) for value in colour)
    return Paper((red, green, blue), light.round().astype(np.uint8))


def _is_light_on_dark(page: Pixels) -> bool:
    grey = cv2.cvtColor(page[::2, ::2], cv2.COLOR_RGB2GRAY)
    if np.median(grey[::4, ::4]) > 150:
        return False
    around = cv2.medianBlur(grey, 15)
    lighter, darker = (cv2.subtract(a, b) > 40 for a, b in ((grey, around), (around, grey)))
    return bool(lighter.sum() > 1.3 * darker.sum())


def _filled_in(values: Floats, known: Mask) -> Floats:
    """Smooth the `known` values, and carry them into the rest from ever further away."""
    if not known.any():
        return np.broadcast_to(values.mean(axis=(0, 1)), values.shape).astype(np.float32)
    levels = [np.dstack([values * known[..., None], known]).astype(np.float32)]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(np.asarray(cv2.pyrDown(levels[-1]), np.float32))
    filled = values.mean(axis=(0, 1), keepdims=True, where=known[..., None]).astype(np.float32)
    trust = 0.1  # the weight of the coarser guess, against the known pixels at this level
    for level in levels[:0:-1]:
        coarser = cv2.resize(filled, level.shape[1::-1])
        filled = (level[..., :3] + trust * coarser) / (level[..., 3:] + trust)
    return np.asarray(cv2.resize(filled, values.shape[1::-1]))
