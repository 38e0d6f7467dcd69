"""`inklay notes`: training and scoring the networks that read notes."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from inklay.cli.console import needing_train_extra, say, with_progress
from inklay.cli.tidy import ModelOption

if TYPE_CHECKING:
    from inklay.training.notes.lessons import Lessons

app = Typer(help="Train and score the networks that read notes.", no_args_is_help=True)

Folder = Annotated[Path, Argument(help="Pictures, each with a plan of the same name.")]
Effort = Annotated[float, Option(min=0.001, max=100, help="Scales the number of steps.")]
Seed = Annotated[int, Option(min=0)]
FEW_NOTES = 100  # fewer cannot teach a network from scratch

Network = StrEnum("Network", ("grouping", "order", "grid"))
Part = StrEnum("Part", ("order", "grid", "elements", "pages", "recovery"))


@app.command()
def train(
    folder: Folder,
    output: Annotated[Path, Option("--output", "-o", help="The folder for --model.")] = Path(
        "inklay-model"
    ),
    only: Annotated[list[Network] | None, Option(help="Train just this; may be repeated.")] = None,
    tune: Annotated[
        bool | None,
        Option(
            "--tune/--from-scratch",
            help=f"Start from the shipped weights. [below {FEW_NOTES} notes]",
        ),
    ] = None,
    skip_artist: Annotated[list[str] | None, Option(help="Leave this artist's notes out.")] = None,
    encoder: Annotated[Literal["mobilenet", "vgg16"], Option(help="For the grid.")] = "mobilenet",
    effort: Effort = 1.0,
    seed: Seed = 0,
) -> None:
    """Train on a folder's train split, or tune the shipped networks on your corrected plans."""
    lessons = _lessons(folder, skip_artist or [], effort, tune, seed)
    with needing_train_extra():
        from inklay.training.notes.recipe import train_notes

    # Tuning is for the default method; the paper's network would have to fetch its encoder.
    parts = only or list(Network)[: 2 if lessons.tuning else None]
    say(f"{'tuning' if lessons.tuning else 'training'} on {len(lessons.notes)} notes")
    for file in train_notes(lessons, output, parts, seed, encoder):
        say(f"wrote {file}")


@app.command()
def score(
    folder: Folder,
    split: Annotated[str, Option(help="As named in sources.json, if any; or all.")] = "val",
    only: Annotated[list[Part] | None, Option(help="Score just this; may be repeated.")] = None,
    model: ModelOption = None,
) -> None:
    """Print the scores of order, elements and tidied pages, beside the baselines."""
    from inklay.evaluation.notes import score_notes

    parts = only or list(Part)
    for table in score_notes(
        folder, split, parts, model, lambda n: with_progress(n, "Scoring", len(n))
    ):
        print(table)


@app.command()
def validate(folder: Folder, effort: Effort = 1.0, seed: Seed = 0) -> None:
    """Cross-validate the default order by artist, inside the train split."""
    import numpy as np

    from inklay.evaluation.note_order import bare_shapes, order_scores, order_tables

    lessons = _lessons(folder, [], effort, False, seed).with_elements()
    with needing_train_extra():
        from inklay.training.notes.validation import held_out_orders

    scores, labels = [], []
    for index, read in held_out_orders(lessons):
        labels.append(lessons.notes[index].plan)
        plan, ranks = bare_shapes(labels[-1])
        scores.append(order_scores(plan, ranks, {"best": np.argsort(ranks)[read]}))
    for table in order_tables(scores, labels):
        print(table)


def _lessons(
    folder: Path, skipped: list[str], effort: float, tune: bool | None, seed: int
) -> "Lessons":
    import numpy as np

    from inklay.formats.labelled import load_labelled

    notes = load_labelled(folder, "train", skipped)
    with needing_train_extra():
        import torch

        from inklay.training.notes.lessons import Lessons

    def progress(steps: range, label: str) -> Iterable[int]:
        return with_progress(steps, label, len(steps))

    torch.manual_seed(seed)
    tuning = len(notes) < FEW_NOTES if tune is None else tune
    return Lessons(notes, np.random.default_rng(seed), progress, effort, tuning)
