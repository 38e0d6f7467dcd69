"""Sequence numbers written on elements, told from years, quantities and lists inside one."""

import re
import unicodedata
from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core.arrays import Floats, Ints, Mask, Pixels
from inklay.core.quads import quad_sides
from inklay.ink.note import Note
from inklay.models.ocr import read_lines
from inklay.order.badges import find_badges

# Only the start of a line is read. In line heights: a circled number often lies before it.
LEAD_IN, OPENING = 1.3, 3.2
LEAST_CONFIDENCE = 0.4
LEAST_BADGE_CONFIDENCE = 0.7
SURE_TRUST = 0.7
_WORDS = "step|part|no|nr|tip|day|rule|phase|stage|stap|deel|schritt|teil|étape|paso|passo|第"
_DIGITS = re.compile(
    rf"(?P<before>[#(\[]|(?:{_WORDS})\W{{0,2}})?\s*(?P<value>(?!00)\d\d?)(?![\d%x+]|[.,:/-]\d)"
    r"(?P<after>\s*[.):\]°、-]|st\b|nd\b|rd\b|th\b|\s*$)?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"\(?(?P<value>[A-Ha-h]|[IVX]{2,4})\s*(?:\)|[.:](?!\w\.))")
_BADGE = re.compile(r"[1-9]|[12][0-9]")
_ONES = str.maketrans("Il|丨", "1111")
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


@dataclass(frozen=True)
class Number:
    value: int
    label: int | str  # as it is written
    marked: bool  # by a ring, a dot or a word such as "Step"; a bare one may be a quantity


def parse_number(text: str) -> Number | None:
    """Return the sequence number that `text` opens with, if any."""
    text = text.lstrip(" -–•·*>")
    if not text:
        return None
    ringed = "CIRCLED" in unicodedata.name(text[0], "")
    if ringed and (value := int(unicodedata.numeric(text[0], -1))) >= 0:
        return Number(value, value, True)
    text = unicodedata.normalize("NFKC", text[0] + ")" * ringed + text[1:])
    if match := _DIGITS.match(text):
        value = int(match["value"])
        return Number(value, value, bool(match["before"]) or match["after"] is not None)
    if match := _LETTER.match(text):
        label = match["value"].upper()
        if len(label) == 1:
            return Number(ord(label) - ord("A") + 1, label, False)
        return Number(_ROMAN.index(label) + 1, label, True) if label in _ROMAN else None
    return None


def read_numbers(note: Note, owners: Ints, held: list[Ints]) -> list[Number | None]:
    """Return the number on each element, whose text lines are `held`."""

    def numbers(wanted: list[tuple[int, int]]) -> list[Number | None]:
        lines = [line for _, line in wanted]
        if not note.fully_read:
            drawn = {at: held_by for held_by, at in wanted if at >= len(note.typed)}
            crops = [_opening(note, owners, drawn[at] + 1, note.lines[at]) for at in drawn]
            note.openings.update(zip(drawn, read_lines(crops), strict=True))
        readings = [note.openings.get(line) or (note.words([line])[0], 1.0) for line in lines]
        return [parse_number(text) if sure > LEAST_CONFIDENCE else None for text, sure in readings]

    wanted = [(e, line) for e, lines in enumerate(held) for line in _likely_lines(note, lines)]
    found: list[Number | None] = [None] * len(held)
    for (element, _), number in zip(wanted, numbers(wanted), strict=True):
        found[element] = found[element] or number
    firsts = {at: lines[0] for at, lines in enumerate(held) if len(lines) and not found[at]}
    starts = {at: note.lines[line, 0] for at, line in firsts.items() if line >= len(note.typed)}
    badges = find_badges(note, owners, starts) if starts else {}
    for element, (text, sure) in zip(badges, note.signs(badges.values()), strict=True):
        if sure > LEAST_BADGE_CONFIDENCE and (match := _BADGE.fullmatch(text.translate(_ONES))):
            found[element] = Number(int(match[0]), int(match[0]), True)

    # A 1 whose element also holds a 2 opens a list, and does not number the element.
    ones = [e for e, number in enumerate(found) if number and number.value == 1]
    wanted = [(element, line) for element in ones for line in held[element][1:6]]
    for (element, _), number in zip(wanted, numbers(wanted), strict=True):
        if number and number.value == 2 and number.marked:
            found[element] = None
    return found


def number_trust(values: Ints, marked: Mask) -> Floats:
    """Return how surely each number counts the elements, by those before and after it."""
    present = np.isin(values[:, None] + np.array([-2, -1, 1, 2]), values[values >= 0])
    neighbours = present @ np.array([0.5, 1, 1, 0.5]) * (values >= 0)
    return np.asarray(np.tanh(neighbours * (0.4 + 0.6 * marked)))


def sure_numbers(values: Ints, marked: Mask) -> Mask:
    """Tell which numbers belong to one plain count of three or more."""
    sure = number_trust(values, marked) > SURE_TRUST
    sure &= (values[:, None] == values).sum(axis=1) == 1
    return np.asarray(sure & (sure.sum() >= 3))


def counted_order(order: Ints, values: Ints, sure: Mask) -> Ints:
    """Put the `sure` numbers in order. Each takes along what is read between it and the next."""
    places = np.flatnonzero(sure[order])
    if not len(places):
        return order
    runs = np.split(order[places[0] : places[-1] + 1], places[1:] - places[0])
    runs.sort(key=lambda run: values[run[0]])
    return np.concatenate([order[: places[0]], *runs, order[places[-1] + 1 :]])


def _likely_lines(note: Note, lines: Ints) -> list[int]:
    """Return the first line, after any line near it that is as short as a lone number."""
    sides = quad_sides(note.lines[lines[:4]])
    short = lines[:4][sides[:, 0] < 1.6 * sides[:, 1]]
    return list(dict.fromkeys([*short[:1].tolist(), *lines[:1].tolist()]))


def _opening(note: Note, owners: Ints, label: int, quad: Floats) -> Pixels:
    """Return the start of a line, upright, with only its own element's ink."""
    length, height = quad_sides(quad).clip(min=2)
    along, down = (quad[1] - quad[0]) / length, (quad[3] - quad[0]) / height
    lead = LEAD_IN * height * (length > 1.6 * height)
    warp = np.column_stack([along, down, quad[0] - lead * along])
    size = (int(lead + min(length, OPENING * height)), int(height))
    nearest, paper = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, note.ink.paper.colour
    own = cv2.warpAffine(owners, warp, size, flags=nearest) == label
    crop = cv2.warpAffine(note.ink.pixels, warp, size, flags=nearest + 1, borderValue=paper)
    crop[cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8)) == 0] = paper
    return crop[:, max(int(own.any(axis=0).argmax()) - 4, 0) :]
