"""`inklay present` and `outline`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inklay.cli.console import say
from inklay.cli.tidy import DetailOption, ModelOption
from inklay.core.options import Motion, ReadOptions

NoteArgument = Annotated[Path, Argument(metavar="NOTE", help="A note, with all its pages.")]
PlanOption = Annotated[Path | None, Option(help="Take elements, order and words from this plan.")]


def present(
    note: NoteArgument,
    output: Annotated[
        Path, Option("--output", "-o", help="A .html, .pptx, .pdf, .gif, .webp or .mp4 file.")
    ],
    plan: PlanOption = None,
    motion: Annotated[
        Motion | None,
        Option(help="HTML can zoom or reveal; a film can reveal, or glide to the tidied page."),
    ] = None,
    tidied: Annotated[
        bool, Option("--tidied", help="Show the tidied page, not the note as it was drawn.")
    ] = False,
    detail: DetailOption = "normal",
    model: ModelOption = None,
) -> None:
    """Walk an audience through a note, step by step."""
    from inklay.presenting import files

    options = ReadOptions(detail=detail, model=model)
    files.present(note, output, plan=plan, motion=motion, tidied=tidied, options=options)
    say(f"wrote {output}")


def outline(
    note: NoteArgument,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .md file, with pictures. [standard output, words only]"),
    ] = None,
    plan: PlanOption = None,
    detail: DetailOption = "normal",
    model: ModelOption = None,
) -> None:
    """Write a note's words and pictures in order, as Markdown."""
    from inklay.presenting import files

    text = files.outline(note, output, plan=plan, options=ReadOptions(detail=detail, model=model))
    if output is None:
        sys.stdout.buffer.write(text.encode(errors="replace"))
    else:
        say(f"wrote {output}")
