"""Reading layouts from a file or folder, in whichever format they are."""

import codecs
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from inklay.core.errors import InputError
from inklay.core.files import MAX_FILE_BYTES, StrPath, read_bytes
from inklay.core.layout import Layout, LayoutSet, merged_categories
from inklay.core.plan import PLAN_FORMAT, Plan, Role
from inklay.formats.layouts.coco import decode_coco
from inklay.formats.layouts.rico import decode_rico
from inklay.formats.plan_file import decode_plan

FORMATS = "COCO JSON, RICO's semantic JSON, YOLO labels or inklay plans"
ROLES = {role: number for number, role in enumerate(get_args(Role), 1)}


def read_layouts(*paths: StrPath, drop_crowds: bool = False) -> LayoutSet:
    """Return the layouts in files and folders, with every box as it is stored.

    Several COCO files that list an image under one name, as the things and the stuff of COCO-Stuff
    do, give one layout for it.
    """
    sets = [found for path in paths for found in _read_path(Path(path), drop_crowds)]
    return sets[0] if len(sets) == 1 else _joined(sets)


def layout_of_plan(plan: Plan, name: str = "") -> Layout:
    """Return a plan's elements, in reading order, with their roles as classes."""
    boxes = np.array([element.box for element in plan.elements])
    roles = tuple(element.role for element in plan.elements)
    return Layout(roles, boxes, (plan.width, plan.height), name)


def _read_path(path: Path, drop_crowds: bool) -> list[LayoutSet]:
    from inklay.formats.layouts.yolo import is_label_file, read_yolo

    if not path.is_dir():
        is_yolo = path.suffix.lower() == ".txt"
        found = read_yolo([path]) if is_yolo else _read_json(path, drop_crowds)
        if found is None:
            raise InputError(f"{path}: no layouts in it; give {FORMATS}")
        return [found]
    files = sorted(
        file
        for file in path.rglob("*")
        if not any(part.startswith(".") for part in file.relative_to(path).parts) and file.is_file()
    )
    documents = [file for file in files if file.name.lower().endswith((".json", ".json.gz"))]
    splits = {file.name.split(".")[0] for file in documents} & {"train", "val", "test"}
    if len(splits) > 1:
        raise InputError(f"{path}: holds the splits {', '.join(sorted(splits))}; name one file")
    read = [_read_json(file, drop_crowds) for file in documents]
    sets = [found for found in read if found is not None]
    if not sets and (labels := list(filter(is_label_file, files))):
        return [read_yolo(labels)]
    if not sets:
        raise InputError(f"{path}: no layouts in this folder; give {FORMATS}")
    if others := len(read) - len(sets):
        sets.append(LayoutSet([], {}, True, {"JSON files without layouts left out": others}))
    return sets


def _read_json(file: Path, drop_crowds: bool) -> LayoutSet | None:
    data = read_bytes(file)
    try:
        if file.suffix.lower() == ".gz":
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"{file}: unpacks to more than 1 GB; split it")
        data = data.removeprefix(codecs.BOM_UTF8)
        fields = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        return None
    except (
        OSError,
        EOFError,
        zlib.error,
        msgspec.DecodeError,
        ValueError,
        RecursionError,
    ) as error:
        raise InputError(f"{file}: damaged, or not JSON ({error}); give {FORMATS}") from error
    if "annotations" in fields or "images" in fields:
        return decode_coco(data, str(file), drop_crowds=drop_crowds)
    if PLAN_FORMAT.encode() in bytes(fields.get("format", b"")):
        return LayoutSet([layout_of_plan(decode_plan(data, str(file)), str(file))], ROLES, True)
    if "bounds" in fields:
        return LayoutSet.of([replace(decode_rico(data, str(file)), name=str(file))], ordered=True)
    return None


def _joined(sets: Sequence[LayoutSet]) -> LayoutSet:
    categories = merged_categories(found.categories for found in sets)
    layouts: list[Layout] = []
    earlier: dict[tuple[str, tuple[float, float]], int] = {}
    seen_classes: set[str] = set()
    for found in sets:
        # Files with classes in common are separate data sets, whatever their images are called.
        same_images = earlier.copy() if seen_classes.isdisjoint(found.categories) else {}
        seen_classes.update(found.categories)
        for layout in found:
            key = layout.name, layout.size_wh
            if layout.name and key in same_images:
                first = layouts[earlier[key]]
                boxes = np.concatenate([first.boxes, layout.boxes])
                layouts[earlier[key]] = replace(
                    first, labels=first.labels + layout.labels, boxes=boxes
                )
            else:
                earlier[key] = len(layouts)
                layouts.append(layout)
    repairs = sum((Counter(found.repairs) for found in sets), Counter[str]())
    return LayoutSet(layouts, categories, all(found.ordered for found in sets), repairs)
