"""The HTML presentation in Chromium."""

from itertools import pairwise

import pytest
from msgspec.structs import replace

import inklay

ODD_WORDS = '</span><script>alert("x")</script> $title 混ぜる'
OPACITIES = "(all) => all.map((figure) => +getComputedStyle(figure).opacity)"


@pytest.fixture(scope="module")
def address(demo, tmp_path_factory):
    file = tmp_path_factory.mktemp("show") / "show.html"
    *others, last = demo.plan.elements
    inklay.present(
        demo, file, plan=replace(demo.plan, elements=(*others, replace(last, text=ODD_WORDS)))
    )
    return file.as_uri()


def opened(profile, address):
    page = profile.new_page()
    page.goto(address)
    return page


def test_keys_move_from_element_to_element(new_browser, address):
    page = opened(new_browser(), address)
    mix = page.locator(".element").nth(2)
    whole = mix.bounding_box()
    for key in ("ArrowRight", " ", "PageDown"):
        page.keyboard.press(key)
    near = mix.bounding_box()
    assert near["width"] > 2 * whole["width"]
    assert near["x"] + near["width"] / 2 == pytest.approx(640, abs=5)
    assert near["y"] + near["height"] / 2 == pytest.approx(400, abs=5)
    assert "500 g flour" in page.locator("#spoken").text_content()
    page.keyboard.press("Escape")
    assert mix.bounding_box() == whole


def test_swipes_uncover_the_elements_in_turn(new_browser, address):
    page = opened(new_browser(), address)
    page.get_by_role("button", name="Uncover").click()
    for start, end in ((900, 500), (900, 500), (500, 900)):
        page.mouse.move(start, 400)
        page.mouse.down()
        page.mouse.move(end, 400)
        page.mouse.up()
    assert page.eval_on_selector_all(".element", OPACITIES) == [1, 1, 0, 0, 0, 0, 0, 0]
    page.keyboard.press("End")
    assert set(page.eval_on_selector_all("figure", OPACITIES)) == {1}


@pytest.mark.parametrize("scripts", [True, False])
def test_a_phone_gets_one_column_of_pictures_and_real_text(new_browser, address, scripts):
    profile = new_browser(viewport={"width": 390, "height": 844}, java_script_enabled=scripts)
    page = opened(profile, address)
    boxes = [figure.bounding_box() for figure in page.locator(".element").all()]
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= 390 for box in boxes)
    assert all(a["y"] + a["height"] < b["y"] for a, b in pairwise(boxes))
    assert page.locator("figcaption").last.text_content() == ODD_WORDS
    assert page.title() == "Sourdough"
