"""Opening ONNX networks."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime

WEIGHTS = Path(__file__).parent / "weights"


def once[**Arguments, Loaded](load: Callable[Arguments, Loaded]) -> Callable[Arguments, Loaded]:
    """Cache what `load` returns. A thread that asks while another loads it waits for that one."""
    cached: Callable[..., Loaded] = cache(load)
    locks: dict[object, threading.Lock] = {}

    def locked(*arguments: Arguments.args, **named: Arguments.kwargs) -> Loaded:
        with locks.setdefault(arguments, threading.Lock()):
            return cached(*arguments, **named)

    return locked


def open_session(model: Path | bytes, *, threads: int = 0) -> Any:
    """Return a quiet CPU session on `threads` cores, or on all of them for 0."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    # Every input has a new shape, and an arena would keep what NumPy needs next.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    # Idle threads that spin would take cores from the NumPy work between runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
