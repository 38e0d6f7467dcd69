"""Slides, PDFs, films and outlines, read back as other programs read them."""

import json
import shutil
import subprocess
from itertools import pairwise
from urllib.parse import unquote

import numpy as np
import pypdfium2
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from PIL import Image, ImageSequence
from pptx import Presentation

import inklay
from inklay.jobs import DEMO_NOTE

HEADINGS = ["Sourdough", "Feed it", "Mix", "Stretch & fold", "Let it rise", "Shape", "Bake hot"]
HEADINGS += ["Wait, then eat"]
SCRIPTS = ["Grüße, señor", "Привет мир", "日本語のノート𠮷", "שלום עולם", "مرحبا بالعالم", "नमस्ते"]


def changed(plan, **fields_by_index):
    elements = [replace(e, **fields_by_index.get(f"e{i}", {})) for i, e in enumerate(plan.elements)]
    return replace(plan, elements=tuple(elements))


def ink(picture):
    return np.asarray(picture.convert("L")) < 140


def test_slides_are_an_overview_and_then_the_steps(demo, tmp_path):
    steps = {"e2": {"step": "with-previous"}, "e3": {"step": "skip"}, "e7": {"role": "credit"}}
    plan = changed(demo.plan, e4={"text": "Bell\x07 <b>&"}, **steps)
    inklay.present(demo, tmp_path / "a.pptx", plan=plan)
    deck = Presentation(tmp_path / "a.pptx")
    overview, *slides = deck.slides
    pictures = [[s for s in slide.shapes if hasattr(s, "image")] for slide in deck.slides]
    assert list(map(len, pictures)) == [8 + 6, 1, 2, 1, 1, 1]
    assert overview.shapes.title.text == "Sourdough"
    assert "Feed it" in (notes := slides[1].notes_slide.notes_text_frame.text) and "Mix" in notes
    assert pictures[3][0].element.nvPicPr.cNvPr.get("descr") == "Bell  <b>&"
    for picture in (picture for slide in pictures for picture in slide):
        width, height = picture.image.size
        assert picture.width / picture.height == pytest.approx(width / height, rel=0.01)
        assert 0 <= picture.left < picture.left + picture.width <= deck.slide_width
        assert 0 <= picture.top < picture.top + picture.height <= deck.slide_height


def test_a_pdf_has_a_page_and_a_bookmark_for_each_step_and_text_in_any_script(demo, tmp_path):
    plan = changed(demo.plan, e7={"text": "\n".join(SCRIPTS)})
    inklay.present(demo, tmp_path / "a.pdf", plan=plan)
    pdf = pypdfium2.PdfDocument(tmp_path / "a.pdf")
    bookmarks = [(mark.get_title(), mark.get_dest().get_index()) for mark in pdf.get_toc()]
    assert bookmarks == list(zip([*HEADINGS[:7], SCRIPTS[0]], range(8), strict=True))
    assert pdf[7].get_textpage().get_text_range().splitlines() == SCRIPTS

    page = pdf[0]
    text, inked = page.get_textpage(), ink(page.render().to_pil())
    start, length = text.search("one loaf, one lazy weekend").get_next()
    left, bottom, *_ = text.get_charbox(start, loose=True)
    *_, right, top = text.get_charbox(start + length - 1, loose=True)
    rows = slice(len(inked) - round(top), len(inked) - round(bottom))
    assert inked[rows, round(left) : round(right)].mean() > 0.08, "the text lies on its writing"


def test_tidying_to_a4_goes_on_to_further_pages_with_whole_elements(demo):
    tiny_writing = replace(demo.plan, line_height=9)
    tidied = inklay.tidy(demo.note, plan=tiny_writing, size="a4", paged=True)
    pages = [element.page for element in tidied.plan.elements]
    assert pages == sorted(pages)
    pdf = pypdfium2.PdfDocument(tidied.encoded(".pdf"))
    assert len(pdf) == pages[-1] + 1 > 1
    assert "turns gummy" in pdf[pages[-1]].get_textpage().get_text_range()
    assert (tidied.plan.targets >= 0).all() and (tidied.plan.targets[:, 2:] <= (1654, 2339)).all()


