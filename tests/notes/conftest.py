import numpy as np
import pytest
from PIL import Image

from inklay.jobs import DEMO_NOTE
from inklay.metrics.elements import score_elements, scored_ink


@pytest.fixture(scope="session")
def demo_picture():
    return Image.open(DEMO_NOTE).convert("RGB")


@pytest.fixture(scope="session")
def agreement(demo, demo_picture):
    """Score a plan of the demo note, at any size, against its true elements."""
    ink = scored_ink(demo_picture)
    return lambda plan: score_elements(ink, demo.plan, plan)


@pytest.fixture(scope="session")
def ink_amount():
    """How much ink a picture holds, as its summed distance from the paper's colour."""

    def amount(picture):
        pixels = np.asarray(picture.convert("RGB"), int)
        strength = np.abs(pixels - np.median(pixels[::4, ::4], axis=(0, 1))).max(axis=2)
        return strength[strength > 12].sum()

    return amount
