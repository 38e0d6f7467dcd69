import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of public sample files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the sample files in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def run_inklay():
    """Run the command in a process of its own, as a user would."""

    def run(*arguments, cwd=None):
        command = [sys.executable, "-m", "inklay", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)

    return run
