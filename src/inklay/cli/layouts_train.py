"""The `inklay layouts train` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from inklay.cli.console import needing_train_extra, say, with_progress
from inklay.cli.layouts_io import Seed, loaded, refuse_overwriting
from inklay.core.errors import UsageError

if TYPE_CHECKING:
    from inklay.training.layouts.checkpoint import Progress


def train(
    data: Annotated[
        list[Path],
        Argument(help="COCO JSON, RICO screens, YOLO labels or inklay plans: files or folders."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model file.")] = Path("layouts.vtn"),
    val: Annotated[Path | None, Option(help="Validation layouts; else 5% are held out.")] = None,
    preset: Annotated[str, Option(help="small, paper, or gupta (no latent).")] = "small",
    epochs: Annotated[float | None, Option(help="The default budget is 30 epochs.")] = None,
    minutes: Annotated[float | None, Option(help="A budget in time on the clock.")] = None,
    cpu_minutes: Annotated[float | None, Option(help="A budget in processor time.")] = None,
    seed: Seed = 0,
    start_from: Annotated[str | None, Option(help="A model to tune: a name or a file.")] = None,
    restart: Annotated[
        bool, Option("--restart/--resume", help="What to do with an interrupted run's checkpoint.")
    ] = False,
    drop_crowds: Annotated[bool, Option("--drop-crowds", help="Skip iscrowd regions.")] = False,
    min_area: Annotated[float, Option(help="Skip boxes up to this share of the page.")] = 0.0,
    max_elements: Annotated[int | None, Option(help="Skip pages with more boxes.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Use only the first so many layouts.")] = None,
    order: Annotated[
        Literal["reading", "size", "given"] | None,
        Option(help="Default: given for plans and RICO screens, else reading."),
    ] = None,
    decoder: Literal["autoregressive", "non-autoregressive"] | None = None,
    prior: Annotated[
        Literal["fixed", "learned", "fitted"] | None,
        Option(help="A unit Gaussian, an LSTM, or (small preset) a mixture fitted afterwards."),
    ] = None,
    width: int | None = None,
    blocks: int | None = None,
    heads: int | None = None,
    latent: Annotated[int | None, Option(help="Its dimensions; 0 for none.")] = None,
    steps: Annotated[int | None, Option(help="Positions that an edge can take.")] = None,
    page_hints: Annotated[
        bool | None, Option(help="Show the decoder which edges and rows are taken.")
    ] = None,
    batch_size: Annotated[int | None, Option(help="Layouts a step, over all processes.")] = None,
    learning_rate: float | None = None,
    weight_decay: float | None = None,
    dropout: float | None = None,
    free_nats: Annotated[float | None, Option(help="KL up to this costs nothing.")] = None,
    jitter: Annotated[float | None, Option(help="The share of layouts scaled and shifted.")] = None,
    steered: Annotated[
        float | None, Option(help="The share of layouts that teach completion and given classes.")
    ] = None,
    mirror: Annotated[bool, Option("--mirror", help="Also train on mirror images.")] = False,
    bfloat16: Annotated[bool, Option("--bfloat16", help="Faster where it is built in.")] = False,
    cpu: Annotated[bool, Option("--cpu", help="Leave the GPU unused.")] = False,
) -> None:
    """Train a layout model on your own boxes."""
    from dataclasses import replace

    from inklay.core.layout import MAX_ELEMENTS
    from inklay.formats.layout_repair import Filters
    from inklay.training.layouts import recipe as recipes

    recipe = recipes.preset(
        preset,
        like=start_from,
        autoregressive=decoder and decoder == "autoregressive",
        learned_prior=prior and prior == "learned",
        fitted_prior=prior and prior == "fitted",
        width=width,
        blocks=blocks,
        heads=heads,
        latent=latent,
        steps=steps,
        page_hints=page_hints,
        order=order,
        batch_size=batch_size,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        free_nats=free_nats,
        dropout=dropout,
        jitter=jitter,
        steered=steered,
        mirror=mirror,
        bfloat16=bfloat16,
        seed=seed,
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

    def __call__(self, progress: "Progress") -> None:
        self.is_main = True
        while self.percent < int(100 * progress.share):
            self.percent = next(self.bar, 100)
        if progress.reconstruction != self.last_loss:
            self.last_loss = progress.reconstruction
            say(
                f"{progress.share:4.0%}  epoch {progress.epochs:.1f}  validation: "
                f"reconstruction {progress.reconstruction:.2f}, KL {progress.divergence:.2f}"
            )
