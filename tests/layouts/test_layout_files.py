import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inklay import InputError, UsageError, layouts
from inklay.formats.layouts.coco import decode_coco, encode_coco
from inklay.layouts import Filters, Layout, LayoutSet


def test_coco_boxes_become_corners_and_keep_their_category_ids(coco_file):
    found = layouts.load(coco_file((7, [10, 20, 30, 40]), (1, [0, 0, 5, 5])))
    assert found[0].labels == ("figure", "text")
    assert found[0].boxes.tolist() == [[10, 20, 40, 60], [0, 0, 5, 5]]
    assert (found[0].size_wh, found.categories) == ((200, 100), {"text": 1, "figure": 7})
    assert not found.repairs


@given(st.lists(st.lists(st.integers(1, 10**7), min_size=4, max_size=4), max_size=6))
def test_stored_numbers_survive_reading_and_writing(rows):
    stored = [[value / 1000 for value in row] for row in rows]
    fields = {
        "images": [{"id": 1, "width": 9, "height": 9}],
        "annotations": [{"image_id": 1, "category_id": 3, "bbox": box} for box in stored],
        "categories": [{"id": 3, "name": "größe"}],
    }
    written = json.loads(encode_coco(decode_coco(json.dumps(fields).encode(), "boxes")))
    assert [entry["bbox"] for entry in written["annotations"]] == stored
    assert written["categories"] == fields["categories"]


def test_every_repair_is_counted(coco_file):
    file = coco_file(
        (1, [150, 50, 100, 100]), (1, [300, 0, 10, 10]), (1, [5, 5, 0, 9]), (9, [0, 0, 9, 9])
    )
    found = layouts.load(file)
    assert found[0].boxes.tolist() == [[150, 50, 200, 100]]
    assert found.repairs == {
        "boxes of an unknown class left out": 1,
        "boxes that are empty or off the page left out": 2,
        "boxes cut back to the page": 1,
    }
    with pytest.raises(InputError, match="cannot keep all of it"):
        layouts.read_exactly(file)


def test_stray_spaces_nulls_and_capital_suffixes_are_coped_with(coco_file, tmp_path):
    boxes = (1, [0, 0, "9", 9]), (1, [None, 0, 9, 9])
    found = layouts.load(coco_file(*boxes, categories=[{"id": 1, "name": " text "}]))
    assert (found[0].labels, found.repairs) == (
        ("text",),
        {"annotations without a box left out": 1},
    )
    (tmp_path / "A.TXT").write_text("3 0.5 0.5 1 1")
    assert layouts.load(tmp_path / "A.TXT")[0].labels == ("3",)


def test_the_papers_filters_apply_to_panoptic_segments(coco_file):
    segments = [
        {"category_id": 1, "bbox": [0, 0, 100, 100], "iscrowd": 1},
        {"category_id": 1, "bbox": [0, 0, 10, 10]},
        {"category_id": 7, "bbox": [0, 0, 50, 50]},
    ]
    file = coco_file(annotations=[{"image_id": 4, "segments_info": segments}])
    assert len(layouts.load(file)[0]) == 3
    assert layouts.load(file, filters=Filters(True, 0.02))[0].labels == ("figure",)
    with pytest.raises(InputError, match="more than 2 boxes"):
        layouts.load(file, filters=Filters(max_elements=2))


def test_things_and_stuff_of_one_image_are_one_layout(coco_file):
    things = coco_file((1, [0, 0, 9, 9]))
    stuff = coco_file((1, [0, 0, 200, 50]), name="sky.json", categories=[{"id": 1, "name": "sky"}])
    joined = layouts.load(things, stuff)
    assert [page.labels for page in joined] == [("text", "sky")]
    assert len(set(joined.categories.values())) == 3
    assert len(layouts.load(things, things)) == 2


def test_rico_views_are_read_depth_first(tmp_path):
    icon = {"bounds": [0, 0, 10, 10], "componentLabel": "Icon"}
    bar = {"bounds": [0, 0, 90, 10], "componentLabel": "Toolbar", "children": [icon, None]}
    text = {"bounds": [0, 20, 90, 30], "componentLabel": "Text"}
    (tmp_path / "1.json").write_text(
        json.dumps({"bounds": [0, 0, 90, 160], "children": [bar, text]})
    )
    found = layouts.load(tmp_path)
    assert (found[0].labels, found[0].size_wh) == (("Toolbar", "Icon", "Text"), (90, 160))
    assert found.ordered


