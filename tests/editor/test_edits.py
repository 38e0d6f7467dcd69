"""Edits of a plan, through the workbench."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import inklay
from inklay.arrange.page import arrange
from inklay.core.boxes import any_overlap, areas, sizes
from inklay.core.options import Arrangement
from inklay.core.plan import Connector, Element, Plan
from inklay.editing import edits
from inklay.editing.layout import alternatives
from inklay.editing.workbench import Workbench
from inklay.formats.plan_file import decode_plan, encode_plan
from inklay.ink.ownership import claimed_ink
from inklay.models import ocr

HEADINGS = ["Sourdough", "Feed it", "Mix", "Stretch & fold", "Let it rise", "Shape", "Bake hot"]
HEADINGS += ["Wait, then eat"]
BOWL = ((1360, 400), (1560, 400), (1560, 620), (1360, 620))
MOON = (285, 485)


@pytest.fixture(scope="module")
def bench(demo):
    return Workbench(demo.note)


@pytest.fixture(scope="module")
def plan(bench, demo):
    return bench.adopted(demo.plan)


def headings(plan):
    return [element.text.split("\n")[0] for element in plan.elements]


def test_a_merge_joins_ink_and_words_and_leaves_the_others_alone(bench, plan):
    merged = bench.apply(plan, edits.Merge((6, 7)))
    assert len(merged.elements) == 7
    assert merged.elements[6].box == pytest.approx((85, 723, 1070, 1040), abs=20)
    assert {"240 degrees", "turns gummy"} <= set(merged.elements[6].text.splitlines())
    assert [e.outline for e in merged.elements[:6]] == [e.outline for e in plan.elements[:6]]


def test_a_merge_with_the_title_is_the_title(bench, plan):
    merged = bench.apply(plan, edits.Merge((7, 0)))
    assert [element.role for element in merged.elements] == ["title"] + ["body"] * 6


@pytest.mark.parametrize("edit", [edits.Lasso(BOWL), edits.Cut(((1362, 340), (1362, 600)))])
def test_a_split_keeps_the_words_with_their_ink(bench, plan, edit):
    split = bench.apply(plan, edit)
    assert headings(split) == [*HEADINGS[:3], "", *HEADINGS[3:]]
    assert split.elements[2].text == plan.elements[2].text
    assert split.boxes[[2, 3], [2, 0]] == pytest.approx([1365, 1365], abs=12)


def test_a_correction_follows_its_line_through_a_split(bench, demo):
    plan = bench.adopted(
        replace(demo.plan, elements=tuple(Element(e.box) for e in demo.plan.elements))
    )
    lines = plan.elements[7].text.splitlines()
    plan = bench.apply(plan, edits.SetText(7, "\n".join([*lines[:-1], "Масло", "обязательно"])))
    split = bench.apply(plan, edits.Cut(((580, 995), (1080, 995))))
    assert [e.text for e in split.elements[7:]] == ["\n".join(lines[:-1]), "Масло\nобязательно"]


def test_a_mark_moves_to_another_element_or_out_and_back(bench, plan):
    assert bench.mark_at(plan, MOON).box == pytest.approx((272, 448, 332, 522), abs=12)
    moved = bench.apply(plan, edits.MoveMarks((MOON,), 0))
    assert moved.elements[0].box[0] == pytest.approx(272, abs=12)
    erased = bench.apply(plan, edits.MoveMarks((MOON,)))
    assert [mark.kind for mark in erased.marks].count("removed") == 1
    assert len(bench.apply(erased, edits.MoveMarks((MOON,), 5)).marks) == len(plan.marks)


def test_a_removed_element_stays_out_of_the_tidied_page(bench, plan):
    removed = bench.apply(plan, edits.Remove((0,)))
    yellow = np.abs(np.asarray(bench.note.page.picture, int)[440, 480])

    def title_fill(plan):
        picture = inklay.tidy(bench.note, plan=plan, keep_marks=True).picture
        return (np.abs(np.asarray(picture, int) - yellow).max(axis=2) < 12).sum()

    assert headings(removed) == HEADINGS[1:]
    assert title_fill(removed) < title_fill(plan) / 4


def test_arrows_follow_their_elements(bench, plan):
    plan = replace(plan, connectors=(Connector(1, 2), Connector(2, 5), Connector(6, 7)))
    assert bench.apply(plan, edits.Merge((1, 2))).connectors == (Connector(1, 4), Connector(5, 6))


def test_the_model_orders_only_what_the_user_has_not_settled(bench, plan):
    backward = replace(plan.reordered([0, 7, 6, 5, 4, 3, 2, 1]), meta={})
    placed = bench.apply(backward, edits.Place(7, 0))
    assert headings(placed)[:2] == HEADINGS[:2]
    assert headings(placed)[2:] != headings(backward)[1:7]
    later = bench.apply(bench.apply(plan, edits.Place(1, 4)), edits.Place(7, None))
    assert headings(later) == [HEADINGS[index] for index in (7, 0, 2, 3, 4, 1, 5, 6)]


def test_there_is_one_title_and_credits_come_last(bench, plan):
    changed = bench.apply(bench.apply(plan, edits.SetRole(3, "title")), edits.SetRole(1, "credit"))
    assert [element.role for element in changed.elements] == ["title", *["body"] * 6, "credit"]
    assert headings(changed)[::7] == ["Stretch & fold", "Sourdough"]


def test_finer_detail_has_more_elements_and_keeps_the_arrangement(bench, plan):
    plan = bench.apply(plan, edits.Arrange(size="slide"))
    coarse, fine = (bench.apply(plan, edits.Regroup(detail)) for detail in ("coarse", "fine"))
    assert len(coarse.elements) < len(fine.elements)
    assert fine.canvas == (1920, 1080)


def test_resizing_changes_an_element_against_the_others(bench, plan):
    before, after = (
        sizes(p.targets)[:, 0] for p in (plan, bench.apply(plan, edits.Resize(2, 1.8)))
    )
    assert after[2] / before[2] > 1.3 * np.median(after / before)


def test_alternatives_differ_and_their_edits_give_them(bench, plan):
    proposed = [(edit, shown) for edit, shown in alternatives(plan) if edit.proposal]
    assert len({shown.targets.tobytes() for _, shown in proposed}) == len(proposed) > 1
    for edit, shown in proposed:
        assert bench.apply(plan, edit) == shown
        assert not any_overlap(shown.targets, 1)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (edits.Lasso(((10, 1050), (80, 1050), (80, 1120))), "no ink in that loop"),
        (edits.Cut(((10, 1100), (300, 1100))), "divides no element"),
        (edits.Cut(((700, 500),)), "divides no element"),
        (edits.MoveMarks(((10, 1100),), 0), "no ink there"),
        (edits.Remove(tuple(range(8))), "keeps from 1"),
        (edits.Merge((0, 8)), "no such element"),
        (edits.Place(0, 99), "no such element"),
        (edits.Arrange(size="huge"), "unknown size"),
        (edits.Pin(0, (5, 5, 5, 5)), "too small"),
    ],
)
def test_an_edit_that_cannot_be_done_says_why(bench, plan, edit, said):
    with pytest.raises(inklay.UsageError, match=said):
        bench.apply(plan, edit)


INDEX = st.integers(0, 5)
POINT = st.tuples(st.integers(0, 1600), st.integers(0, 1130))
ANY_EDIT = st.one_of(
    st.builds(edits.Merge, st.tuples(INDEX, INDEX)),
    st.builds(edits.Lasso, st.tuples(POINT, POINT, POINT, POINT)),
    st.builds(edits.Cut, st.tuples(POINT, POINT)),
    st.builds(edits.MoveMarks, st.tuples(POINT, POINT), st.none() | INDEX),
    st.builds(edits.Remove, st.tuples(INDEX)),
    st.builds(edits.Place, INDEX, st.none() | INDEX),
    st.builds(edits.Regroup, st.sampled_from(["coarse", "fine"])),
    st.builds(edits.Pin, INDEX, st.just((600, 400, 1000, 700))),
    st.builds(edits.Arrange, st.sampled_from(["phone", "a4"])),
)


@settings(max_examples=12)
@given(st.lists(ANY_EDIT, min_size=3, max_size=5))
def test_edits_lose_no_ink_run_no_ocr_and_save_as_the_same_page(bench, plan, sequence):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ocr, "_network", lambda *_: pytest.fail("an edit ran OCR"))
        for edit in sequence:
            try:
                plan = bench.apply(plan, edit)
            except inklay.UsageError:
                continue
    held = claimed_ink(bench.note, plan.elements + plan.marks)
    assert np.count_nonzero(held) > 0.998 * bench.note.ink.mask.sum()
    assert not any_overlap(plan.targets, 1)
    assert inklay.tidy(bench.note, plan=decode_plan(encode_plan(plan), "saved")).plan == plan


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["same", "phone", "slide"]), st.booleans())
def test_pinned_elements_stay_and_the_others_give_way(seed, size, numbered):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 800, (rng.integers(3, 25), 2))
    boxes = np.hstack([corners, corners + rng.uniform(40, 200, corners.shape)]).round().tolist()
    elements = [Element(tuple(box)) for box in boxes]
    pins = {}
    for index, left in enumerate((80, 380, 680)[: rng.integers(1, 4)]):
        own, top = sizes(np.array(boxes[index])), rng.uniform(0, 700)
        pins[index] = (left, top, *((left, top) + own * rng.uniform(120, 240) / own.max()))
        elements[index] = replace(elements[index], pin=pins[index])
    wishes = Arrangement(size, "rows", "numbers" if numbered else "none")
    plan = arrange(Plan(1000, 1000, tuple(elements)), wishes)
    for index, pin in pins.items():
        assert plan.targets[index] == pytest.approx(pin, abs=2)
    assert not any_overlap(plan.targets, 1)
    assert (plan.targets >= 0).all() and (plan.targets[:, 2:] <= plan.canvas).all()
    assert np.median(areas(plan.targets) / areas(plan.boxes)) > 0.2


def test_a_long_page_with_arrows_can_be_saved(bench, plan):
    long = bench.apply(plan, edits.Arrange("phone", guides="arrows"))
    assert long.guides and decode_plan(encode_plan(long), "saved") == long


def test_a_pin_that_fills_the_page_is_refused():
    elements = (Element((0, 0, 100, 100), pin=(0, 0, 400, 400)), Element((200, 0, 300, 100)))
    with pytest.raises(inklay.UsageError, match="no room"):
        arrange(Plan(400, 400, elements))
