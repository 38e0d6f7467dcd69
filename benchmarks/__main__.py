"""Time every feature: `python -m benchmarks`, or `python -m benchmarks notes editor` for some."""

import subprocess
import sys
from pathlib import Path

for name in sys.argv[1:] or ("notes", "editor", "drawings", "layouts", "refusals"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
