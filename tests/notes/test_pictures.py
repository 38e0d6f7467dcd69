"""Notes as people have them: any format, paper and light give the same elements and all the ink."""

import io

import cv2
import numpy as np
import pikepdf
import pillow_heif
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps
from reportlab.pdfgen.canvas import Canvas

import inklay
from inklay.formats.documents import open_document
from inklay.pipeline import open_note


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).mean()


def opened(source):
    return open_document(source).load(0).picture


@pytest.fixture(scope="module")
def small(demo_picture):
    return demo_picture.reduce(4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF", "PDF"])
def test_every_format_opens_whatever_its_suffix(small, tmp_path, kind):
    pillow_heif.register_heif_opener()
    small.save(tmp_path / "note.png", kind, quality=95) if kind != "TIFF" else small.save(
        tmp_path / "note.png", kind
    )
    assert difference(opened(tmp_path / "note.png"), small) < 4


@pytest.mark.parametrize(("orientation", "turn"), [(0, 0), (1, 0), (3, 180), (6, 90), (8, 270)])
def test_a_photo_is_turned_upright(small, tmp_path, orientation, turn):
    exif = Image.Exif()
    exif[0x0112] = orientation
    small.rotate(turn, expand=True).save(tmp_path / "note.jpg", exif=exif, quality=95)
    assert difference(opened(tmp_path / "note.jpg"), small) < 3


def test_deep_grey_and_transparency_look_as_in_a_viewer(small):
    grey = small.convert("L")
    deep = Image.fromarray(np.asarray(grey, np.uint16) * 257)
    hidden = Image.new("RGBA", small.size)
    hidden.putalpha(ImageOps.invert(grey))
    for source in (deep, hidden, np.asarray(grey) / 255):
        assert difference(opened(source), grey.convert("RGB")) < 1


def test_a_pdf_page_is_what_its_crop_box_shows(small, tmp_path):
    buffer = io.BytesIO()
    small.save(buffer, "PDF", resolution=72, quality=95)
    with pikepdf.open(buffer) as pdf:
        pdf.pages[0].CropBox = [40, 0, small.width, small.height - 20]
        pdf.save(tmp_path / "note.pdf")
    shown = small.crop((40, 20, *small.size))
    assert difference(opened(tmp_path / "note.pdf"), shown) < 3


def on_paper(picture, draw_on=None, colour="white"):
    paper = Image.new("RGB", picture.size, colour)
    for step in range(15, 2000, 38) if draw_on else ():
        draw_on(ImageDraw.Draw(paper), step)
    return ImageChops.multiply(picture, paper)


def ruled(draw, step):
    draw.line((0, step, 2000, step), (170, 196, 226), 2)


def squared(draw, step):
    ruled(draw, step)
    draw.line((step, 0, step, 2000), (170, 196, 226), 2)


def dotted(draw, step):
    for across in range(15, 2000, 38):
        draw.circle((across, step), 1.5, (160, 160, 160))


def shadowed(picture):
    light = np.linspace(0.55, 1, picture.width)[:, None] * (1, 0.97, 0.9)
    return Image.fromarray((np.asarray(picture) * light).astype(np.uint8))


def with_scanner_edge(picture):
    pixels = np.array(picture)
    pixels[:, -14:] = np.linspace(230, 60, 14)[:, None]
    return Image.fromarray(pixels)


PAPERS = {
    "ruled": lambda picture: on_paper(picture, ruled),
    "squared": lambda picture: on_paper(picture, squared),
    "dotted": lambda picture: on_paper(picture, dotted),
    "tinted": lambda picture: on_paper(picture, colour="#f6ecd2"),
    "dark": ImageOps.invert,
    "shadowed": shadowed,
    "scanner edge": with_scanner_edge,
}


@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_is_no_part_of_the_ink(demo, demo_picture, paper):
    note = open_note(PAPERS[paper](demo_picture))
    note.lines = demo.note.lines
    clean, found = demo.note.ink.mask, note.ink.mask
    near = cv2.dilate(clean.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    assert (found & ~near).sum() < 0.004 * clean.sum()
    assert found[demo.note.ink.strength > 30].mean() > 0.95
    assert found[demo.note.ink.strength > 190].mean() > 0.999


def test_a_pale_frame_on_squared_paper_is_ink(demo, demo_picture):
    framed = demo_picture.copy()
    ImageDraw.Draw(framed).rectangle((40, 35, 380, 180), outline=(255, 200, 140), width=3)
    note = open_note(on_paper(framed, squared))
    note.lines = demo.note.lines
    left, top, right, _ = np.multiply((40, 36.5, 380, 0), note.to_working[0]).astype(int)
    assert note.ink.mask[top, left:right].mean() > 0.8


def test_a_pale_tint_in_a_photo_is_ink(demo, demo_picture):
    tinted = demo_picture.copy()
    ImageDraw.Draw(tinted).line((60, 80, 360, 80), (255, 234, 237), 7)
    note = open_note(shadowed(tinted))
    note.lines = demo.note.lines
    left, top, right, _ = np.multiply((65, 80, 355, 0), note.to_working[0]).astype(int)
    assert note.ink.mask[top, left:right].mean() > 0.9


def test_a_phone_photo_loses_its_table_and_is_straightened(demo_picture):
    width, height = demo_picture.size
    corners = np.float32([(260, 210), (1730, 120), (1850, 1290), (170, 1350)])
    warp = cv2.getPerspectiveTransform(
        np.float32([(0, 0), (width, 0), (width, height), (0, height)]), corners
    )
    pixels = cv2.warpPerspective(
        np.asarray(demo_picture), warp, (2000, 1500), borderValue=(110, 78, 52)
    )
    tidied = inklay.tidy(shadowed(Image.fromarray(pixels)))
    assert np.abs(np.array(tidied.plan.sheet) - corners).max() < 15
    assert 7 <= len(tidied.plan.elements) <= 11
    assert (np.asarray(tidied.picture).min(axis=2) > 245).mean() > 0.7
    x, y = (lambda lines: (lines[:, 1] - lines[:, 0]).T)(open_note(tidied.picture).lines)
    assert abs(np.median(np.degrees(np.arctan2(y, x)))) < 1


def test_the_fold_between_facing_pages_is_no_ink(demo_picture):
    page = demo_picture.resize((800, 565))
    spread = Image.new("RGB", (1700, 1130), "white")
    for corner in ((10, 0), (890, 0), (10, 565), (890, 565)):
        spread.paste(page, corner)
    from_fold = np.abs(np.arange(1700) - 850 - np.linspace(-6, 6, 1130)[:, None])
    shade = 1 - np.exp(-from_fold / 14)[..., None] * (0.4, 0.45, 0.55)
    note = open_note(shadowed(Image.fromarray((np.asarray(spread) * shade).astype(np.uint8))))
    middle = note.working_wh[0] // 2
    assert note.ink.mask[:, middle - 30 : middle + 30].mean() < 0.002
    assert note.ink.mask.mean() > 0.05


def test_a_thick_line_across_a_photo_is_not_the_edge_of_the_sheet(demo_picture):
    photo = Image.new("RGB", (1700, 1330), "#6e4e34")
    photo.paste(demo_picture, (0, 0))
    draw = ImageDraw.Draw(photo)
    draw.rectangle((0, 1130, 1599, 1330), "white")
    draw.line((0, 1215, 1599, 1205), "black", 30)
    note = open_note(shadowed(photo))
    left, right, row = np.multiply((300, 1300, 1210), note.to_working[0]).astype(int)
    assert note.ink.mask[row, left:right].all()


def test_a_thin_pale_line_that_crosses_the_ruling_is_ink(demo, demo_picture):
    drawn = demo_picture.copy()
    ImageDraw.Draw(drawn).line((47, 30, 47, 200), (234, 206, 162), 3)
    on_paper(drawn, squared).save(file := io.BytesIO(), "JPEG", quality=90)
    note = open_note(Image.open(file))
    note.lines = demo.note.lines
    x, top, bottom = np.multiply((47.5, 35, 195), note.to_working[0]).astype(int)
    assert note.ink.mask[top:bottom, x - 1 : x + 2].any(axis=1).mean() > 0.8


def test_a_filled_in_form_field_is_drawn(tmp_path):
    canvas = Canvas(str(tmp_path / "form.pdf"), (300, 200))
    canvas.acroForm.textfield(value="MMMMMM", x=20, y=80, width=200, fontSize=24, borderWidth=0)
    canvas.showPage()
    canvas.save()
    assert (np.asarray(opened(tmp_path / "form.pdf").convert("L")) < 80).mean() > 0.005


@pytest.mark.parametrize(("saved", "inches"), [(300, 4), (72, 8)])
def test_a_scan_keeps_its_size_on_paper(demo_picture, tmp_path, saved, inches):
    demo_picture.resize((1200, 848)).save(tmp_path / "note.jpg", dpi=(saved, saved))
    tidied = inklay.tidy(tmp_path / "note.jpg")
    with pikepdf.open(io.BytesIO(tidied.encoded(".pdf"))) as pdf:
        assert float(pdf.pages[0].MediaBox[2]) == pytest.approx(72 * inches)
    written = Image.open(io.BytesIO(tidied.encoded(".png")))
    assert written.width / written.info["dpi"][0] == pytest.approx(inches, rel=0.01)


def test_a_very_long_pdf_page_stays_within_what_readers_show(demo):
    data = inklay.tidy(demo.note, size="300x60000", path="rows").encoded(".pdf")
    with pikepdf.open(io.BytesIO(data)) as pdf:
        assert [float(side) for side in pdf.pages[0].MediaBox[2:]] == [72, 14_400]


def test_a_page_too_long_for_webp_is_scaled_to_fit(demo):
    data = inklay.tidy(demo.note, size="200x20000", path="rows").encoded(".webp")
    assert Image.open(io.BytesIO(data)).size == (164, 16_383)
