"""The editor in Chromium, worked with the mouse, keys and fingers."""

import base64
import io
import json
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import inklay
from inklay.core.options import Arrangement
from inklay.formats.labelled import load_labelled
from inklay.jobs import DEMO_NOTE

HEADINGS = ["Sourdough", "Feed it", "Mix", "Stretch & fold", "Let it rise", "Shape", "Bake hot"]
HEADINGS += ["Wait, then eat"]
# A point of the note in each of its elements.
TITLE, FEED, MIX, STRETCH = (700, 500), (1170, 850), (1250, 440), (1010, 190)
RISE, SHAPE, BAKE, WAIT = (510, 245), (150, 510), (180, 890), (690, 940)
SENDING = """([kind, name, content]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
  dispatchEvent(kind === "drop"
    ? new DragEvent(kind, { dataTransfer: data })
    : new ClipboardEvent(kind, { clipboardData: data }));
}"""
# Typed words need no OCR, so a new server opens this at once.
DRAWING = b"""<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600" font-size="30">
<text x="40" y="60">Alpha</text><text x="600" y="500">Beta</text></svg>"""
expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, profile, server):
        self.page = profile.new_page()
        self.page.goto(server.access.address)

    def ready(self):
        self.page.wait_for_selector(".thumb")
        return self.idle()

    def idle(self):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def adopt(self, plan_file):
        self.ready().page.set_input_files("#file", plan_file)
        expect(self.page.locator(".thumb").first).to_have_attribute(
            "title", "Sourdough\none loaf, one lazy weekend"
        )
        return self.idle()

    @property
    def headings(self):
        titles = self.idle().page.eval_on_selector_all(".thumb", "(all) => all.map((t) => t.title)")
        return [title.split("\n")[0] for title in titles]

    def button(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name, exact=True).click()
        return self.idle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.idle()

    def send(self, kind, name, data):
        self.page.evaluate(SENDING, [kind, name, base64.b64encode(data).decode()])

    def box(self, selector):
        box = self.page.locator(selector).first.bounding_box()
        return np.array([box["x"], box["y"], box["width"], box["height"]])

    def middle(self, selector):
        box = self.box(selector)
        return box[:2] + box[2:] / 2

    def on_screen(self, *points):
        picture = self.box("#note image")
        return picture[:2] + np.array(points) * picture[2] / 1600

    def stroke(self, points):
        points = np.array(points, float).tolist()
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=2)
        self.page.mouse.up()
        self.idle()

    def draw(self, *points):
        """Click or drag on the note, in its own pixels."""
        self.stroke(self.on_screen(*points))

    def export(self, row, name):
        self.button("Export")
        with self.page.expect_download() as download:
            self.button(name, f"#export-{row}")
        return download.value

    @property
    def plan(self):
        return inklay.load_plan(self.export("words", "Plan, to carry on later").path())


@pytest.fixture
def profile(new_browser):
    return new_browser()


@pytest.fixture
def tab(profile, server, demo_plan_file):
    return Tab(profile, server).adopt(demo_plan_file)


def test_merging_splitting_and_undoing(tab):
    tab.draw(BAKE, WAIT)
    assert len(tab.headings) == tab.page.locator("#page .piece").count() == 7
    tab.keys("Control+z")
    assert tab.headings == HEADINGS
    tab.button("Redo").button("Undo").button("Lasso")
    tab.draw((1360, 400), (1560, 400), (1560, 620), (1360, 620))
    assert tab.headings == [*HEADINGS[:3], "A drawing", *HEADINGS[3:]]
    tab.keys("k")
    tab.draw((580, 995), (1080, 995))
    assert len(tab.headings) == 10
    tab.keys("v")
    tab.draw(MIX)
    tab.page.locator(".thumb").nth(3).click(modifiers=["Shift"])
    assert tab.button("Merge").headings[:8] == HEADINGS
    assert tab.page.locator("#note .badge text").all_text_contents() == list("T12345678")


def test_marks_title_removal_and_detail(tab):
    tab.button("Move").draw((285, 485), TITLE)
    tab.button("Erase").draw((1450, 570))
    tab.button("Select").draw(SHAPE)
    tab.button("Title").draw(WAIT)
    assert tab.button("Remove").headings == ["Shape", *HEADINGS[:5], "Bake hot"]
    plan = tab.plan
    assert (plan.elements[0].role, plan.elements[1].box[0] < 300) == ("title", True)
    assert [mark.kind for mark in plan.marks].count("removed") == 2
    counts = []
    for level in "02":
        tab.page.get_by_label("Detail").fill(level)
        counts.append(len(tab.headings))
    assert counts[0] < counts[1]


