"""`inklay present` and `outline`."""

import sys
from pathlib import Path
from typing import Any

import click

from inklay.cli import options
from inklay.cli.console import say
from inklay.cli.options import PATH, one_of
from inklay.core.options import Motion, ReadOptions

_plan = click.option("--plan", type=PATH, help="Take elements, order and words from this plan.")


@click.command()
@click.argument("note", type=PATH)
@options.output("A .html, .pptx, .pdf, .gif, .webp or .mp4 file.", required=True)
@_plan
@click.option(
    "--motion",
    type=one_of(Motion),
    help="HTML can zoom or reveal; a film can reveal, or glide to the tidied page.",
)
@click.option("--tidied", is_flag=True, help="Show the tidied page, not the note as it was drawn.")
@options.detail
@options.model
def present(
    note: Path, output: Path, plan: Path | None, motion: Motion | None, tidied: bool, **reading: Any
) -> None:
    """Walk an audience through a note, step by step."""
    from inklay.presenting import files

    wanted = ReadOptions(**reading)
    files.present(note, output, plan=plan, motion=motion, tidied=tidied, options=wanted)
    say(f"wrote {output}")


@click.command()
@click.argument("note", type=PATH)
@options.output("A .md file, with pictures.", show_default="standard output, words only")
@_plan
@options.detail
@options.model
def outline(note: Path, output: Path | None, plan: Path | None, **reading: Any) -> None:
    """Write a note's words and pictures in order, as Markdown."""
    from inklay.presenting import files

    text = files.outline(note, output, plan=plan, options=ReadOptions(**reading))
    if output is None:
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        say(f"wrote {output}")
