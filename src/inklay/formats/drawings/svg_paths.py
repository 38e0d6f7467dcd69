"""SVG's small languages: path data, transforms and lengths."""

import cmath
import math
import re

import numpy as np

from inklay.core.arrays import Floats

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBERS = re.compile(_NUMBER)
_LENGTH = re.compile(rf"\s*({_NUMBER})\s*([a-z%]*)")
_COMMANDS = re.compile(r"([MLHVCSQTAZmlhvcsqtaz])([^MLHVCSQTAZmlhvcsqtaz]*)")
# An arc's two flags need nothing between them and the next number.
_ARC = re.compile(
    r"[\s,]*+".join(["", *[f"((?>{_NUMBER}))"] * 3, *["([01])"] * 2, *[f"((?>{_NUMBER}))"] * 2])
)
_PIXELS = {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16, "rem": 16}
_POINTS_TAKEN = {"M": 1, "L": 1, "T": 1, "S": 2, "Q": 2, "C": 3}


def parse_numbers(text: str) -> list[float]:
    try:
        return list(map(float, text.replace(",", " ").split()))
    except ValueError:  # they may run together, as in `1-2.5.5`
        return list(map(float, _NUMBERS.findall(text)))


def parse_length(text: str | None, default: float = 0, whole: float = 0, em: float = 16) -> float:
    """Return the first length in `text` in user units; a percentage is of `whole`."""
    if not (match := _LENGTH.match(text or "")):
        return default
    return float(match[1]) * (_PIXELS | {"%": whole / 100, "em": em, "ex": em / 2}).get(match[2], 1)


def parse_transform(text: str | None) -> Floats:
    """Return a 3×3 matrix."""
    matrix = np.eye(3)
    for name, listed in re.findall(r"([a-zA-Z]{1,9})\s*\(([^()]*)\)", text or ""):
        match name, parse_numbers(listed):
            case "matrix", [a, b, c, d, e, f]:
                rows = (a, c, e), (b, d, f)
            case "translate", [x, *rest]:
                rows = (1, 0, x), (0, 1, sum(rest))
            case "scale", [x, *rest]:
                rows = (x, 0, 0), (0, rest[0] if rest else x, 0)
            case "rotate", [degrees, *rest]:
                turn = cmath.rect(1, math.radians(degrees))
                shift = complex(*rest[:2]) * (1 - turn)
                rows = (turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag)
            case "skewX", [degrees]:
                rows = (1, math.tan(math.radians(degrees)), 0), (0, 1, 0)
            case "skewY", [degrees]:
                rows = (1, 0, 0), (math.tan(math.radians(degrees)), 1, 0)
            case _:
                continue
        matrix = matrix @ np.array([*rows, (0, 0, 1)])
    return matrix


def transformed(points: Floats, matrix: Floats) -> Floats:
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2])


def flatten(path: str) -> list[Floats]:
    """Return a polyline for each subpath that draws something."""
    lines: list[list[complex]] = [[0j]]
    control = 0j  # the last control point, against the current point
    for command, listed in _COMMANDS.findall(path):
        name, relative, line = command.upper(), command.islower(), lines[-1]
        if name == "Z":
            line.append(line[0])
            lines.append([line[0]])
        elif name == "A":
            at = 0
            while arc := _ARC.match(listed, at):
                rx, ry, degrees, large, sweep, x, y = map(float, arc.groups())
                end, at = complex(x, y) + relative * line[-1], arc.end()
                line += _arc(line[-1], end, complex(abs(rx), abs(ry)), degrees, large, sweep)
        elif name in "HV":
            for value in parse_numbers(listed):
                x, y = line[-1].real, line[-1].imag
                level = complex(value + relative * x, y)
                line.append(level if name == "H" else complex(x, value + relative * y))
        else:
            values, taken = parse_numbers(listed), _POINTS_TAKEN[name]
            points = list(map(complex, values[::2], values[1::2], strict=False))
            if command == "M" and points:  # the usual form of a pen stroke, taken in one go
                lines.append(points)
                points = []
            for at in range(0, len(points) - taken + 1, taken):
                here = line[-1]
                ahead = [point + relative * here for point in points[at : at + taken]]
                if name == "M" and not at:
                    lines.append(line := ahead)
                elif name in "ML":
                    line += ahead
                else:
                    ahead = [here - control, *ahead] if name in "ST" else ahead
                    line += _curve(here, ahead)
                    control = ahead[-2] - ahead[-1]
        control *= name in "CSQT"
    return [np.array(line).view(float).reshape(-1, 2) for line in lines if len(line) > 1]


def _curve(a: complex, ahead: list[complex]) -> list[complex]:
    d = ahead[-1]
    b, c = ahead[:2] if len(ahead) == 3 else ((a + 2 * ahead[0]) / 3, (d + 2 * ahead[0]) / 3)
    return [
        (27 * (a + b) + 9 * c + d) / 64,
        (a + 3 * (b + c) + d) / 8,
        (a + 9 * b + 27 * (c + d)) / 64,
        d,
    ]


def _arc(
    start: complex, end: complex, radii: complex, degrees: float, large: float, sweep: float
) -> list[complex]:
    if not radii.real * radii.imag or start == end:
        return [end]
    # Squeezed so that the ellipse is a circle, with the middle of the chord at 0.
    turn = cmath.rect(1, math.radians(degrees))
    half = (start - end) / 2 / turn
    half = complex(half.real / radii.real, half.imag / radii.imag)
    radius = max(abs(half), 1)
    depth = math.sqrt(max((radius / abs(half)) ** 2 - 1, 0))
    centre = half * depth * (1j if large == sweep else -1j)
    angle = cmath.phase((-half - centre) / (half - centre)) % math.tau - math.tau * (not sweep)
    ring = [centre + (half - centre) * cmath.rect(1, angle * step / 16) for step in range(1, 17)]
    return [
        (start + end) / 2 + turn * complex(z.real * radii.real, z.imag * radii.imag) for z in ring
    ]