def test_ordering_by_strip_clicks_and_keys(tab):
    tab.stroke([tab.middle(".thumb >> nth=7"), tab.box(".thumb >> nth=1")[:2] + np.array((4, 30))])
    assert tab.headings == [HEADINGS[0], HEADINGS[7], *HEADINGS[1:7]]
    tab.button("Order").button("Let inklay order it all")
    assert tab.page.locator(".thumb.settled").count() == 0
    for point in (BAKE, RISE):
        tab.draw(point)
    tab.draw(RISE, FEED)
    assert tab.headings[:4] == ["Sourdough", "Bake hot", "Let it rise", "Feed it"]
    assert tab.page.locator(".thumb.settled").count() == 4
    tab.keys("Escape", "ArrowRight", "ArrowRight", "Alt+ArrowRight")
    assert tab.headings[1:3] == ["Let it rise", "Bake hot"]


def test_doubtful_steps_are_marked_until_they_are_settled(tab, demo_plan_file, tmp_path):
    fields = json.loads(demo_plan_file.read_text()) | {"meta": {"settled": 0}}
    fields["elements"][3]["confidence"] = 0.2
    (doubting := tmp_path / "plan.json").write_text(json.dumps(fields))
    tab.page.set_input_files("#file", doubting)
    expect(tab.page.locator("#note .step.doubtful")).to_have_count(1)
    expect(tab.page.locator(".thumb.doubtful b")).to_have_text("3")
    tab.button("Order").draw(MIX, STRETCH)
    assert "doubtful" not in tab.page.locator(".thumb").nth(3).get_attribute("class")


def test_text_and_steps_reach_the_presentation_as_text(tab, profile):
    words = "<img src=x onerror=alert(1)> 混ぜる"
    tab.page.locator(".thumb").nth(2).dblclick()
    tab.page.get_by_label("The element's words").fill(words)
    assert tab.button("Save").headings[2] == words
    tab.button("With previous").draw(STRETCH)
    tab.button("Skip")
    with profile.expect_page() as opened:
        tab.button("Present")
    show = opened.value
    expect(show.locator("#place")).to_have_text("0 / 6")
    for _ in range(2):
        show.keyboard.press("ArrowRight")
    assert words in show.locator("#spoken").text_content()
    assert "Feed it" in show.locator("#spoken").text_content()


def test_choosing_a_layout(tab):
    tab.button("Layout").button("Slide").button("Numbers").button("Columns")
    assert tab.page.locator("#page .guide text").count() == 7
    assert tab.plan.arrangement == Arrangement("slide", "columns", "numbers")
    tab.page.locator("#grid").scroll_into_view_if_needed()
    tab.stroke([tab.middle(f"[data-cell='{cell}']") for cell in (6, 3, 0, 1, 2, 5)])
    assert tab.plan.arrangement.path.startswith("7,4,1,2,3,6,")
    assert len(tab.button("Idea 1").plan.arrangement.proposal) == 8


def test_pinning_and_resizing_give_the_page_that_tidy_gives(tab, demo, tmp_path):
    name = tab.page.locator(".thumb").nth(2).get_attribute("data-id")
    mix = f"#page .piece[data-id='{name}'] .reach"
    spot = tab.middle("#page .sheet") + np.array((30, 20))
    tab.stroke([tab.middle(mix), spot])
    assert tab.middle(mix) == pytest.approx(spot, abs=2)
    width, handle = tab.box(mix)[2], tab.middle("#page .handle")
    tab.stroke([handle, handle + 30])
    assert tab.box(mix)[2] > width + 20
    (tmp_path / "note.jpg").write_bytes(DEMO_NOTE.read_bytes())
    tab.export("words", "Plan, to carry on later").save_as(tmp_path / "note.json")
    exported = Image.open(tab.export("page", "PNG").path())
    assert (
        exported.tobytes() == inklay.tidy(demo.note, plan=tmp_path / "note.json").picture.tobytes()
    )
    assert len(load_labelled(tmp_path)[0].plan.elements) == 8
    assert tab.button("Pin").page.locator(".pinhead").count() == 0


def test_each_kind_of_export_downloads(tab):
    tab.keys("Control+a")
    tab.button("With previous")  # one step keeps the film short
    for row, label, ending, start in [
        ("page", "PDF", "tidy.pdf", b"%PDF"),
        ("page", "Excalidraw", "tidy.excalidraw", b"{"),
        ("show", "PowerPoint", "steps.pptx", b"PK"),
        ("show", "GIF", "steps.gif", b"GIF8"),
        ("words", "Outline in Markdown", "md.zip", b"PK"),
    ]:
        download = tab.export(row, label)
        assert download.suggested_filename == f"demo-note.{ending}"
        assert download.path().read_bytes().startswith(start)


def test_zoom_pan_and_theme(tab):
    fitted = tab.box("#note image")
    tab.page.mouse.move(*tab.on_screen(TITLE)[0].tolist())
    tab.keys("+")
    zoomed = tab.box("#note image")
    assert zoomed[2] == pytest.approx(1.3 * fitted[2], abs=1)
    tab.page.keyboard.down("Space")
    tab.stroke([(300, 300), (340, 330)])
    tab.page.keyboard.up("Space")
    assert tab.box("#note image")[:2] == pytest.approx(zoomed[:2] + np.array((40, 30)), abs=1)
    tab.keys("0")
    assert tab.box("#note image") == pytest.approx(fitted, abs=1)
    assert tab.headings == HEADINGS
    tab.button("Light or dark").page.reload()
    expect(tab.page.locator("body")).to_have_css("background-color", "rgb(19, 19, 23)")


