import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

import inklay
from inklay import Element, Plan
from inklay.core.cells import cell_boxes
from inklay.metrics.order import edit_similarity, pair_order
from inklay.order.chains import FIRST, keeping
from inklay.order.numbers import parse_number
from inklay.order.ranking import rank_by_cells

WORDS = ["mix the flour with water", "wait", "then fold it twice more", "and rest", "bake it hot"]


def cards(headings, columns, align="left"):
    """Return a page of cards with these headings, row by row, and its plan."""
    rows = -(-len(headings) // columns)
    picture = Image.new("RGB", (420 * columns, 280 * rows), "white")
    draw, boxes = ImageDraw.Draw(picture), []
    for index, heading in enumerate(headings):
        left, top = 420 * (index % columns) + 40, 280 * (index // columns) + 30
        text = "\n".join([heading, *WORDS])
        draw.multiline_text((left, top), text, "black", ImageFont.load_default(27), align=align)
        boxes.append((left - 10, top - 10, left + 340, top + 210))
    return picture, Plan(*picture.size, tuple(map(Element, boxes)))


def order_of(picture, plan, **options):
    boxes = [element.box for element in plan.elements]
    read = inklay.read(picture, elements=plan, **options).plan
    return [boxes.index(element.box) for element in read.elements]


def test_the_demo_note_is_read_along_its_numbers_and_arrows(demo):
    bare = replace(
        demo.plan,
        elements=tuple(Element(e.box, e.outline) for e in demo.plan.elements),
        connectors=(),
    )
    assert order_of(demo.note, bare) == list(range(len(bare.elements)))
    assert order_of(demo.note, bare, method="xycut") != list(range(len(bare.elements)))


@pytest.mark.parametrize("method", ["best", "grid", "xycut", "rows", "columns"])
def test_the_given_order_is_ignored_and_a_title_comes_first(demo, method):
    backwards = demo.plan.reordered(reversed(range(len(demo.plan.elements))))
    plans = [inklay.read(demo.note, elements=p, method=method).plan for p in (demo.plan, backwards)]
    assert plans[0].boxes.tolist() == plans[1].boxes.tolist()
    assert sorted(plans[0].boxes.tolist()) == sorted(demo.plan.boxes.tolist())
    assert plans[0].elements[0].role == "title"


def test_written_numbers_decide_against_position():
    numbers = [1, 6, 5, 2, 3, 4]
    picture, plan = cards([f"Step {number}" for number in numbers], 3)
    assert [numbers[index] for index in order_of(picture, plan)] == [1, 2, 3, 4, 5, 6]


def test_a_page_set_from_the_right_is_read_from_the_right():
    picture, plan = cards(["Dough"] * 3, 3, align="right")
    assert order_of(picture, plan) == [2, 1, 0]


def test_more_than_eighty_elements_each_get_a_place_and_a_confidence(demo):
    boxes = cell_boxes(10) * (demo.note.size_wh * 2)
    plan = Plan(*demo.note.size_wh, tuple(Element(tuple(box), text="") for box in boxes.tolist()))
    read = inklay.read(demo.note, elements=plan).plan
    assert sorted(read.boxes.tolist()) == sorted(boxes.tolist())
    assert all(0 < element.confidence <= 1 for element in read.elements)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1. Mix", 1), ("2) Fold", 2), ("③ Rest", 3), ("Step 4", 4), ("B) Bake", 2), ("IV. Eat", 4),
     ("2019 in review", None), ("50% water", None), ("3.5 litres", None), ("A loaf", None)],
)  # fmt: skip
def test_sequence_numbers_are_told_from_years_and_quantities(text, value):
    number = parse_number(text)
    assert (number and number.value) == value


@given(st.permutations(range(8)), st.permutations(range(8)), st.integers(0, 8))
def test_fixed_steps_are_kept(order, wanted, count):
    fixed = list(zip([FIRST, *wanted], wanted[:count], strict=False))
    kept = keeping(order, fixed)
    assert kept[:count] == wanted[:count]
    assert kept[count:] == [element for element in order if element not in wanted[:count]]


@given(st.permutations(range(9)))
def test_elements_that_fill_cells_take_the_cells_order(path):
    rows, columns = np.divmod(np.arange(36), 6)
    ranks = 4 * np.argsort(path)[rows // 2 * 3 + columns // 2] + rows % 2 * 2 + columns % 2
    assert rank_by_cells(cell_boxes(3), ranks).tolist() == path


def test_order_scores_on_a_case_checked_by_hand():
    order = np.array([1, 2, 3, 0])  # one element moved: two edits, three pairs of six
    assert (edit_similarity(order), pair_order(order)) == (50, 50)
