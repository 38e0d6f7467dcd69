"""Telling ink from paper, ruling, shadow and whatever lies around the sheet."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inklay.core.arrays import Floats, Mask, Pixels
from inklay.core.colours import Colour
from inklay.ink.edges import find_edge_shadows
from inklay.ink.fold import find_fold, fold_shadow, is_fold_remnant
from inklay.ink.masks import Components, dilated, opened, paint, resized, square, strongest_channel
from inklay.ink.paper import THUMBNAIL_SHRINK, Paper, Thumbnail, find_paper
from inklay.ink.ruling import find_ruling, other_hues
from inklay.ink.sheet import find_sheet, skewed_sheet

# Differences from the paper, out of 255.
PALEST_ON_EVEN_PAPER = 7
PALEST_IN_A_PHOTO = 19
PALEST_TINT = 7
CLEAR_INK = 45
# A pale patch with fewer pixels than this, and no clear ink in it, is dirt or noise.
SMALLEST_PALE_PATCH = 120
LARGEST_SPECK = 24
# Spirals, fingers and page edges reach this far into the sheet, in thumbnail pixels.
SHEET_RIM = 22


@dataclass(frozen=True)
class Ink:
    """A page's ink at working size."""

    paper: Paper
    pixels: Pixels  # the page in even light
    strength: Pixels  # how far each pixel is from the paper's colour; 0 where there is no ink
    sheet: Floats | None  # the corners to straighten by
    printed: Mask | None = None  # where the paper's ruling shows

    @cached_property
    def mask(self) -> Mask:
        return self.strength > 0

    @cached_property
    def tint(self) -> Pixels:
        """The ink alone: how far each channel is from the paper's."""
        return cv2.copyTo(distance_from(self.paper.colour, self.pixels), self.strength)

    @property
    def on_white(self) -> Pixels:
        """The ink alone, dark on white whatever the paper."""
        return cv2.bitwise_not(self.tint)


def distance_from(paper: Colour, pixels: Pixels) -> Pixels:
    return cv2.absdiff(pixels, (*paper, 0))  # type: ignore[call-overload,no-any-return]


def separate_ink(page: Pixels, lines: Floats) -> Ink:
    """Return the ink of a page at working size, whose text lines are `lines`."""
    height, width = page.shape[:2]
    small = (max(height // THUMBNAIL_SHRINK, 1), max(width // THUMBNAIL_SHRINK, 1))
    small_lines = lines / THUMBNAIL_SHRINK
    thumbnail = Thumbnail.of(page, paint(small, small_lines) > 0)
    on_sheet, corners = np.ones(small, bool), None
    if (colour := thumbnail.even_colour()) is not None:
        red, green, blue = (int(255 - v if thumbnail.inverted else v) for v in colour)
        paper = Paper((red, green, blue))
    else:
        on_sheet, corners = find_sheet(thumbnail, small_lines)
        paper = find_paper(thumbnail, on_sheet)
    if paper.light is not None:
        page = paper.evened(page, resized(paper.light, (width, height)))

    def enlarged(mask: Mask) -> Mask:
        return resized(mask.view(np.uint8), (width, height)).view(bool)

    strength = strongest_channel(distance_from(paper.colour, page))
    inside = enlarged(~dilated(~on_sheet, 1))
    ruling = find_ruling(strength, inside)
    coloured = other_hues(ruling, page, strength, paper.colour)
    ruling &= ~coloured
    printed = ruling & (strength > PALEST_IN_A_PHOTO) if ruling.any() else None
    strength[~inside | ruling] = 0
    if corners is None:
        strength[find_edge_shadows(strength)] = 0
    fold = None if paper.light is None else find_fold(thumbnail, on_sheet)
    if fold is not None:
        strength[fold_shadow(strength, fold)] = 0
    visible = _visible(strength, even=paper.light is None)
    if paper.light is not None:
        visible |= enlarged(_tinted(page[::2, ::2], paper)) & (strength > PALEST_TINT)
    parts = Components.of(visible)
    clear = parts.count(strength > CLEAR_INK)
    kept = (clear >= 3) | (parts.areas >= SMALLEST_PALE_PATCH)
    written = parts.count(paint(page.shape, lines) > 0) > 0.5 * parts.areas
    if printed is not None or paper.light is not None:
        drawn = parts.count(coloured) > 0.5 * parts.areas
        kept &= drawn | ~_is_dirt(parts, strength, printed, written)
    if fold is not None:
        kept &= written | ~is_fold_remnant(parts, fold, inside)
    if not on_sheet.all():
        touching = parts.count(dilated(~inside, 5)) > 0.03 * parts.areas
        on_rim = parts.count(enlarged(dilated(~on_sheet, SHEET_RIM))) > 0.9 * parts.areas
        kept &= ~(touching & on_rim & ~written)
    strength[~parts.select(kept)] = 0
    sheet = skewed_sheet(lines, (width, height)) if corners is None else corners * THUMBNAIL_SHRINK
    return Ink(paper, page, strength, sheet, printed)


def _is_dirt(parts: Components, strength: Pixels, printed: Mask | None, written: Mask) -> Mask:
    """Tell which parts are paler than the pen, and either lone specks or remnants of ruling."""
    large = parts.select(parts.areas > LARGEST_SPECK)
    pen = np.percentile(strength[::2, ::2][large[::2, ::2]], 90) if large[::2, ::2].any() else 0
    pale = parts.count(strength > 0.8 * pen) < 0.1 * parts.areas
    lone = (parts.areas <= LARGEST_SPECK) & (parts.count(dilated(large, 10)) == 0)
    dirt = lone.copy()
    if printed is not None:
        thin = parts.count(opened(parts.labels > 0, 5, 5)) < 0.3 * parts.areas
        on_ruling = parts.count(dilated(printed, 3)) > 0.3 * parts.areas
        dirt |= thin & on_ruling & (parts.areas < 2 * SMALLEST_PALE_PATCH)
    # Among writing, a pale speck may be a full stop, unless it is very pale.
    faint = parts.count(strength > 0.45 * pen) == 0
    return np.asarray(pale & dirt & (~written | (faint & lone)))


def _tinted(page: Pixels, paper: Paper) -> Mask:
    """Return where a photo has another hue than its paper: a shadow would change only its light."""
    offsets = cv2.blur(page, (3, 3)).astype(np.int16) - np.array(paper.colour, np.int16)
    tinted = strongest_channel(offsets) + strongest_channel(-offsets) > PALEST_TINT
    return opened(tinted, 3, 3)


def _visible(strength: Pixels, *, even: bool) -> Mask:
    """Return clear ink with its soft edge, and pale ink that holds up over a wider patch."""
    palest = PALEST_ON_EVEN_PAPER if even else PALEST_IN_A_PHOTO
    broad = cv2.morphologyEx(cv2.medianBlur(strength, 3), cv2.MORPH_OPEN, square(5)) > palest
    # Compression leaves ripples around strokes, which must not glue them together.
    near = cv2.dilate(strength, square(7))
    thin = (strength > palest + 9) & (strength > near // 6)
    return np.asarray(broad | thin)
