import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# A runner in the background ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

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


@pytest.fixture(scope="session")
def demo_plan_file():
    """The bundled note's true elements, which do not change with the models."""
    return Path(__file__).parent / "demo-plan.json"


@pytest.fixture(scope="session")
def demo(demo_plan_file):
    """The bundled note, analysed once, with its true plan."""
    import inklay
    from inklay.jobs import DEMO_NOTE
    from inklay.pipeline import open_note

    return inklay.Reading(open_note(DEMO_NOTE), inklay.load_plan(demo_plan_file))


@pytest.fixture(scope="session")
def chromium():
    """The system's Chromium, or else the one from `playwright install chromium`."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("needs Chromium; install it, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def new_browser(chromium):
    """Make browser profiles. An error on a page, or a request to elsewhere, fails the test.

    A test that expects requests to fail sets the profile's `expects_refusals`.
    """
    profiles, errors, addresses = [], [], []

    def make(**options):
        defaults = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
        profile = chromium.new_context(**defaults | options)
        profile.expects_refusals = False

        def logged(message):
            expected = profile.expects_refusals and "Failed to load resource" in message.text
            if message.type == "error" and not expected:
                errors.append(message.text)

        profile.on("console", logged)
        profile.on("weberror", lambda failure: errors.append(str(failure.error)))
        profile.on("request", lambda request: addresses.append(request.url))
        profiles.append(profile)
        return profile

    yield make
    for profile in profiles:
        profile.close()
    assert errors == []
    local = ("http://127.0.0.1:", "blob:http://127.0.0.1:", "file:", "data:")
    assert [address for address in addresses if not address.startswith(local)] == []
