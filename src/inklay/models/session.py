"""Opening ONNX networks."""

from pathlib import Path
from typing import Any

import onnxruntime

WEIGHTS = Path(__file__).parent / "weights"


def open_session(model: Path | bytes, *, threads: int = 0) -> Any:
    """Return a quiet CPU session on `threads` cores, or on all of them for 0."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    # Idle threads that spin would take cores from the NumPy work between runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
