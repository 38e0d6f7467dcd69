import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lzstring import LZString
from msgspec.structs import replace
from PIL import Image

import inklay
from inklay.core.boxes import any_overlap, distances
from inklay.core.plan import Element, Mark, Plan
from inklay.formats.drawings import lz_string

GEOMETRY = {"x", "y", "width", "height", "points", "strokeWidth", "fontSize"}
GEOMETRY |= {"startBinding", "endBinding"}
DIAGRAM = {"sow", "sow-label", "reap", "reap-label", "then", "then-label"}


def by_id(data):
    return {element["id"]: element for element in json.loads(data)["elements"]}


def box_of(e):
    return np.array([e["x"], e["y"], e["x"] + e["width"], e["y"] + e["height"]])


def plan_around(note, *groups):
    """Return a plan of bare boxes, as the editor or a user would give it."""
    boxes = [note.boxes[[item.id in group for item in note.items]] for group in groups]
    corners = (np.append(b[:, :2].min(axis=0), b[:, 2:].max(axis=0)).tolist() for b in boxes)
    return Plan(*note.size_wh, tuple(Element(tuple(box)) for box in corners))


def test_a_diagram_a_frame_and_a_group_are_an_element_each(board):
    held = [set(element.objects) for element in board.plan.elements]
    assert sorted(held, key=sorted) == sorted(
        [DIAGRAM, {"tools", "spade", "scribble"}, {"sun", "rain", "wind"}], key=sorted
    )
    assert {e.text for e in board.plan.elements} == {"Sow\nthen\nReap", "Tools\nSpade 🌱", ""}
    assert not any_overlap(board.plan.targets)


def test_only_geometry_changes_and_it_scales_with_its_element(board, samples):
    old_file, new_file = samples["board.excalidraw"], board.encoded(".excalidraw")
    assert json.loads(new_file) | {"elements": 0} == json.loads(old_file) | {"elements": 0}
    old, new = by_id(old_file), by_id(new_file)
    assert list(new) == list(old)
    assert new["gone"] == old["gone"]
    for name, element in old.items():
        assert new[name] | dict.fromkeys(GEOMETRY) == element | dict.fromkeys(GEOMETRY)
    scale = new["sow"]["width"] / old["sow"]["width"]
    assert scale > 1.1
    shift = box_of(new["sow"]) - scale * box_of(old["sow"])
    for name in DIAGRAM:
        assert box_of(new[name]) == pytest.approx(scale * box_of(old[name]) + shift, abs=1e-4)
        assert new[name]["strokeWidth"] == pytest.approx(2 * scale)
    assert new["sow-label"]["fontSize"] == pytest.approx(20 * scale)
    assert new["then"]["points"][1] == pytest.approx([0, 160 * scale])
    assert new["then"]["startBinding"] == pytest.approx(
        old["then"]["startBinding"] | {"gap": 5 * scale}
    )
    assert new["scribble"]["points"][1][2] == 0.5
    assert max(box_of(e)[2] for e in new.values() if e is not new["gone"]) < 1080


def test_typed_text_needs_no_ocr(samples, note_in, monkeypatch):
    monkeypatch.setattr("inklay.models.ocr._network", None)
    reading = inklay.read(note_in(samples["board.excalidraw"]))
    assert "Sow\nthen\nReap" in [element.text for element in reading.plan.elements]


def test_an_arrow_between_two_elements_stays_bound_and_is_rerouted(board):
    groups = {"reap"}, {"tools"}, {"sun", "rain"}, {"sow"}
    tidied = inklay.tidy(
        board.note, plan=plan_around(board.note, *groups), size="slide", path="rows"
    )
    new = by_id(tidied.encoded(".excalidraw"))
    arrow = new["then"]
    points = np.array(arrow["points"]) + np.array([arrow["x"], arrow["y"]])
    for tip, key, name in ((points[0], "startBinding", "sow"), (points[-1], "endBinding", "reap")):
        assert arrow[key]["elementId"] == name
        assert 0 < distances(np.tile(tip, 2), box_of(new[name])) < 10
    legs = np.hstack([np.minimum(points[1:], points[:-1]), np.maximum(points[1:], points[:-1])])
    assert distances(legs, box_of(new["tools"])).min() > 0
    assert distances(legs, box_of(new["then-label"])).min() == 0
    assert tidied.summary.endswith("redrew 1 arrow")


