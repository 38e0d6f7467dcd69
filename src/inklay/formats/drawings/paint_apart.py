"""Runs as a script: resvg's arguments as JSON on standard input, and a PNG on standard output."""

import json
import sys
from contextlib import suppress

import resvg_py

MAX_MEMORY_BYTES = 4 << 30

if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # not every system has such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin)))