def test_fingers_on_a_tablet(new_browser, server, demo_plan_file):
    profile = new_browser(viewport={"width": 820, "height": 1180}, has_touch=True)
    tab = Tab(profile, server).adopt(demo_plan_file)
    screen = profile.new_cdp_session(tab.page)

    def touch(*moments):
        for kind, fingers in zip(["Start", *["Move"] * 9], moments, strict=False):
            points = [{"x": x, "y": y} for x, y in np.array(fingers, float).tolist()]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch(*tab.on_screen(BAKE, (400, 900), WAIT)[:, None])
    expect(tab.page.locator(".thumb")).to_have_count(7)
    start, end = tab.middle(".thumb >> nth=1"), tab.middle(".thumb >> nth=2") + np.array((20, 0))
    touch([start], [(start + end) / 2], [end])
    expect(tab.page.locator(".thumb").nth(1)).to_have_accessible_name(re.compile("Mix"))
    width = tab.box("#note image")[2]
    touch([(380, 300), (440, 300)], [(365, 300), (455, 300)], [(350, 300), (470, 300)])
    assert tab.box("#note image")[2] == pytest.approx(2 * width, rel=0.05)
    assert len(tab.headings) == 7


def test_dropping_pages_and_pasting_a_drawing(tab):
    pages, pdf = (
        [Image.new("RGB", (400, 300), "white"), Image.open(DEMO_NOTE).reduce(2)],
        io.BytesIO(),
    )
    pages[0].save(pdf, "PDF", save_all=True, append_images=pages[1:])
    tab.send("drop", "<b>two<b>.pdf", pdf.getvalue())
    expect(tab.page.locator("#blank")).to_be_visible()
    expect(tab.page.locator("#name")).to_have_text("<b>two<b>.pdf")
    tab.page.get_by_label("Next page").click()
    expect(tab.page.locator("#progress")).to_be_visible()
    count = len(tab.ready().headings)
    tab.keys("ArrowRight", "Delete")
    tab.button("Previous page")
    with zipfile.ZipFile(tab.export("words", "Plan, to carry on later").path()) as plans:
        saved = [json.loads(plans.read(name))["elements"] for name in plans.namelist()]
    assert list(map(len, saved)) == [0, count - 1]

    tab.send("paste", "drawing.svg", DRAWING)
    expect(tab.page.locator("#name")).to_have_text("drawing.svg")
    tab.keys("Control+a", "m")
    assert tab.headings == ["Alpha"]
    assert tab.export("page", "SVG").path().read_text().count("<text") == 2


def test_a_bad_upload_or_gesture_is_explained_and_loses_nothing(tab, profile):
    profile.expects_refusals = True
    tab.draw(BAKE, WAIT)
    tab.send("drop", "holiday.jpg", b"not a picture at all")
    expect(tab.page.locator("#toast")).to_contain_text("holiday.jpg: not a picture")
    tab.button("Lasso").draw((10, 1050), (80, 1050), (80, 1120))
    expect(tab.page.locator("#toast")).to_contain_text("no ink in that loop")
    assert tab.button("Undo").headings == HEADINGS


def test_work_survives_a_reload_and_a_stopped_server(profile, start_server):
    profile.expects_refusals = True
    first = start_server()
    tab = Tab(profile, first)
    with tab.page.expect_file_chooser() as chooser:
        tab.page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files({"name": "two.svg", "mimeType": "image/svg+xml", "buffer": DRAWING})
    tab.ready().keys("Control+a", "m")
    tab.page.reload()
    assert len(tab.ready().headings) == 1
    assert "token" not in tab.page.url

    first.stop()
    tab.page.get_by_label("Undo").click()
    expect(tab.page.locator("#stopped")).to_contain_text("inklay has stopped")
    with tab.page.expect_download() as rescued:
        tab.page.get_by_role("button", name="Save the plan").click()
    assert len(inklay.load_plan(rescued.value.path()).elements) == 1
    tab.page.close()

    again = Tab(profile, start_server(None, first.access.port)).ready()
    assert len(again.headings) == 1
    assert sorted(again.button("Undo").headings) == ["Alpha", "Beta"]
    again.page.on("dialog", lambda dialog: dialog.accept())
    again.button("Open").button("Forget two.svg")
    expect(again.page.locator("#recent li")).to_have_count(0)


def test_a_second_tab_takes_the_note_over_with_its_work(tab, profile, server):
    tab.draw(BAKE, WAIT)
    second = Tab(profile, server).ready()
    expect(tab.page.get_by_text("This note is open in another tab")).to_be_visible()
    second.draw(FEED, MIX)
    assert len(tab.button("Continue here").headings) == 6
    expect(second.page.get_by_text("This note is open in another tab")).to_be_visible()