def test_yolo_labels_find_their_names_and_image_sizes(tmp_path):
    for folder in ("labels", "images"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data.yaml").write_text("names: [cat, dog]")
    (tmp_path / "labels/a.txt").write_text("1 0.5 0.5 0.5 0.25\n\n0 0 0 0.5 0 0.25 1\n5 .5 .5 1 1")
    (tmp_path / "labels/background.txt").touch()
    Image.new("L", (80, 40)).save(tmp_path / "images/a.png")
    found = layouts.load(tmp_path)
    assert found[0].labels == ("dog", "cat")
    assert found[0].boxes.tolist() == [[20, 15, 60, 25], [0, 0, 40, 40]]
    assert found.repairs == {
        "boxes of an unknown class left out": 1,
        "pages without boxes left out": 1,
    }


def test_a_plan_is_a_layout_of_its_roles(tmp_path):
    elements = [{"box": [0, 50, 9, 60], "role": "title"}, {"box": [0, 0, 9, 9]}]
    plan = {"format": "inklay-plan", "version": 1, "width": 40, "height": 90, "elements": elements}
    (tmp_path / "note.json.gz").write_bytes(gzip.compress(json.dumps(plan).encode()))
    found = layouts.load(tmp_path)
    assert (found[0].labels, found.ordered) == (("title", "body"), True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"", "empty"),
        ("a.json", b'{"images": [', "damaged"),
        ("a.json", b"[1, 2]", "no layouts"),
        ("a.json", b'{"images": [], "annotations": [], "categories": []}', "no pages"),
        ("a.json", b'{"images": [{"id": 1}], "annotations": [], "categories": []}', "width"),
        ("a.json", b'{"bounds": "wide"}', "not a RICO screen"),
        ("a.json.gz", gzip.compress(b"{}" * 99)[:20], "damaged"),
        ("a.txt", b"0 0.5 0.5 0.1 0.1\ncat 1 2", "line 2"),
        ("a.txt", b"0 nan 0.5 0.1 0.1", "no usable layouts"),
    ],
)
def test_bad_files_are_refused_by_name_and_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=rf"{name}: .*{cause}"):
        layouts.load(tmp_path / name)


def test_a_folder_of_splits_is_not_mixed(coco_file, tmp_path):
    for split in ("train", "test"):
        coco_file((1, [0, 0, 9, 9]), name=f"{split}.json")
    with pytest.raises(InputError, match="splits test, train"):
        layouts.load(tmp_path)


def test_a_layout_needs_a_box_for_each_label_and_a_page():
    with pytest.raises(UsageError, match="2 labels"):
        Layout(("a", "b"), [[0, 0, 1, 1]], (9, 9))
    with pytest.raises(UsageError, match="positive width"):
        Layout((), [], (0, 9))


def test_class_names_stay_text_in_a_picture(tmp_path):
    from defusedxml.ElementTree import parse

    name = "<script>&\0"
    layouts.save(LayoutSet.of([Layout((name,), [[0, 0, 5, 5]], (9, 9))]), tmp_path / "sheet.svg")
    assert [node.text for node in parse(tmp_path / "sheet.svg").iter() if "text" in node.tag] == [
        "<script>& "
    ]


def test_a_picture_shows_a_box_where_it_lies(tmp_path):
    layouts.save(LayoutSet.of([Layout(("a",), [[5, 0, 10, 5]], (10, 10))]), tmp_path / "sheet.png")
    picture = Image.open(tmp_path / "sheet.png").convert("L")
    quarters = [picture.getpixel((x, y)) < 250 for y in (90, 250) for x in (90, 250)]
    assert quarters == [False, True, False, False]


@pytest.mark.parametrize("folder", ["publaynet", "rico", "yolo", "coco"])
def test_files_in_the_data_sets_own_formats_are_read(shared, folder):
    files = list((shared / "layouts/native" / folder).iterdir())
    assert files
    for file in files:
        for page in layouts.load(file):
            assert len(page) > 0
            assert 0 <= page.unit_boxes.min() < page.unit_boxes.max() <= 1
