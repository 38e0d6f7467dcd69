"""`inklay tidy`, `read` and `demo`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from inklay.cli.console import say, with_progress
from inklay.core.errors import InklayError
from inklay.core.options import Arrangement, Detail, Guides, Method, ReadOptions, Segmenter

if TYPE_CHECKING:
    from inklay.jobs import Job, Outcome

Notes = Annotated[list[Path], Argument(metavar="NOTE...", help="Notes, or folders of them.")]
SegmentOption = Annotated[Segmenter, Option(help="How to find the elements.")]
DetailOption = Annotated[Detail, Option(help="How large the elements are.")]
MethodOption = Annotated[Method, Option(help="How to order them.")]
ModelOption = Annotated[Path | None, Option(help="A folder from `inklay notes train`.")]


def tidy(
    notes: Notes,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Its suffix sets the format. [NAME.tidy.EXT]")
    ] = None,
    size: Annotated[
        str | None, Option(help="same, phone, slide, a4, square or WxH. [same]")
    ] = None,
    path: Annotated[
        str | None,
        Option(help="auto, rows, columns, snake, radial, or cells as 1,2,3,6,5,4,7,8,9. [auto]"),
    ] = None,
    guides: Annotated[Guides | None, Option(help="What shows the path. [auto]")] = None,
    plan: Annotated[Path | None, Option(help="Take elements and order from this plan.")] = None,
    save_plan: Annotated[Path | None, Option(help="Write the plan here too.")] = None,
    keep_marks: Annotated[
        bool, Option("--keep-marks", help="Keep arrows, dividers and borders as content.")
    ] = False,
    seed: Annotated[int | None, Option(help="Another seed gives a slightly other page.")] = None,
    segment: SegmentOption = "best",
    detail: DetailOption = "normal",
    method: MethodOption = "best",
    model: ModelOption = None,
) -> None:
    """Lay a note's ink out along a clear path."""
    Arrangement(size or "same", path or "auto", guides or "auto", seed or 0)  # refuses bad values
    from inklay.batch import jobs_for
    from inklay.jobs import run_tidy

    options = ReadOptions(segment, detail, method, model)
    wishes = {"size": size, "path": path, "guides": guides, "seed": seed}
    run = partial(run_tidy, options=options, wishes=wishes, keep_marks=keep_marks)
    _run(jobs_for(notes, output, plan, save_plan), run, "Tidying")


def read(
    notes: Notes,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The plan file. [standard output]")
    ] = None,
    elements: Annotated[Path | None, Option(help="Order the elements of this plan.")] = None,
    show: Annotated[Path | None, Option(help="Draw the elements and their path here.")] = None,
    segment: SegmentOption = "best",
    detail: DetailOption = "normal",
    method: MethodOption = "best",
    model: ModelOption = None,
) -> None:
    """Find a note's elements, their words and their order."""
    from inklay.batch import jobs_for
    from inklay.jobs import run_read

    run = partial(run_read, options=ReadOptions(segment, detail, method, model))
    _run(jobs_for(notes, output, elements, show), run, "Reading")


def demo(
    output: Annotated[Path, Option("--output", "-o", help="The picture to write.")] = Path(
        "inklay-demo.png"
    ),
) -> None:
    """Tidy a bundled note and write a before/after picture."""
    from inklay.jobs import run_demo

    say(f"{run_demo(output)}; wrote {output}")


def _run(jobs: list["Job"], run: Callable[["Job"], "Outcome"], label: str) -> None:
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
    raise typer.Exit(status)
