"""`serve`, `search` and `export`."""

import typer

app = typer.Typer()
