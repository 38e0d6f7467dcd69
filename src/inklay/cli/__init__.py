"""The command line: arguments, progress and messages. Commands import what they need on use."""

import os
import signal
import sys

import typer

from inklay.cli import edit, layouts, notes, present, tidy
from inklay.cli.console import say
from inklay.core.errors import InklayError
from inklay.core.files import WRITING

INTERRUPTED = 130

app = typer.Typer(
    help="Make visual notes easy to follow.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (tidy.demo, tidy.tidy, tidy.read, edit.edit, present.present, present.outline):
    app.command()(command)
app.add_typer(notes.app, name="notes")
app.add_typer(layouts.app, name="layouts")


def main() -> None:
    try:
        app(prog_name="inklay")
    except InklayError as error:
        say(f"inklay: {error}")
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        _leave_at_once()
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            _leave_at_once()
        raise


def _leave_at_once() -> None:
    """End without waiting for the notes that other threads are still working on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout.flush()
    with WRITING:
        os._exit(INTERRUPTED)