def test_a_gif_brings_the_note_in_step_by_step(demo, tmp_path):
    inklay.present(demo, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        held = [ink(f) for f in ImageSequence.Iterator(film) if f.info["duration"] > 500]
    assert len(held) == 8
    assert (np.diff([frame.sum() for frame in held]) > 300).all()
    whole = ink(demo.note.page.picture.resize(held[0].shape[::-1]))
    assert held[-1].sum() == pytest.approx(whole.sum(), rel=0.1)


def test_a_glide_ends_on_the_tidied_page(demo, tmp_path):
    tidied = inklay.tidy(demo.note, plan=demo.plan, path="rows", guides="numbers")
    inklay.present(tidied, tmp_path / "a.webp", motion="glide")

    def blurred(picture):
        return np.asarray(picture.convert("L").resize((80, 56), Image.Resampling.BOX), float)

    with Image.open(tmp_path / "a.webp") as film:
        first, *between, last = map(blurred, ImageSequence.Iterator(film))
    assert np.abs(first - blurred(demo.note.page.picture)).mean() < 1.5
    assert np.abs(last - blurred(tidied.picture)).mean() < 1.5
    assert np.abs(between[len(between) // 2] - last).mean() > 5


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_an_mp4_plays_anywhere(demo, tmp_path):
    plan = changed(demo.plan, **{f"e{index}": {"step": "skip"} for index in range(2, 8)})
    inklay.present(demo, tmp_path / "a.mp4", plan=plan)
    probe = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", tmp_path / "a.mp4"]
    (video,) = json.loads(subprocess.check_output(probe))["streams"]
    assert (video["pix_fmt"], video["color_space"], video["width"]) == ("yuv420p", "bt709", 1600)
    assert float(video["duration"]) > 4


def test_an_mp4_without_ffmpeg_names_the_remedy(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(inklay.MissingExtraError, match="ffmpeg"):
        inklay.present(demo, tmp_path / "a.mp4")


def test_an_outline_has_words_and_pictures_in_order_and_no_markup_of_the_note_s(demo, tmp_path):
    odd = ["Odd <script> *one*", "[link](x) &amp; `code`", "# hash", "===", "1. first", "---"]
    plan = changed(demo.plan, e7={"text": "\n".join(odd)})
    text = inklay.outline(demo, tmp_path / "my notes.md", plan=plan)
    assert text == (tmp_path / "my notes.md").read_text()
    tokens = MarkdownIt().parse(text)
    inline = [token.children for token in tokens if token.children]
    titles = [b.children[0].content for a, b in pairwise(tokens) if a.type == "heading_open"]
    assert titles == [*HEADINGS[:7], odd[0]]
    assert {part.type for parts in inline for part in parts} == {"text", "softbreak", "image"}
    assert [part.content for part in inline[-2] if part.type == "text"] == odd[1:]
    assert "- 500 g flour\n- 350 g water" in text
    pictures = [unquote(parts[0].attrs["src"]) for parts in inline if parts[0].type == "image"]
    widths = [Image.open(tmp_path / picture).width for picture in pictures]
    assert widths == pytest.approx(plan.boxes[:, 2] - plan.boxes[:, 0], rel=0.15)


@pytest.mark.parametrize("suffix", [".html", ".pptx"])
def test_the_same_note_gives_the_same_bytes(demo, tmp_path, suffix):
    for name in "ab":
        inklay.present(demo, tmp_path / f"{name}{suffix}")
    assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_the_commands_read_every_page_and_pass_over_blank_ones(run_inklay, tmp_path):
    note, title = tmp_path / "pages.pdf", Image.open(DEMO_NOTE).crop((400, 380, 1120, 660))
    title.save(note, save_all=True, append_images=[Image.new("RGB", (300, 200), "white"), title])
    outline = run_inklay("outline", note)
    assert (outline.returncode, outline.stdout.upper().count("SOURDOUGH")) == (0, 2)
    assert run_inklay("present", note, "-o", tmp_path / "a.html").returncode == 0
    assert (tmp_path / "a.html").read_text().count('<section class="note"') == 2


def test_what_cannot_be_presented_is_refused_and_nothing_is_written(demo, tmp_path):
    Image.new("RGB", (300, 200), "white").save(blank := tmp_path / "blank.pdf")
    skipped = changed(demo.plan, **{f"e{index}": {"step": "skip"} for index in range(8)})
    cases = [
        (demo, "a.doc", {}, inklay.UsageError, "cannot present"),
        (demo, "a.pdf", {"motion": "glide"}, inklay.UsageError, "no glide motion"),
        (demo, "a.pdf", {"plan": skipped}, inklay.InputError, "every element is skipped"),
        (demo, "a.pdf", {"plan": replace(demo.plan, width=99)}, inklay.InputError, "99×1130"),
        (blank, "blank.pdf", {}, inklay.UsageError, "the note itself"),
        (blank, "a.html", {}, inklay.InputError, "blank"),
        (tmp_path / "missing.png", "a.html", {}, inklay.InputError, "cannot read"),
    ]
    for source, name, options, error, said in cases:
        with pytest.raises(error, match=said):
            inklay.present(source, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [blank]
