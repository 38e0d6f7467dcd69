import json
import sys

import numpy as np
import pytest

from inklay import cli
from inklay.layouts import Layout, LayoutModel, LayoutSet


@pytest.fixture(scope="session")
def publaynet():
    return LayoutModel("publaynet")


@pytest.fixture(scope="session")
def cards():
    """Pages with a heading over one to three pictures, on the left half or on the right."""
    rng = np.random.default_rng(0)
    pages = []
    for number in range(96):
        left, pictures = rng.choice([12, 106]), rng.integers(1, 4)
        rows = [(6, 19), *((31 + 19 * row, 44 + 19 * row) for row in range(pictures))]
        boxes = [(left, top, left + 75, bottom) for top, bottom in rows]
        pages.append(Layout(("heading", *["picture"] * pictures), boxes, (200, 100), f"{number}"))
    return LayoutSet.of(pages)


@pytest.fixture
def coco_file(tmp_path):
    """Write one page of 200 by 100 from `(category id, bbox)` pairs; 1 is text and 7 a figure."""

    def write(*boxes, name="boxes.json", **changes):
        fields = {
            "images": [{"id": 4, "width": 200, "height": 100, "file_name": "page.png"}],
            "annotations": [{"image_id": 4, "category_id": c, "bbox": box} for c, box in boxes],
            "categories": [{"id": 1, "name": "text"}, {"id": 7, "name": "figure"}],
        }
        (tmp_path / name).write_text(json.dumps(fields | changes))
        return tmp_path / name

    return write


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `inklay layouts ...` in this process and in `tmp_path`: status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["inklay", "layouts", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, *capsys.readouterr()

    return run
