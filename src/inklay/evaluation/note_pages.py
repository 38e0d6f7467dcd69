"""What tidying promises of a page: no faults, writing of a good size, a clear path, every word."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import cv2
import numpy as np
from PIL import Image

from inklay.arrange.page import arrange
from inklay.core.boxes import xy_cut_order
from inklay.core.options import FIXED_SIZES, NAMED_PATHS, Arrangement
from inklay.core.plan import Plan
from inklay.evaluation.tables import Scores, Table, estimate, gathered
from inklay.metrics.order import edit_similarity
from inklay.metrics.pages import page_faults, page_scale
from inklay.results import Tidied

SIZES = ("same", "phone", *FIXED_SIZES)
PATHS = (*NAMED_PATHS, "1,4,7,8,5,2,3,6,9")
FAULTS = "Pages with an overlap, an overflow or a stretched element", "Figure"
SCALE = "Median scale on the same page", "Figure"


def score_pages(labelled: Plan, tidied: Tidied) -> Scores:
    """`labelled` accounts for all the ink; `tidied` is the fully automatic result."""
    pages = {(s, p): arrange(labelled, Arrangement(s, p)) for s, p in product(SIZES, PATHS)}
    scores = {
        FAULTS: float(sum(bool(page_faults(page)) for page in [*pages.values(), tidied.plan])),
        SCALE: page_scale(pages["same", "auto"]),
    }
    for path in ("rows", "columns"):
        followed = edit_similarity(xy_cut_order(pages["same", path].targets))
        scores[f"The widest-gap reader follows {path}", "Figure"] = followed
    if labelled.width > labelled.height:
        scores["Writing on a phone against the shrunk note", "Figure"] = page_scale(
            pages["phone", "auto"]
        )
    picture = tidied.note.page.picture
    rescaled = picture.resize(
        np.ceil(np.multiply(picture.size, page_scale(tidied.plan))).astype(int).tolist(),
        Image.Resampling.LANCZOS,
    )
    written = _words(picture)
    if readable := len(written & _words(rescaled)):
        kept = len(written & _words(tidied.picture))
        scores["Words kept by an automatic tidy", "Figure"] = 100 * kept / readable
    return scores


def pages_table(notes: Sequence[Scores]) -> Table:
    values = gathered(notes)
    cells = {key: estimate(found, digits=1 + (found.mean() < 10)) for key, found in values.items()}
    cells[FAULTS] = f"{values[FAULTS].sum():.0f} of {len(notes) * (len(SIZES) * len(PATHS) + 1)}"
    cells[SCALE] += f"; the median note {np.median(values[SCALE]):.2f}"
    return Table("Tidied pages", cells)


@cache
def _stock_reader() -> Any:
    """Return RapidOCR as it comes. inklay's own use of it scales every picture to one size, so a
    rescaled copy would be misread exactly as the note is, and set a bar that no move can meet.
    """
    from rapidocr import RapidOCR

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": cv2.getNumThreads()}
    return RapidOCR(params={"Global.use_cls": False, "Global.log_level": "error", **threads})


def _words(picture: Image.Image) -> set[str]:
    """Return the words of four or more letters that OCR reads."""
    text = " ".join(_stock_reader()(picture).txts or ())
    return set(re.findall(r"[^\W\d_]{4,}", text.lower()))
