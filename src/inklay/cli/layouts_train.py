"""The `inklay layouts train` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import Choice, option

from inklay.cli import options
from inklay.cli.console import needing_train_extra, say, with_progress
from inklay.cli.layouts_io import loaded, refuse_overwriting
from inklay.core.errors import UsageError

if TYPE_CHECKING:
    from inklay.training.layouts.checkpoint import Progress


@click.command()
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@options.output("The model file.", default="layouts.vtn")
@option("--val", type=options.PATH, help="Validation layouts; else 5% are held out.")
@option("--preset", default="small", help="small, paper, or gupta (no latent).")
@option("--epochs", type=float, help="The default budget is 30 epochs.")
@option("--minutes", type=float, help="A budget in time on the clock.")
@option("--cpu-minutes", type=float, help="A budget in processor time.")
@options.seed
@option("--start-from", help="A model to tune: a name or a file.")
@option("--restart/--resume", help="What to do with an interrupted run's checkpoint.")
@option("--drop-crowds", is_flag=True, help="Skip iscrowd regions.")
@option("--min-area", default=0.0, help="Skip boxes up to this share of the page.")
@option("--max-elements", type=int, help="Skip pages with more boxes.")
@option("--limit", type=click.IntRange(1), help="Use only the first so many layouts.")
@option(
    "--order",
    type=Choice(["reading", "size", "given"]),
    show_default="given for plans and RICO screens, else reading",
)
@option("--decoder", type=Choice(["autoregressive", "non-autoregressive"]))
@option(
    "--prior",
    type=Choice(["fixed", "learned", "fitted"]),
    help="A unit Gaussian, an LSTM, or (small preset) a mixture fitted afterwards.",
)
@option("--width", type=int)
@option("--blocks", type=int)
@option("--heads", type=int)
@option("--latent", type=int, help="Its dimensions; 0 for none.")
@option("--steps", type=int, help="Positions that an edge can take.")
@option(
    "--page-hints/--no-page-hints",
    default=None,
    help="Show the decoder which edges and rows are taken.",
)
@option("--batch-size", type=int, help="Layouts a step, over all processes.")
@option("--learning-rate", type=float)
@option("--weight-decay", type=float)
@option("--dropout", type=float)
@option("--free-nats", type=float, help="KL up to this costs nothing.")
@option("--jitter", type=float, help="The share of layouts scaled and shifted.")
@option("--steered", type=float, help="The share of layouts that teach completion and classes.")
@option("--mirror", is_flag=True, help="Also train on mirror images.")
@option("--bfloat16", is_flag=True, help="Faster where it is built in.")
@option("--cpu", is_flag=True, help="Leave the GPU unused.")
def train(
    data: tuple[Path, ...],
    output: Path,
    val: Path | None,
    preset: str,
    epochs: float | None,
    minutes: float | None,
    cpu_minutes: float | None,
    start_from: str | None,
    restart: bool,
    drop_crowds: bool,
    min_area: float,
    max_elements: int | None,
    limit: int | None,
    decoder: str | None,
    prior: str | None,
    cpu: bool,
    **settings: Any,
) -> None:
    """Train a layout model on your own boxes.

    DATA is COCO JSON, RICO screens, YOLO labels or inklay plans: files or folders.
    """
    from dataclasses import replace

    from inklay.core.layout import MAX_ELEMENTS
    from inklay.formats.layouts.repair import Filters
    from inklay.training.layouts import recipe as recipes

    recipe = recipes.preset(
        preset,
        like=start_from,
        autoregressive=decoder and decoder == "autoregressive",
        learned_prior=prior and prior == "learned",
        fitted_prior=prior and prior == "fitted",
        **settings,
    )
    budget = recipes.Budget(epochs, minutes, cpu_minutes)
    filters = Filters(drop_crowds, min_area, MAX_ELEMENTS if max_elements is None else max_elements)
    refuse_overwriting(output, *data, val, start_from)
    if output.is_dir():
        raise UsageError(f"{output}: a folder; name the model's file, such as {output}/model.vtn")
    layouts = loaded(*data, filters=filters)
    layouts = replace(layouts, layouts=layouts.layouts[:limit])
    validation = None if val is None else loaded(val, filters=filters)
    with needing_train_extra():
        from inklay.training.layouts import trainer

    job = trainer.Job(layouts, output, validation, start_from, restart, cpu)
    if job.checkpoint.is_file() and not restart:
        say(f"resuming from {job.checkpoint}")
    reporter = _Reporter()
    best = trainer.train(job, recipe, budget, reporter).best
    if reporter.is_main and best:
        say(f"wrote {output}: reconstruction {best[0]:.2f} and KL {best[1]:.2f} nats a layout")


class _Reporter:
    """Moves the progress bar, and prints a line after each validation."""

    def __init__(self) -> None:
        self.is_main = False
        self.bar = iter(with_progress(range(100), "Training"))
        self.percent = -1
        self.last_loss: float | None = None

    def __call__(self, progress: Progress) -> None:
        self.is_main = True
        while self.percent < int(100 * progress.share):
            self.percent = next(self.bar, 100)
        if progress.reconstruction != self.last_loss:
            self.last_loss = progress.reconstruction
            say(
                f"{progress.share:4.0%}  epoch {progress.epochs:.1f}  validation: "
                f"reconstruction {progress.reconstruction:.2f}, KL {progress.divergence:.2f}"
            )
