import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inklay import Element, Plan, UsageError, load_plan
from inklay.arrange.page import arrange
from inklay.core.boxes import centres, sizes, xy_cut_order
from inklay.core.options import Arrangement
from inklay.core.plan import Connector, as_box
from inklay.metrics.pages import page_faults, page_scale

SIZES = ("same", "phone", "slide", "a4", "square", "300x2000", "64x40")
PATHS = ("auto", "rows", "columns", "snake", "radial", "1,4,7,8,5,2,3,6,9", "9,1,5,3,7,2,8,4,6")


def scattered(count, seed, spread=0.5):
    rng = np.random.default_rng(seed)
    size = (rng.lognormal(0, spread, (count, 2)) * 850 / count**0.5).clip(3, 1000)
    corner = rng.random((count, 2)) * ((1600, 1100) - size)
    roles = ["title" if seed % 2 else "body"] + ["body"] * (count - 1)
    boxes = np.hstack([corner, corner + size])
    elements = tuple(Element(as_box(b), role=r) for b, r in zip(boxes, roles, strict=True))
    return Plan(1600, 1100, elements)


def in_rows(columns, rows):
    boxes = [
        (60 + 500 * c, 60 + 350 * r, 480 + 500 * c, 290 + 350 * r)
        for r in range(rows)
        for c in range(columns)
    ]
    return Plan(1600, 1100, tuple(map(Element, boxes)))


@settings(max_examples=150)
@given(
    st.integers(1, 45),
    st.integers(0, 999),
    st.sampled_from(SIZES),
    st.sampled_from(PATHS),
    st.sampled_from([0.2, 1.2]),
)
def test_any_page_has_no_overlap_overflow_or_stretch(count, seed, size, path, spread):
    plan = scattered(count, seed, spread)
    page = arrange(plan, Arrangement(size, path))
    assert page_faults(page) == []
    assert [e.box for e in page.elements] == [e.box for e in plan.elements]


@given(st.integers(2, 40), st.integers(0, 999), st.sampled_from(SIZES[:5]), st.sampled_from(PATHS))
def test_no_element_changes_by_more_than_a_third_against_the_others(count, seed, size, path):
    page = arrange(scattered(count, seed), Arrangement(size, path))
    scales = sizes(page.targets)[:, 0] / sizes(page.boxes)[:, 0]
    assert np.abs(scales / np.median(scales) - 1).max() <= 1 / 3


@given(st.integers(2, 40), st.integers(0, 999), st.sampled_from(["rows", "columns"]))
def test_the_widest_gap_reader_follows_rows_and_columns(count, seed, path):
    page = arrange(scattered(count, seed), Arrangement(path=path))
    assert xy_cut_order(page.targets).tolist() == list(range(count))


@pytest.mark.parametrize("path", ["auto", "radial"])
def test_hundreds_of_elements_fit(path):
    assert page_faults(arrange(scattered(500, 1), Arrangement(path=path))) == []


def test_a_well_structured_note_barely_moves():
    plan = in_rows(3, 3)
    page = arrange(plan)
    assert np.abs(page.targets - plan.boxes).max() < 12
    assert page.guides == ()


def test_a_path_of_digits_visits_those_cells():
    page = arrange(in_rows(3, 3), Arrangement(path="3,2,1,4,5,6,9,8,7"))
    columns, rows = (3 * centres(page.targets) / page.canvas).astype(int).T
    assert (3 * rows + columns + 1).tolist() == [3, 2, 1, 4, 5, 6, 9, 8, 7]


def test_a_path_that_is_not_plain_gets_guides_unless_told_otherwise():
    assert len(arrange(in_rows(3, 3), Arrangement(path="snake")).guides) == 8
    assert arrange(in_rows(3, 3), Arrangement(path="snake", guides="none")).guides == ()


def test_only_an_arrow_that_the_order_does_not_show_is_redrawn():
    plan = Plan(1600, 1100, in_rows(3, 3).elements, (Connector(0, 1), Connector(1, 7)))
    (guide,) = arrange(plan).guides
    assert guide.kind == "connector"
    assert guide.points[0][1] < 400 and guide.points[-1][1] > 650


def test_writing_on_a_phone_is_twice_that_of_the_shrunk_note():
    page = arrange(in_rows(3, 3), Arrangement("phone"))
    assert page.canvas[0] == 1080
    assert page_scale(page) >= 2


def test_the_same_seed_gives_the_same_page():
    first, again, other = (arrange(scattered(20, 3), Arrangement(seed=s)) for s in (1, 1, 2))
    assert first == again
    assert (first.targets != other.targets).any()


@pytest.mark.parametrize(
    "wish", [{"size": "huge"}, {"size": "9x9"}, {"path": "1,2,3"}, {"path": "112345678"}]
)
def test_a_bad_size_or_path_is_named(wish):
    with pytest.raises(UsageError, match=next(iter(wish.values()))):
        Arrangement(**wish)


@pytest.mark.parametrize("name", ["bartschat-what-are-sketchnotes", "shestak-sharding"])
def test_room_for_numbers_never_makes_the_writing_tiny(shared, name):
    plan = load_plan(shared / f"notes/labels/{name}.json")
    plain, numbered = (
        page_scale(arrange(plan, Arrangement(guides=g))) for g in ("none", "numbers")
    )
    assert numbered > 0.8 * plain
