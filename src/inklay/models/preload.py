"""Opening the networks on a spare core, while the first page is decoded and analysed."""

import threading
from contextlib import suppress

from inklay.core.errors import InklayError
from inklay.core.options import ReadOptions
from inklay.models.notes import note_network
from inklay.models.ocr import load_detector, load_reader


def load_ahead(options: ReadOptions) -> None:
    """Start opening what finding and ordering elements will need, in the order of use."""

    def load() -> None:
        load_detector()
        with suppress(InklayError):  # the stage that needs a bad model reports it
            if options.segment == "best":
                note_network("grouping", options.model)
            if options.method == "best":
                load_reader()
                note_network("order-encoder", options.model)
                note_network("order-pointer", options.model)

    threading.Thread(target=load).start()