def test_a_plan_cannot_split_a_group_or_lose_an_object(board):
    plan = plan_around(board.note, {"sun"}, {"rain"}, {"sow", "reap"})
    held = [set(e.objects) for e in inklay.tidy(board.note, plan=plan).plan.elements]
    assert len(held) == 2
    assert held[0] >= {"sun", "rain"}
    assert held[0] | held[1] == {item.id for item in board.note.items}


def test_a_saved_plan_gives_the_same_file(board, tmp_path):
    board.save_plan(tmp_path / "plan.json")
    again = inklay.tidy(board.note, plan=tmp_path / "plan.json")
    assert again.encoded(".excalidraw") == board.encoded(".excalidraw")


def test_a_removed_element_is_parked_beside_the_page(board):
    gone, *kept = sorted(board.plan.elements, key=lambda e: "tools" not in e.objects)
    plan = replace(board.plan, elements=tuple(kept), marks=(Mark(gone.box, kind="removed"),))
    new = by_id(inklay.tidy(board.note, plan=plan).encoded(".excalidraw"))
    assert new["tools"]["x"] > 1080 > box_of(new["sun"])[2]
    assert new["spade"]["x"] - new["tools"]["x"] == pytest.approx(30)


def test_a_long_divider_is_kept_and_shortened_to_its_element(samples, note_in):
    scene = json.loads(samples["board.excalidraw"])
    line = {"id": "rule", "type": "line", "x": 0, "y": 420, "points": [[0, 0], [1480, 0]]}
    scene["elements"].append(line)
    tidied = inklay.tidy(note_in(json.dumps(scene).encode()), size="phone")
    (target,) = (e.target for e in tidied.plan.elements if "rule" in e.objects)
    assert len(tidied.plan.elements) == 3
    length = by_id(tidied.encoded(".excalidraw"))["rule"]["points"][1][0]
    assert length == pytest.approx(target[2] - target[0], rel=0.02)


def test_guides_are_added_only_when_asked_for(board):
    numbered = inklay.tidy(board.note, plan=board.plan, guides="numbers")
    new, plain = (by_id(tidied.encoded(".excalidraw")) for tidied in (numbered, board))
    labels = [e["text"] for name, e in new.items() if name not in plain and "text" in e]
    assert labels == [guide.label for guide in numbered.plan.guides] != []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("packed", [False, True])
def test_the_markdown_around_a_scene_survives(board, samples, note_in, packed, newline):
    scene = json.dumps(json.loads(samples["board.excalidraw"]))
    block = f"compressed-json\n{LZString.compressToBase64(scene)}" if packed else f"json\n{scene}"
    head = "---\nexcalidraw-plugin: parsed\n---\n<!--\n## Text Elements\nSow ^sow-label\n%%\n"
    head, tail = f"{head}## Drawing\n```".replace("\n", newline), f"{newline}```{newline}%% é"
    note = note_in((head + block.replace("\n", newline) + tail).encode())
    data = inklay.tidy(note, plan=board.plan).encoded(".md")
    assert data.decode().startswith(head + block.split()[0] + newline)
    assert data.decode().endswith(tail)
    assert note_in(data).drawing.fields == json.loads(board.encoded(".excalidraw"))


@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_picture_with_a_scene_gets_both_updated(board, note_in, kind):
    tall = board.encoded(f".excalidraw.{kind}")
    assert note_in(tall).drawing.fields == json.loads(board.encoded(".excalidraw"))
    tidied = inklay.tidy(note_in(tall), size="3000x500", path="rows", method="rows")
    wide = tidied.encoded(f".{kind}")
    assert note_in(wide).drawing.fields == json.loads(tidied.encoded(".excalidraw"))
    if kind == "svg":  # without its scene it is read as the picture that it shows
        picture = note_in(wide.replace(b"payload-type", b"other")).page.picture
    else:
        picture = Image.open(io.BytesIO(wide))
    shown, wanted = (np.asarray(p.resize((300, 50)), int) for p in (picture, tidied.picture))
    assert np.abs(shown - wanted).max() < 40 < np.ptp(wanted)


@given(st.text('ab{}"é中', max_size=300) | st.text(st.characters(max_codepoint=0xD7FF)))
def test_lz_string_agrees_with_another_implementation(text):
    assert lz_string.decompress(LZString.compressToBase64(text)) == text
    assert LZString.decompressFromBase64(lz_string.compress(text)) == text
