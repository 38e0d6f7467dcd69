import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from inklay import layouts
from inklay.core.boxes import centres

FIGURE = 7, [10.13, 7.7, 170.01, 30.3]


def test_sampling_imports_no_torch_and_prints_coco_json():
    arguments = ["-X", "importtime", "-m", "inklay", "layouts", "sample", "publaynet", "-n", "3"]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
    assert len(json.loads(done.stdout)["images"]) == 3
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert b"onnxruntime" in imported
    assert not imported & {b"torch", b"scipy", b"cv2"}


def test_sample_takes_classes_and_a_page_size(command):
    options = "-n", 2, "--classes", "figure=1, text=3", "--size", "300x400", "-o", "new/a.json"
    assert command("sample", "publaynet", *options)[:2] == (0, "")
    found = [(sorted(page.labels), page.size_wh) for page in layouts.load("new/a.json")]
    assert found == [(["figure", "text", "text", "text"], (300, 400))] * 2


def test_complete_writes_the_given_numbers_and_ids_again(command, coco_file):
    _, printed, _ = command("complete", "publaynet", coco_file(FIGURE), "--classes", "title")
    first, added = json.loads(printed)["annotations"]
    assert (first["category_id"], first["bbox"]) == FIGURE
    assert added["category_id"] not in (1, 7)


@pytest.mark.parametrize(
    "arguments",
    [
        "sample notes -n 3",
        "complete publaynet boxes.json",
        "interpolate publaynet boxes.json boxes.json -n 3",
        "inspect publaynet attention --real boxes.json",
        "inspect publaynet centres -n 9 --real boxes.json",
        "inspect publaynet nearest -n 2 --real boxes.json",
        "inspect publaynet latents --real boxes.json",
    ],
)
@pytest.mark.parametrize("suffix", [".json", ".svg"])
def test_every_view_is_written_as_numbers_and_drawn(
    command, coco_file, tmp_path, arguments, suffix
):
    coco_file(FIGURE, (1, [10, 50, 170, 40]))
    output = tmp_path / f"out{suffix}"
    assert command(*arguments.split(), "-o", output)[0] == 0
    if suffix == ".svg":
        assert output.read_text().count("<rect") > 4
    else:
        fields = json.loads(output.read_bytes())
        assert fields.get("annotations") or fields["view"] in arguments


def test_centre_maps_count_boxes_by_row_and_column(command, coco_file):
    real = coco_file((7, [150, 0, 50, 10]))
    _, printed, _ = command("inspect", "publaynet", "centres", "-n", 1, "--real", real)
    assert np.argwhere(json.loads(printed)["real"]["figure"]).tolist() == [[1, 28]]


def test_score_prints_real_rows_beside_the_samples_and_reports_repairs(command, coco_file):
    file = coco_file(FIGURE, (1, [190, 0, 50, 9]))
    _, table, messages = command("score", file, file, "--train", file)
    assert [line.split()[1] for line in table.splitlines()[2:]] == ["samples", "real", "training"]
    assert "boxes cut back to the page: 1" in messages
    assert json.loads(command("score", file, file, "--json")[1])["samples"]["unique_matches"] == 1


def test_render_fills_each_box_with_a_crop_of_its_class_and_shape(command, coco_file, tmp_path):
    picture = Image.new("RGB", (200, 100), "white")
    crops = {
        "red": (1, [0, 0, 100, 20]),
        "green": (1, [0, 30, 20, 70]),
        "blue": (7, [120, 0, 80, 80]),
    }
    for colour, (_, (x, y, width, height)) in crops.items():
        picture.paste(colour, (x, y, x + width, y + height))
    picture.save(tmp_path / "page.png")
    real = coco_file(*crops.values(), name="real.json")
    wanted = coco_file((7, [0, 0, 50, 50]), (1, [170, 0, 20, 60]), (1, [60, 70, 90, 20]))

    assert command("render", wanted, "--crops", real, "-o", "pages")[0] == 0
    (page,) = layouts.load("pages/annotations.json")
    painted = Image.open(tmp_path / "pages" / page.name)
    assert page.boxes.tolist() == layouts.load(wanted)[0].boxes.tolist()
    middles = [painted.getpixel(tuple(middle)) for middle in centres(page.boxes).astype(int)]
    assert middles == [(0, 0, 255), (0, 128, 0), (255, 0, 0)]
    assert painted.getpixel((100, 30)) == (255, 255, 255)
    assert command("render", wanted, "--crops", real, "-o", "pages")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("sample rico", 3, "name one of publaynet"),
        ("sample boxes.json", 3, "not a layout model"),
        ("sample notes -o out.gif", 2, "use .json, .png or .svg"),
        ("sample notes -n 5000 -o out.png", 2, "write .json"),
        ("sample notes --classes body=many", 2, "figure=1,text=3"),
        ("sample notes --size wide", 2, "1600x900"),
        ("sample notes -o boxes.json/out.png", 4, "cannot write"),
        ("complete notes boxes.json", 3, "no class 'figure'"),
        ("complete publaynet boxes.json -o boxes.json", 2, "this is an input"),
        ("complete publaynet boxes.json --tries 0", 2, "tries is 1 to"),
        ("interpolate publaynet boxes.json", 2, "two layouts"),
        ("inspect publaynet nearest", 2, "--real"),
        ("inspect publaynet --real boxes.json --page 2", 2, "no page 2"),
        ("score boxes.json missing.json", 3, "missing.json"),
        ("render boxes.json --crops boxes.json -o pages", 3, "no picture 'page.png'"),
        ("train boxes.json --preset huge", 2, "small, paper, gupta"),
        ("train boxes.json --width 30", 2, "multiple of heads"),
        ("train boxes.json --minutes 0", 2, "positive"),
        ("train boxes.json --min-area 0.9", 3, "small boxes left out: 1"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(command, coco_file, arguments, status, cause):
    file = coco_file(FIGURE)
    ended, printed, message = command(*arguments.split())
    assert (ended, printed, message.count("\n")) == (status, "", 1)
    assert cause in message
    assert list(file.parent.iterdir()) == [file]
