"""The networks that read notes: the shipped ones, or a user's own."""

from pathlib import Path
from typing import Any

import cv2

from inklay.core.errors import InputError
from inklay.core.files import read_bytes
from inklay.models.session import WEIGHTS, once, open_session

SHIPPED = WEIGHTS / "notes"
# Stored in each network's metadata. It rises when the features that a network reads change.
MODEL_FORMAT = "inklay-note-model 1"


def network_file(name: str, folder: Path | None) -> Path:
    """Return the network `name` in a user's `folder`, or the shipped one if it trained no such."""
    if folder is None:
        return SHIPPED / f"{name}.onnx"
    if not any(Path(folder).glob("*.onnx")):
        raise InputError(f"{folder}: holds no model; give a folder from `inklay notes train`")
    own = Path(folder) / f"{name}.onnx"
    return own if own.is_file() else SHIPPED / own.name


def note_network(name: str, folder: Path | None = None) -> Any:
    file = network_file(name, folder)
    return _opened(file, file.stat().st_mtime_ns)


@once
def _opened(file: Path, _changed: int) -> Any:
    data = read_bytes(file)
    try:
        session = open_session(data, threads=cv2.getNumThreads())
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{file}: the model is damaged; train or copy it again") from error
    if session.get_modelmeta().custom_metadata_map.get("format") != MODEL_FORMAT:
        raise InputError(f"{file}: not a note model of this inklay; upgrade, or train it again")
    return session
