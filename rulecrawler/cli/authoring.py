"""`add` and `repair`."""

import typer

app = typer.Typer()
