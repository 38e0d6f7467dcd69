"""New Excalidraw elements: pictures of a note's elements, and guides."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any

import numpy as np

from inklay.core.arrays import Floats
from inklay.core.boxes import grown
from inklay.core.colours import Colour, hex_colour
from inklay.core.drawing import Sign
from inklay.formats.drawings.markup import data_url

Fields = dict[str, Any]


def picture_scene(pictures: Iterable[tuple[bytes, Floats, str]], paper: Colour) -> Fields:
    """Return a scene of PNG files, each with its box and its words, stacked in this order."""
    elements, files = [], {}
    for number, (png, box, words) in enumerate(pictures, 1):
        file_id = hashlib.sha1(png, usedforsecurity=False).hexdigest()
        files[file_id] = {"id": file_id, "mimeType": "image/png", "dataURL": data_url(png)}
        fields = {"fileId": file_id, "status": "saved", "scale": [1, 1]}
        told = {"customData": {"order": number, "text": words}}
        elements.append(_element("image", f"element-{number}", box, fields | told))
    return {
        "type": "excalidraw",
        "version": 2,
        "source": "inklay",
        "elements": elements,
        "appState": {"viewBackgroundColor": hex_colour(paper)},
        "files": files,
    }


def sign_elements(signs: Iterable[Sign], taken: Collection[str]) -> list[Fields]:
    names = (name for n in count(1) if (name := f"guide-{n}") not in taken)
    elements = []
    for sign in signs:
        line, colour, name = sign.lines[0], hex_colour(sign.colour), next(names)
        if not sign.label:
            box = np.append(line[0], line[0] + np.ptp(line, axis=0))
            arrow = {"points": (line - line[0]).round(2).tolist(), "endArrowhead": "arrow"}
            style = {"strokeColor": colour, "strokeWidth": sign.size}
            elements.append(_element("arrow", name, box, arrow | style))
            continue
        middle, group = np.tile(line[0], 2), {"groupIds": [f"{name}-group"]}
        disc = group | {"backgroundColor": colour}
        text = {"text": sign.label, "originalText": sign.label, "strokeColor": "#ffffff"}
        font = {"fontSize": sign.size, "fontFamily": 2, "lineHeight": 1.15, "textAlign": "center"}
        extent = sign.size * np.array([0.56 * len(sign.label), 1.15]) / 2
        elements += [
            _element("ellipse", name, grown(middle, sign.size), disc),
            _element("text", next(names), middle + np.append(-extent, extent), group | text | font),
        ]
    return elements


def _element(kind: str, name: str, box: Floats, fields: Fields) -> Fields:
    left, top, right, bottom = map(float, box)
    return {
        "id": name,
        "type": kind,
        "x": left,
        "y": top,
        "width": right - left,
        "height": bottom - top,
        "angle": 0,
        "strokeColor": "transparent",
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "strokeWidth": 1,
        "strokeStyle": "solid",
        "roughness": 0,
        "opacity": 100,
        "groupIds": [],
        "seed": 1,
        "version": 1,
        "versionNonce": 0,
        "isDeleted": False,
    } | fields
