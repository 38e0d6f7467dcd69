"""Draw the demo note: `python tools/draw_demo.py src/inklay/demo-note.jpg`.

The lettering is Humor Sans (SIL Open Font License; Debian's fonts-humor-sans), jittered.
"""

import sys
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

SIZE, FINE = (1600, 1130), 2  # drawn at twice the size, for smooth edges
INK, RED, BLUE = (35, 35, 45), (200, 60, 50), (40, 90, 170)
YELLOW, CRUST, SKY, MINT, PINK = "#ffe880", "#efc48c", "#c4e2f7", "#c9ecc9", "#fbd0cf"
FONT = "Humor-Sans.ttf"

rng = np.random.default_rng(4)
pen_layer, colour_layer = (Image.new("RGB", [FINE * s for s in SIZE], "white") for _ in range(2))
pen, colour = ImageDraw.Draw(pen_layer), ImageDraw.Draw(colour_layer)


class Pen:
    """Draws with a shaky hand, from an origin."""

    def __init__(self, x: float, y: float) -> None:
        self.origin = np.array([x, y], float)

    def shaky(self, points: object) -> list[tuple[float, float]]:
        corners = np.array(points, float) + self.origin
        legs = [np.linspace(a, b, int(np.hypot(*(b - a)) / 3) + 2) for a, b in pairwise(corners)]
        path = np.vstack(legs)
        path += cv2.GaussianBlur(rng.normal(0, 4.5, path.shape), (1, 0), 0.1, sigmaY=7)
        return [(x, y) for x, y in (FINE * path).tolist()]

    def line(self, points: object, ink: object = INK, fill: str = "", width: int = 3) -> None:
        if fill:
            colour.polygon(self.shaky(np.array(points) + 2), fill)
        pen.line(self.shaky(points), ink, FINE * width, joint="curve")

    def box(self, x0: float, y0: float, x1: float, y1: float, fill: str = "") -> None:
        self.line([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0 - 3)], fill=fill)

    def arc(self, centre: object, radii: object, turn: object = (0, 370), **style: object) -> None:
        angles = np.radians(np.linspace(*turn, 40))
        self.line(centre + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii, **style)

    def write(self, x: float, y: float, text: str, size: int = 25, ink: object = INK) -> float:
        """Write lines of text, and return where the last one ends."""
        for row, words in enumerate(text.split("\n")):
            at, slope = self.origin + np.array([x, y + 1.22 * size * row]), rng.normal(0, 0.012)
            for letter in words:
                font = ImageFont.truetype(FONT, FINE * size * rng.uniform(0.94, 1.06))
                spot = FINE * (at + rng.normal(0, size / 45, 2))
                pen.text(tuple(spot), letter, ink, font, stroke_width=size // 34)
                at += font.getlength(letter) / FINE * np.array([1, slope]) + (size // 34, 0)
        return float(at[0] - self.origin[0])

    def heading(self, x: float, y: float, number: int, text: str, fill: str) -> None:
        self.arc((x + 21, y + 19), 23, ink=RED)
        self.write(x + 11, y + 2, str(number), 34, RED)
        end = self.write(x + 56, y, text, 38)
        colour.line(self.shaky([(x + 52, y + 22), (end + 6, y + 19)]), fill, FINE * 28)

    def arrow(self, start: object, bend: object, end: object) -> None:
        along = np.linspace(0, 1, 24)[:, None]
        path = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        back = (path[-4] - path[-1]) / np.linalg.norm(path[-4] - path[-1]) * 20
        side = 0.6 * back[::-1] * (1, -1)
        self.line(path, BLUE)
        self.line(path[-1] + np.array([back + side, (0, 0), back - side]), BLUE)


def draw_steps() -> None:
    p = Pen(470, 430)
    p.box(0, 0, 610, 175, YELLOW)
    p.write(34, 20, "SOURDOUGH", 96)
    p.write(95, 124, "one loaf, one lazy weekend", 29, BLUE)

    p = Pen(1110, 690)
    p.heading(0, 0, 1, "FEED IT", MINT)
    p.line([(20, 75), (12, 215), (112, 215), (104, 75)])
    p.line([(16, 140), (13, 213), (111, 213), (108, 140), (16, 140)], fill=CRUST, width=2)
    p.box(10, 60, 114, 76, PINK)
    for bubble in ((40, 165), (75, 190), (85, 158), (45, 195)):
        p.arc(bubble, 6, width=2)
    p.write(135, 70, "starter + flour\n+ warm water\nready when it\ndoubles in size")

    p = Pen(1150, 330)
    p.heading(0, 0, 2, "MIX", SKY)
    p.write(10, 58, "- 500 g flour\n- 350 g water\n- 100 g starter\n- 10 g salt")
    p.arc((305, 190), (85, 80), (0, 180), fill=SKY)
    p.arc((305, 190), (85, 13))
    p.line([(310, 185), (365, 85)], width=6)

    p = Pen(930, 50)
    p.heading(0, 0, 3, "STRETCH & FOLD", PINK)
    p.arc((85, 165), (80, 55), (180, 360), fill=CRUST)
    p.line([(0, 166), (172, 166)])
    p.arc((95, 125), (50, 55), (190, 340), ink=RED)
    p.write(195, 66, "four times, every\nhalf hour. wet hands\nstop it sticking!")

    p = Pen(440, 110)
    p.heading(0, 0, 4, "LET IT RISE", YELLOW)
    p.arc((70, 135), 62, fill=SKY)
    p.line([(70, 92), (70, 135), (103, 153)], width=4)
    p.write(152, 70, "five hours in\na warm corner\nlook for bubbles\nand a wobble")

    p = Pen(45, 270)
    p.heading(0, 0, 5, "SHAPE", MINT)
    p.write(6, 58, "pull it into a tight\nball, then leave it in\nthe fridge overnight")
    p.arc((110, 215), (62, 48), (180, 360), fill=CRUST)
    p.line([(25, 215), (195, 215), (170, 275), (50, 275), (25, 215)], fill=MINT)
    for x in range(55, 170, 22):
        p.line([(x, 220), (x + 4, 270)], width=2)
    p.arc((265, 215), 36, (60, 300), fill=YELLOW)
    p.arc((285, 215), (18, 31), (90, 270))

    p = Pen(90, 730)
    p.heading(0, 0, 6, "BAKE HOT", PINK)
    p.box(5, 62, 175, 235)
    p.box(25, 110, 155, 215, PINK)
    p.arc((90, 195), (45, 36), (180, 360), fill=CRUST)
    for x in (40, 90, 140):
        p.arc((x, 85), 9, width=2)
    p.write(198, 80, "240 degrees\nlid on: 20 min\nlid off: 25 min")

    p = Pen(590, 800)
    p.heading(0, 0, 7, "WAIT, THEN EAT", SKY)
    p.arc((105, 180), (100, 100), (180, 360), fill=CRUST)
    p.line([(3, 181), (207, 181)])
    for x in (50, 90, 130):
        p.line([(x, 150), (x + 28, 112)])
    p.write(228, 82, "cool for an hour\nor the crumb\nturns gummy")
    p.write(20, 205, "butter is not optional", 27, RED)


def main() -> None:
    draw_steps()
    page = Pen(0, 0)
    page.arrow((1330, 680), (1290, 640), (1290, 590))
    page.arrow((1400, 335), (1440, 280), (1390, 225))
    page.arrow((900, 75), (830, 50), (770, 100))
    page.arrow((410, 140), (270, 130), (215, 245))
    page.arrow((140, 580), (100, 640), (150, 705))
    page.arrow((400, 930), (470, 1010), (565, 950))
    picture = ImageChops.multiply(pen_layer, colour_layer).reduce(FINE)
    picture.save(sys.argv[1], quality=86)


if __name__ == "__main__":
    main()
