"""The command line: arguments, progress and messages. Commands import what they need on use."""

import gc
import os
import signal
import sys

import click

from inklay.cli import edit, layouts, notes, present, tidy
from inklay.cli.console import say
from inklay.core.errors import InklayError
from inklay.core.files import WRITING

INTERRUPTED = 130


@click.group(
    commands=[
        *(tidy.demo, tidy.tidy, tidy.read, edit.edit, present.present, present.outline),
        *(notes.notes, layouts.layouts),
    ],
    context_settings={"show_default": True},
)
@click.version_option(package_name="inklay")
def app() -> None:
    """Make visual notes easy to follow."""


def main() -> None:
    gc.set_threshold(100_000)  # importing makes many objects and next to no garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a kill also clears up its drafts
    try:
        status = app.main(prog_name="inklay", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "inklay"
        say(f"inklay: {error.format_message()} See `{command} --help`.")
        status = error.exit_code
    except InklayError as error:
        say(f"inklay: {error}")
        status = error.exit_status
    except KeyboardInterrupt, click.Abort:
        _leave_at_once()
    if "onnx" not in sys.modules:  # after training, it would report what is left as leaks
        gc.freeze()  # spares the interpreter a last search for garbage
    sys.exit(status)


def _leave_at_once() -> None:
    """End without waiting for the notes that other threads are still working on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout.flush()
    with WRITING:
        os._exit(INTERRUPTED)
