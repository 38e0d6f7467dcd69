"""`inklay tidy`, `read` and `demo`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inklay.cli import options
from inklay.cli.console import say, with_progress
from inklay.cli.options import PATH, one_of
from inklay.core.errors import InklayError
from inklay.core.options import Arrangement, Guides, ReadOptions

if TYPE_CHECKING:
    from inklay.jobs import Job, Outcome

_notes = click.argument("notes", metavar="NOTE...", type=PATH, nargs=-1, required=True)


@click.command()
@_notes
@options.output("Its suffix sets the format.", show_default="NAME.tidy.EXT")
@click.option("--size", help="same, phone, slide, a4, square or WxH.", show_default="same")
@click.option(
    "--path",
    help="auto, rows, columns, snake, radial, or cells as 1,2,3,6,5,4,7,8,9.",
    show_default="auto",
)
@click.option("--guides", type=one_of(Guides), help="What shows the path.", show_default="auto")
@click.option("--plan", type=PATH, help="Take elements and order from this plan.")
@click.option("--save-plan", type=PATH, help="Write the plan here too.")
@click.option("--keep-marks", is_flag=True, help="Keep arrows, dividers and borders as content.")
@click.option("--seed", type=int, help="Another seed gives a slightly other page.")
@options.segment
@options.detail
@options.method
@options.model
def tidy(
    notes: tuple[Path, ...],
    output: Path | None,
    size: str | None,
    path: str | None,
    guides: Guides | None,
    plan: Path | None,
    save_plan: Path | None,
    keep_marks: bool,
    seed: int | None,
    **reading: Any,
) -> None:
    """Lay a note's ink out along a clear path. A NOTE may be a folder of them."""
    Arrangement(size or "same", path or "auto", guides or "auto", seed or 0)  # refuses bad values
    from inklay.batch import jobs_for
    from inklay.jobs import run_tidy

    wishes = {"size": size, "path": path, "guides": guides, "seed": seed}
    run = partial(run_tidy, options=ReadOptions(**reading), wishes=wishes, keep_marks=keep_marks)
    _run(jobs_for(notes, output, plan, save_plan), run, "Tidying")


@click.command()
@_notes
@options.output("The plan file.", show_default="standard output")
@click.option("--elements", type=PATH, help="Order the elements of this plan.")
@click.option("--show", type=PATH, help="Draw the elements and their path here.")
@options.segment
@options.detail
@options.method
@options.model
def read(
    notes: tuple[Path, ...],
    output: Path | None,
    elements: Path | None,
    show: Path | None,
    **reading: Any,
) -> None:
    """Find a note's elements, their words and their order."""
    from inklay.batch import jobs_for
    from inklay.jobs import run_read

    run = partial(run_read, options=ReadOptions(**reading))
    _run(jobs_for(notes, output, elements, show), run, "Reading")


@click.command()
@options.output("The picture to write.", default="inklay-demo.png")
def demo(output: Path) -> None:
    """Tidy a bundled note and write a before/after picture."""
    from inklay.jobs import run_demo

    say(f"{run_demo(output)}; wrote {output}")


def _run(jobs: list[Job], run: Callable[[Job], Outcome], label: str) -> None:
    from inklay.batch import run_all
    from inklay.formats.plan_file import encode_plan

    status = 0
    results = run_all(jobs, run)
    for result in with_progress(results, label, len(jobs)) if len(jobs) > 1 else results:
        if isinstance(result, InklayError):
            say(f"inklay: {result}")
            status = status or result.exit_status
            continue
        if result.output is None:
            sys.stdout.buffer.writelines(map(encode_plan, result.plans))
            continue
        *earlier, last = result.report
        for line in earlier:
            say(line)
        say(f"{last}; wrote {result.written}")
    raise click.exceptions.Exit(status)
