"""`inklay edit`."""

import threading
import webbrowser
from pathlib import Path

import click

from inklay.cli import options
from inklay.cli.console import say
from inklay.core.options import ReadOptions


@click.command()
@click.argument("note", type=options.PATH, required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="0 takes any that is free.",
    show_default="8737, or the next",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.model
def edit(note: Path | None, port: int | None, no_browser: bool, model: Path | None) -> None:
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
