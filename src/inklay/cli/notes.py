"""`inklay notes`: training and scoring the networks that read notes."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inklay.cli import options
from inklay.cli.console import needing_train_extra, say, with_progress

if TYPE_CHECKING:
    from inklay.training.notes.lessons import Lessons

FEW_NOTES = 100  # fewer cannot teach a network from scratch
NETWORKS = ("grouping", "order", "grid")
PARTS = ("order", "grid", "elements", "pages", "recovery")

_folder = click.argument("folder", type=options.PATH)
_effort = click.option(
    "--effort", type=click.FloatRange(0.001, 100), default=1.0, help="Scales the number of steps."
)


@click.group()
def notes() -> None:
    """Train and score the networks that read notes.

    A FOLDER holds pictures, each with a plan of the same name.
    """


@notes.command()
@_folder
@options.output("The folder for --model.", default="inklay-model")
@click.option(
    "--only", type=click.Choice(NETWORKS), multiple=True, help="Train just this; may be repeated."
)
@click.option(
    "--tune/--from-scratch",
    default=None,
    help="Start from the shipped weights.",
    show_default=f"below {FEW_NOTES} notes",
)
@click.option("--skip-artist", multiple=True, help="Leave this artist's notes out.")
@click.option(
    "--encoder",
    type=click.Choice(["mobilenet", "vgg16"]),
    default="mobilenet",
    help="For the grid.",
)
@_effort
@options.seed
def train(
    folder: Path,
    output: Path,
    only: tuple[str, ...],
    tune: bool | None,
    skip_artist: tuple[str, ...],
    encoder: str,
    effort: float,
    seed: int,
) -> None:
    """Train on a folder's train split, or tune the shipped networks on your corrected plans."""
    lessons = _lessons(folder, skip_artist, effort, tune, seed)
    with needing_train_extra():
        from inklay.training.notes.recipe import train_notes

    # Tuning is for the default method; the paper's network would have to fetch its encoder.
    parts = only or NETWORKS[: 2 if lessons.tuning else None]
    say(f"{'tuning' if lessons.tuning else 'training'} on {len(lessons.notes)} notes")
    for file in train_notes(lessons, output, parts, seed, encoder):
        say(f"wrote {file}")


@notes.command()
@_folder
@click.option("--split", default="val", help="As named in sources.json, if any; or all.")
@click.option(
    "--only", type=click.Choice(PARTS), multiple=True, help="Score just this; may be repeated."
)
@options.model
def score(folder: Path, split: str, only: tuple[str, ...], model: Path | None) -> None:
    """Print the scores of order, elements and tidied pages, beside the baselines."""
    from inklay.evaluation.notes import score_notes

    parts = only or PARTS
    for table in score_notes(
        folder, split, parts, model, lambda n: with_progress(n, "Scoring", len(n))
    ):
        print(table)


@notes.command()
@_folder
@_effort
@options.seed
def validate(folder: Path, effort: float, seed: int) -> None:
    """Cross-validate the default order by artist, inside the train split."""
    import numpy as np

    from inklay.evaluation.note_order import bare_shapes, order_scores, order_tables

    lessons = _lessons(folder, (), effort, False, seed).with_elements()
    with needing_train_extra():
        from inklay.training.notes.order.validation import held_out_orders

    scores, labels = [], []
    for index, read in held_out_orders(lessons):
        labels.append(lessons.notes[index].plan)
        plan, ranks = bare_shapes(labels[-1])
        scores.append(order_scores(plan, ranks, {"best": np.argsort(ranks)[read]}))
    for table in order_tables(scores, labels):
        print(table)


def _lessons(
    folder: Path, skipped: tuple[str, ...], effort: float, tune: bool | None, seed: int
) -> Lessons:
    import numpy as np

    from inklay.formats.labelled import load_labelled

    labelled = load_labelled(folder, "train", skipped)
    with needing_train_extra():
        import torch

        from inklay.training.notes.lessons import Lessons

    def progress(steps: range, label: str) -> Iterable[int]:
        return with_progress(steps, label, len(steps))

    torch.manual_seed(seed)
    tuning = len(labelled) < FEW_NOTES if tune is None else tune
    return Lessons(labelled, np.random.default_rng(seed), progress, effort, tuning)
