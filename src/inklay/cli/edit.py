"""`inklay edit`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inklay.cli.console import say
from inklay.cli.tidy import ModelOption
from inklay.core.options import ReadOptions


def edit(
    note: Annotated[Path | None, Argument(metavar="[NOTE]", help="A note to open.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="0 takes any that is free. [8737, or the next]")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    model: ModelOption = None,
) -> None:
    """Correct a note in the browser."""
    from inklay.editor.server import USUAL_PORT, Editor

    editor = Editor(note, port, ReadOptions(model=model))
    print(editor.access.address, flush=True)
    if port is None and editor.access.port != USUAL_PORT:
        say(
            f"Port {USUAL_PORT} is taken. To find this work later, use --port {editor.access.port}."
        )
    say("The editor is running. Press Ctrl+C to stop it; your work stays in the browser.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[editor.access.address], daemon=True).start()
    editor.run()
