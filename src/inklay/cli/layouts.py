"""The `inklay layouts` commands."""

import typer

app = typer.Typer(no_args_is_help=True, help="Learn and generate layouts.")
