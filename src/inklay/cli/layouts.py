"""The `inklay layouts` commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from inklay.cli import layouts_io as io
from inklay.cli.console import say, with_progress
from inklay.cli.layouts_io import Classes, Count, Model, Output, Seed, Temperature, TopP
from inklay.cli.layouts_train import train
from inklay.core.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="Learn and generate layouts.")

HEAT_MAP_SAMPLES = 1000
NEAREST_SAMPLES = 8
FRAMES_IN_A_ROW = 8


@app.command()
def sample(
    model: Model,
    n: Annotated[int, Option("-n", help="How many layouts.")] = 16,
    output: Output = None,
    classes: Classes = "",
    count: Count = None,
    size: Annotated[str | None, Option(help="The page, as WxH; else as in training.")] = None,
    temperature: Temperature = 1.0,
    top_p: TopP = None,
    seed: Seed = 0,
) -> None:
    """Make new layouts."""
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import LayoutModel, Wish

    io.prepare_output(output, n, model)
    wish, sampling = Wish(io.class_counts(classes), count), Sampling(temperature, top_p)
    size_wh = io.width_and_height(size)
    pages = LayoutModel(model).sample(n, wish=wish, size_wh=size_wh, sampling=sampling, seed=seed)
    io.deliver(pages, output)


@app.command()
def complete(
    model: Model,
    partial: Annotated[Path, Argument(help="Layouts whose boxes stay exactly as they are.")],
    n: Annotated[int, Option("-n", min=1, help="How many completions of each.")] = 1,
    output: Output = None,
    classes: Classes = "",
    count: Count = None,
    temperature: Temperature = 1.0,
    top_p: TopP = None,
    tries: Annotated[
        int | None, Option(help="Draws for a completion that overlaps. The default is 8.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Add boxes to partial layouts."""
    from inklay.formats.layout_repair import read_exactly
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import TRIES, LayoutModel, Wish

    pages = read_exactly(partial)
    io.prepare_output(output, n * len(pages), model, partial)
    wish, sampling = Wish(io.class_counts(classes), count), Sampling(temperature, top_p)
    done = LayoutModel(model).complete(
        pages, n, wish=wish, sampling=sampling, tries=TRIES if tries is None else tries, seed=seed
    )
    io.deliver(done, output, given=[len(page) for page in pages for _ in range(n)])


@app.command()
def interpolate(
    model: Model,
    ends: Annotated[
        list[Path] | None,
        Argument(help="Two layouts, in one file or two; else two random latents."),
    ] = None,
    n: Annotated[int, Option("-n", help="How many layouts, the ends included.")] = 8,
    output: Output = None,
    temperature: Annotated[float | None, Option(help="The default is 0.3.")] = None,
    seed: Seed = 0,
) -> None:
    """Walk from one layout's latent to another's."""
    from inklay.generate.decoding import Sampling
    from inklay.generate.model import STEADY, LayoutModel

    io.prepare_output(output, n, model, *ends or ())
    pages = [page for path in ends or () for page in io.loaded(path)]
    if ends and len(pages) != 2:
        raise UsageError(f"{ends[0]}: interpolation needs two layouts, not {len(pages)}")
    pair = (pages[0], pages[1]) if ends else None
    sampling = STEADY if temperature is None else Sampling(temperature)
    frames = LayoutModel(model).interpolate(pair, n, sampling=sampling, seed=seed)
    io.deliver(frames, output, columns=n if n <= FRAMES_IN_A_ROW else None)


@app.command()
def inspect(
    model: Model,
    view: Annotated[
        Literal["attention", "centres", "nearest", "latents"], Argument()
    ] = "attention",
    output: Output = None,
    real: Annotated[Path | None, Option(help="Real layouts, to compare with or look at.")] = None,
    page: Annotated[int, Option(min=1, help="Which of them attention and latents take.")] = 1,
    n: Annotated[int | None, Option("-n", help="Samples: 1000 for centres, 8 for nearest.")] = None,
    seed: Seed = 0,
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


@app.command()
def score(
    samples: Annotated[Path, Argument(help="The layouts to score.")],
    real: Annotated[Path, Argument(help="Real layouts, such as a test split.")],
    training: Annotated[
        Path | None,
        Option("--train", help="Training layouts: counts copies, and adds a row of as many."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
    seed: Seed = 0,
) -> None:
    """Score layouts against real ones with the paper's measures."""
    import msgspec

    from inklay.metrics import layout_scores

    sets = io.loaded(samples), io.loaded(real), io.loaded(training) if training else None
    rows = layout_scores.score(*sets, seed=seed)
    print(msgspec.json.encode(rows).decode() if as_json else layout_scores.score_table(rows))


@app.command()
def render(
    layouts: Annotated[Path, Argument(help="The layouts to paint.")],
    crops: Annotated[Path, Option(help="Annotations of the real pages to cut crops from.")],
    output: Annotated[Path, Option("--output", "-o", help="A folder for pages and annotations.")],
    images: Annotated[
        Path | None, Option(help="The real pages' pictures; else beside their annotations.")
    ] = None,
    seed: Seed = 0,
) -> None:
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


app.command()(train)
