"""YOLO label folders: a text file for each image, with a line `class cx cy w h` for each box."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

from inklay.core.errors import InputError
from inklay.core.files import read_bytes
from inklay.core.layout import Layout, LayoutSet

NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
NOT_LABELS = {*NAME_LISTS, "train.txt", "val.txt", "valid.txt", "test.txt"}
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".JPG", ".PNG")
# The labels are fractions, so without its image a page has no size of its own.
NOMINAL_PAGE = (1000.0, 1000.0)


def is_label_file(file: Path) -> bool:
    notice = file.name.upper().startswith(("README", "LICENSE"))
    return file.suffix.lower() == ".txt" and file.name.lower() not in NOT_LABELS and not notice


def read_yolo(files: Sequence[Path]) -> LayoutSet:
    """Return a layout for each label file. Without a list of names, classes go by their numbers."""
    names = _class_names(files[0].absolute().parent)
    repairs: Counter[str] = Counter()
    layouts, used = [], set(names)
    for file in files:
        rows = _rows(file)
        known = [(number, box) for number, box in rows if number in names or not names]
        repairs["boxes of an unknown class left out"] += len(rows) - len(known)
        used.update(number for number, _ in known)
        size = _page_size(file.absolute())
        boxes = np.reshape([box for _, box in known], (-1, 4)) * (*size, *size)
        labels = tuple(names.get(number, str(number)) for number, _ in known)
        layouts.append(Layout(labels, boxes, size, file.stem))
    categories = {names.get(number, str(number)): number for number in sorted(used)}
    return LayoutSet(layouts, categories, repairs=+repairs)


def _text(file: Path) -> str:
    # An empty label file is how YOLO marks an image with nothing in it.
    empty = file.is_file() and not file.stat().st_size
    return "" if empty else read_bytes(file).decode("utf-8-sig", "replace")


def _rows(file: Path) -> list[tuple[int, list[float]]]:
    rows = []
    for line_number, line in enumerate(_text(file).splitlines(), 1):
        try:
            values = [float(word) for word in line.split()]
            if len(values) in (5, 6):  # a detector adds its confidence
                x, y, width, height = values[1:5]
                box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
            elif values:  # a polygon
                corners = np.reshape(values[1:], (-1, 2))
                box = [*corners.min(0), *corners.max(0)]
                if len(corners) < 3:
                    raise ValueError
            else:
                continue
            rows.append((int(values[0]), box))
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"{file}: line {line_number} is not `class cx cy w h`; mend or remove it"
            ) from error
    return rows


def _class_names(folder: Path) -> dict[int, str]:
    """Read the names beside the labels or, as in `data/labels/train`, up to two folders above."""
    for place in [folder, *folder.parents][:3]:
        for file in (place / name for name in NAME_LISTS):
            if file.is_file():
                return dict(enumerate(line.strip() for line in _text(file).strip().splitlines()))
        for file in (place / "data.yaml", place / "dataset.yaml"):
            if file.is_file():
                try:
                    names = yaml.safe_load(_text(file))["names"]
                    pairs = names.items() if isinstance(names, dict) else enumerate(names)
                    return {int(number): str(name) for number, name in pairs}
                except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
                    raise InputError(f"{file}: no readable `names`; list the classes") from error
    return {}


def _page_size(labels: Path) -> tuple[float, float]:
    """Return the upright size of the image beside `labels`, or in the matching `images` folder."""
    from PIL import ExifTags, Image

    head, found, tail = labels.as_posix().rpartition("/labels/")
    for place in [labels, Path(f"{head}/images/{tail}")] if found else [labels]:
        for file in filter(Path.is_file, map(place.with_suffix, IMAGE_SUFFIXES)):
            try:
                with Image.open(file) as image:
                    turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
                    return (image.height, image.width) if turned else image.size
            except (OSError, Image.DecompressionBombError) as error:
                raise InputError(f"{file}: not a readable image; mend or remove it") from error
    return NOMINAL_PAGE
