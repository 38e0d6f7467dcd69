import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import inklay
from inklay import Element, InputError, Plan
from inklay.formats.plan_file import decode_plan, encode_plan

LEAST = {"format": "inklay-plan", "version": 1, "width": 90, "height": 60}
ELEMENTS = st.builds(
    Element,
    st.tuples(*[st.floats(0, 9)] * 2, *[st.floats(10, 60)] * 2),
    role=st.sampled_from(["title", "body", "credit"]),
    text=st.none() | st.text(),
    number=st.none() | st.integers(0, 99) | st.sampled_from(["A", "IV"]),
)


@given(st.lists(ELEMENTS, max_size=5))
def test_a_plan_survives_its_file(elements):
    plan = Plan(90, 60, tuple(elements))
    assert decode_plan(encode_plan(plan), "plan") == plan


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_boxes_are_needed_in_any_encoding(encoding):
    text = json.dumps(
        LEAST | {"elements": [{"box": [1, 2, 30, 40], "text": "größer"}]}, ensure_ascii=False
    )
    assert decode_plan(text.encode(encoding), "plan").elements == (
        Element((1, 2, 30, 40), text="größer"),
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 2}, "upgrade"), ({"format": "other"}, "not an inklay plan"),
     ({"elements": [{"box": [5, 5, 1, 1]}]}, "x0 < x1"),
     ({"elements": [{"box": [0, 0, 5, float("nan")]}]}, "not a valid plan"),
     ({"connectors": [{"from": 0, "to": 7}]}, "connector")],
)  # fmt: skip
def test_a_bad_plan_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        decode_plan(json.dumps(LEAST | {"elements": []} | change).encode(), "plan")


def test_a_stored_version_1_plan_opens_whole():
    file = Path(__file__).parent / "plan-version-1.json"
    assert json.loads(encode_plan(inklay.load_plan(file))) == json.loads(file.read_bytes())
