"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from inklay.core.options import Detail, Method, Segmenter

PATH = click.Path(path_type=Path, readable=False)  # the library says what is wrong with a file


def one_of(literal: Any) -> click.Choice[str]:
    return click.Choice(get_args(literal))


def output[Command: Callable[..., Any]](
    meaning: str, **settings: Any
) -> Callable[[Command], Command]:
    return click.option("--output", "-o", type=PATH, help=meaning, **settings)


segment = click.option(
    "--segment", type=one_of(Segmenter), default="best", help="How to find the elements."
)
detail = click.option(
    "--detail", type=one_of(Detail), default="normal", help="How large the elements are."
)
method = click.option("--method", type=one_of(Method), default="best", help="How to order them.")
model = click.option("--model", type=PATH, help="A folder from `inklay notes train`.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    default=0,
    help="The same seed gives the same result.",
)
