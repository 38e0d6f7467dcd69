"""The `inklay layouts` commands."""

from pathlib import Path

import click

from inklay.cli import layouts_io as io
from inklay.cli import options
from inklay.cli.console import say, with_progress
from inklay.cli.layouts_train import train
from inklay.cli.options import PATH
from inklay.core.errors import UsageError

HEAT_MAP_SAMPLES = 1000
NEAREST_SAMPLES = 8
FRAMES_IN_A_ROW = 8
VIEWS = ("attention", "centres", "nearest", "latents")

_model = click.argument("model")
_output = options.output("A .json, .png or .svg file; else JSON to standard output.")
_classes = click.option("--classes", default="", help="The boxes to place, as in figure=1,text=3.")
_count = click.option("--count", type=int, help="How many boxes to place, --classes among them.")
_temperature = click.option("--temperature", default=1.0, help="Below 1 is tidier and less varied.")
_top_p = click.option(
    "--top-p", type=float, help="Draw only from the likeliest choices, to this share."
)


@click.group(commands=[train])
def layouts() -> None:
    """Learn and generate layouts.

    A MODEL is publaynet, doclaynet, coco, notes, or a model file.
    """


@layouts.command()
@_model
@click.option("-n", default=16, help="How many layouts.")
@_output
@_classes
@_count
@click.option("--size", help="The page, as WxH; else as in training.")
@_temperature
@_top_p
@options.seed
def sample(
    model: str,
    n: int,
    output: Path | None,
    classes: str,
    count: int | None,
    size: str | None,
    temperature: float,
    top_p: float | None,
    seed: int,
) -> None:
    """Make new layouts."""
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import LayoutModel, Wish

    io.prepare_output(output, n, model)
    wish, sampling = Wish(io.class_counts(classes), count), Sampling(temperature, top_p)
    size_wh = io.width_and_height(size)
    pages = LayoutModel(model).sample(n, wish=wish, size_wh=size_wh, sampling=sampling, seed=seed)
    io.deliver(pages, output)


@layouts.command()
@_model
@click.argument("partial", type=PATH)
@click.option("-n", type=click.IntRange(1), default=1, help="How many completions of each.")
@_output
@_classes
@_count
@_temperature
@_top_p
@click.option("--tries", type=int, help="Draws for a completion that overlaps.", show_default="8")
@options.seed
def complete(
    model: str,
    partial: Path,
    n: int,
    output: Path | None,
    classes: str,
    count: int | None,
    temperature: float,
    top_p: float | None,
    tries: int | None,
    seed: int,
) -> None:
    """Add boxes to PARTIAL layouts, whose own boxes stay exactly as they are."""
    from inklay.formats.layouts.repair import read_exactly
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import TRIES, LayoutModel, Wish

    pages = read_exactly(partial)
    io.prepare_output(output, n * len(pages), model, partial)
    wish, sampling = Wish(io.class_counts(classes), count), Sampling(temperature, top_p)
    done = LayoutModel(model).complete(
        pages, n, wish=wish, sampling=sampling, tries=TRIES if tries is None else tries, seed=seed
    )
    io.deliver(done, output, given=[len(page) for page in pages for _ in range(n)])


@layouts.command()
@_model
@click.argument("ends", type=PATH, nargs=-1)
@click.option("-n", default=8, help="How many layouts, the ends included.")
@_output
@click.option("--temperature", type=float, show_default="0.3")
@options.seed
def interpolate(
    model: str,
    ends: tuple[Path, ...],
    n: int,
    output: Path | None,
    temperature: float | None,
    seed: int,
) -> None:
    """Walk from one layout's latent to another's.

    ENDS are two layouts, in one file or two; without them, two random latents are taken.
    """
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import STEADY, LayoutModel

    io.prepare_output(output, n, model, *ends)
    pages = [page for path in ends for page in io.loaded(path)]
    if ends and len(pages) != 2:
        raise UsageError(f"{ends[0]}: interpolation needs two layouts, not {len(pages)}")
    pair = (pages[0], pages[1]) if ends else None
    sampling = STEADY if temperature is None else Sampling(temperature)
    frames = LayoutModel(model).interpolate(pair, n, sampling=sampling, seed=seed)
    io.deliver(frames, output, columns=n if n <= FRAMES_IN_A_ROW else None)


@layouts.command()
@_model
@click.argument("view", type=click.Choice(VIEWS), default="attention")
@_output
@click.option("--real", type=PATH, help="Real layouts, to compare with or look at.")
@click.option(
    "--page", type=click.IntRange(1), default=1, help="Which of them attention and latents take."
)
@click.option("-n", type=int, help="Samples: 1000 for centres, 8 for nearest.")
@options.seed
def inspect(
    model: str,
    view: str,
    output: Path | None,
    real: Path | None,
    page: int,
    n: int | None,
    seed: int,
) -> None:
    """Show attention maps, centre heat maps, nearest real layouts, or what latents do."""
    from inklay.generate import inspection
    from inklay.generate.model import LayoutModel

    io.prepare_output(output, 1, model, real)
    network, pages = LayoutModel(model), io.loaded(real) if real else None
    if view == "centres":
        samples = network.sample(HEAT_MAP_SAMPLES if n is None else n, seed=seed)
        result = inspection.centre_maps(samples, pages)
    elif view == "nearest":
        if pages is None:
            raise UsageError("nearest needs real layouts to search; pass --real FILE")
        samples = network.sample(NEAREST_SAMPLES if n is None else n, seed=seed)
        result = inspection.nearest_real(samples, pages)
    else:
        pages = pages or network.sample(page, seed=seed)
        if page > len(pages):
            raise UsageError(f"{real}: has {len(pages)} layouts, so no page {page}")
        if view == "attention":
            result = inspection.attention_maps(network, pages[page - 1])
        else:
            result = inspection.latent_parts(network, pages[page - 1], seed=seed)
    io.deliver(result, output)


@layouts.command()
@click.argument("samples", type=PATH)
@click.argument("real", type=PATH)
@click.option(
    "--train",
    "training",
    type=PATH,
    help="Training layouts: counts copies, and adds a row of as many.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
@options.seed
def score(samples: Path, real: Path, training: Path | None, as_json: bool, seed: int) -> None:
    """Score SAMPLES against REAL layouts, such as a test split, with the paper's measures."""
    import msgspec

    from inklay.metrics import layout_scores

    sets = io.loaded(samples), io.loaded(real), io.loaded(training) if training else None
    rows = layout_scores.score(*sets, seed=seed)
    print(msgspec.json.encode(rows).decode() if as_json else layout_scores.score_table(rows))


@layouts.command()
@click.argument("layouts", type=PATH)
@click.option(
    "--crops", type=PATH, required=True, help="Annotations of the real pages to cut crops from."
)
@options.output("A folder for pages and annotations.", required=True)
@click.option(
    "--images", type=PATH, help="The real pages' pictures; else beside their annotations."
)
@options.seed
def render(layouts: Path, crops: Path, output: Path, images: Path | None, seed: int) -> None:
    """Paint layouts with crops of real pages, and write their COCO annotations."""
    from inklay.generate.rendering import ANNOTATIONS, Crops, render_pages

    library = Crops(io.loaded(crops), images or crops.parent)
    pages = render_pages(
        io.loaded(layouts),
        library,
        output,
        seed=seed,
        progress=lambda pages: with_progress(pages, "Rendering", len(pages)),
    )
    say(f"wrote {len(pages)} pages and {output / ANNOTATIONS}")
