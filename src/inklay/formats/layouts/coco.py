"""COCO JSON: detection and stuff annotations, and panoptic ones with their `segments_info`."""

from collections import Counter
from typing import Any

import msgspec
import numpy as np

from inklay.core.errors import InputError
from inklay.core.layout import Layout, LayoutSet

Id = int | str
# Enough to undo the rounding error of going from a width to an edge and back.
DECIMALS = 10


class _Image(msgspec.Struct, gc=False):
    id: Id
    width: float
    height: float
    file_name: str = ""


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id | None = None
    category_id: Id | None = None
    bbox: tuple[float | None, ...] | None = None
    iscrowd: int | bool | None = 0
    segments_info: list[_Annotation] | None = None


class _Category(msgspec.Struct):
    id: Id
    name: str

    def __post_init__(self) -> None:
        self.name = self.name.strip()


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def decode_coco(data: bytes, name: str, *, drop_crowds: bool = False) -> LayoutSet:
    """Return a layout for each image; `name` is for messages."""
    try:
        file = msgspec.json.decode(data, type=_File, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name}: not COCO JSON ({error}); it needs images, annotations and categories"
        ) from error
    labels = {str(category.id): category.name for category in file.categories}
    found: dict[str, tuple[list[str], list[tuple[float, ...]]]] = {
        str(image.id): ([], []) for image in file.images
    }
    if len(found) < len(file.images) or len(labels) < len(file.categories):
        raise InputError(f"{name}: two images or two categories share an id; give each its own")
    repairs: Counter[str] = Counter()
    for entry in file.annotations:
        page = found.get(str(entry.image_id))
        for part in [entry] if entry.segments_info is None else entry.segments_info:
            label = labels.get(str(part.category_id))
            box = [value for value in part.bbox or () if value is not None]
            if page is None:
                repairs["boxes of an unlisted image left out"] += 1
            elif label is None:
                repairs["boxes of an unknown class left out"] += 1
            elif len(box) != 4:
                repairs["annotations without a box left out"] += 1
            elif drop_crowds and part.iscrowd:
                repairs["crowd regions left out"] += 1
            else:
                x, y, width, height = box
                page[0].append(label)
                page[1].append((x, y, x + width, y + height))
    layouts = []
    for image, (names, boxes) in zip(file.images, found.values(), strict=True):
        if 0 < image.width < np.inf and 0 < image.height < np.inf:
            size = image.width, image.height
            layouts.append(Layout(tuple(names), np.array(boxes), size, image.file_name))
        else:
            repairs["pages without a size left out"] += 1
    return LayoutSet(layouts, _numbered(file.categories), repairs=repairs)


def _numbered(categories: list[_Category]) -> dict[str, int]:
    """Keep the file's ids where all are numbers. Categories of one name are one class."""
    ids = {category.name: category.id for category in reversed(categories)}
    numeric = all(str(value).isdecimal() for value in ids.values())
    names = dict.fromkeys(category.name for category in categories)
    return {name: int(ids[name]) if numeric else place for place, name in enumerate(names, 1)}


def encode_coco(layouts: LayoutSet) -> bytes:
    """Return COCO detection JSON; each image's annotations are in the order of its elements."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    boxes = np.concatenate([np.empty((0, 4)), *(layout.boxes for layout in layouts)])
    boxes[:, 2:] -= boxes[:, :2]
    rows = zip(boxes.round(DECIMALS).tolist(), boxes[:, 2:].prod(1).round(6).tolist(), strict=True)
    for number, layout in enumerate(layouts, 1):
        width, height = (int(side) if side == int(side) else float(side) for side in layout.size_wh)
        name = layout.name or f"layout-{number:05}"
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        for label, (box, area) in zip(layout.labels, rows, strict=False):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": layouts.categories[label],
                    "bbox": box,
                    "area": area,
                    "iscrowd": 0,
                }
            )
    categories = [{"id": number, "name": name} for name, number in layouts.categories.items()]
    fields = {"images": images, "annotations": annotations, "categories": categories}
    return msgspec.json.encode(fields) + b"\n"
