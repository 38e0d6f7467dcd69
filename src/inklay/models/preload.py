"""Opening the networks on a spare core, while the page is decoded and analysed."""

import threading
from contextlib import suppress

from inklay.core.errors import InklayError
from inklay.core.options import ReadOptions
from inklay.models.notes import note_network
from inklay.models.ocr import load_detector, load_reader


def load_detector_ahead() -> None:
    threading.Thread(target=load_detector).start()


def load_rest_ahead(options: ReadOptions, *, reader: bool) -> None:
    """Start opening what grouping and ordering will need, in the order of use.

    Call it once the text is detected, which takes all the cores and most of the memory.
    """

    def load() -> None:
        with suppress(InklayError):  # the stage that needs a bad model reports it
            if options.segment == "best":
                note_network("grouping", options.model)
            if options.method == "best":
                if reader:
                    load_reader()
                note_network("order-encoder", options.model)
                note_network("order-pointer", options.model)

    threading.Thread(target=load).start()
