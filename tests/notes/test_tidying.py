import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops, ImageDraw, ImageOps

import inklay
from inklay.core.boxes import sizes
from inklay.ink.masks import spread
from inklay.ink.ownership import owned_ink
from inklay.metrics.pages import page_faults
from inklay.pipeline import open_note


@pytest.fixture(scope="module")
def tidied(demo):
    return inklay.tidy(demo.note)


def test_the_demo_note_is_divided_and_ordered_as_it_was_drawn(tidied, agreement):
    scores = agreement(tidied.plan)
    assert scores.grouping_f1 > 92 and scores.ink_covered > 99.5
    assert scores.pair_order == 100
    assert page_faults(tidied.plan) == []


def test_arrows_between_elements_are_left_out_and_counted(tidied):
    arrows = sum(mark.kind == "arrow" for mark in tidied.plan.marks)
    assert arrows == 6
    assert "left out 6 arrows" in tidied.summary


def test_with_keep_marks_all_the_ink_is_there_once(demo, demo_picture, ink_amount):
    kept = inklay.tidy(demo.note, keep_marks=True, guides="none", size="3000x3000", path="rows")
    scales = sizes(kept.plan.targets)[:, 0] / sizes(kept.plan.boxes)[:, 0]
    restored = sum(
        ink_amount(ImageOps.expand(kept.picture.crop(tuple(target)), 400, "white")) / scale**2
        for target, scale in zip(kept.plan.targets, scales, strict=True)
    )
    assert kept.plan.marks == ()
    assert restored == pytest.approx(ink_amount(demo_picture), rel=0.03)


def test_highlighter_keeps_its_colour(tidied, demo_picture):
    def commonest(picture):
        counted = sorted(picture.getcolors(1 << 24), reverse=True)
        return np.array([colour for _, colour in counted[:4]])

    before, after = commonest(demo_picture), commonest(tidied.picture)
    assert np.abs(before[:, None] - after).max(axis=2).min(axis=1)[:3].max() <= 3


def test_ink_that_a_given_plan_forgets_joins_an_element(demo, agreement):
    forgetful = replace(demo.plan, elements=demo.plan.elements[:-1], connectors=(), marks=())
    assert agreement(inklay.tidy(demo.note, plan=forgetful).plan).ink_covered > 99


def test_a_saved_plan_gives_the_same_page(tidied, demo, tmp_path):
    tidied.save_plan(tmp_path / "plan.json")
    again = inklay.tidy(demo.note, plan=tmp_path / "plan.json")
    assert again.picture.tobytes() == tidied.picture.tobytes()


def test_finer_detail_gives_more_elements(demo):
    details = ("coarse", "normal", "fine")
    coarse, normal, fine = (inklay.tidy(demo.note, detail=d, method="rows").plan for d in details)
    assert len(coarse.elements) <= len(normal.elements) < len(fine.elements)


def test_the_papers_segmentation_is_a_weaker_baseline(demo, tidied, agreement):
    scores = agreement(inklay.tidy(demo.note, segment="dilate", method="rows").plan)
    assert scores.ink_covered > 99
    assert scores.element_f1 < agreement(tidied.plan).element_f1


def test_reading_gives_each_element_its_words(demo):
    texts = [element.text.upper() for element in inklay.read(demo.note).plan.elements]
    assert "SOURDOUGH" in texts[0] and "FEED" in texts[1]


@pytest.mark.parametrize("size", [(400, 300), (40, 3000), (3000, 40), (32, 32)])
def test_a_note_that_cannot_be_divided_comes_out_whole(size, ink_amount):
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).circle(
        (size[0] / 2, size[1] / 2), min(size) / 3, outline="black", width=2
    )
    whole = inklay.tidy(np.asarray(picture))
    assert "comes out whole" in whole.summary
    assert ink_amount(whole.picture) == pytest.approx(ink_amount(picture), rel=0.15)


def test_results_show_in_a_notebook(tidied, demo):
    assert tidied._repr_png_().startswith(b"\x89PNG")
    assert demo._repr_png_() != tidied._repr_png_()


def test_a_shared_background_is_divided_between_the_inks_and_not_by_tiles(demo, demo_picture):
    shaded = Image.new("RGB", demo_picture.size, "white")
    ImageDraw.Draw(shaded).rectangle((30, 20, 1570, 520), (225, 235, 215))
    note = open_note(ImageChops.multiply(demo_picture, shaded))
    owners = owned_ink(note, inklay.tidy(note).plan.elements)
    solid = note.ink.strength > 120
    nearest = spread(owners * solid)[0]
    assert (owners == nearest)[(owners > 0) & ~solid].mean() > 0.9


def test_numbers_in_rings_are_read(tidied):
    assert [element.number for element in tidied.plan.elements] == [None, 1, 2, 3, 4, 5, 6, 7]


def test_an_arrow_that_is_left_out_takes_its_hollow_head_along(shared):
    tidied = inklay.tidy(shared / "notes/images/alexander-weekly-nerds-01.jpg")
    marks = np.array([mark.box for mark in tidied.plan.marks])
    for head in ((612, 316), (464, 533), (560, 744)):
        assert ((marks[:, :2] < head) & (marks[:, 2:] > head)).all(axis=1).any()


@pytest.mark.parametrize(
    "name",
    [
        "bernutz-interview-topic-autolayout",
        "bernutz-pragma24-deep-dive-into-sendable",
        "mears-wdc2016-lightning-talks",
    ],
)
def test_far_frames_confetti_and_page_edges_leave_no_element_mostly_a_hole(shared, name):
    plan = inklay.tidy(shared / f"notes/images/{name}.jpg").plan
    assert sizes(plan.boxes)[:, 1].max() < 0.5 * plan.height


def test_a_thick_letter_that_touches_a_drawing_stays_in_its_word(shared):
    note = open_note(shared / "designs/images/docling-case03-042ce4.jpg")
    owners = owned_ink(note, inklay.tidy(note).plan.elements)
    left, top, right, bottom = np.multiply((0.08, 0.53, 0.66, 0.56), note.working_wh * 2).astype(
        int
    )
    assert (
        len(
            np.unique(
                owners[top:bottom, left:right][note.ink.strength[top:bottom, left:right] > 150]
            )
        )
        == 1
    )
