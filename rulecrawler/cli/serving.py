"""`serve`."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    pass

app = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes any that is free.")]
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="0.0.0.0 lets other machines in.")] = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
) -> None:
    """Serve the website, with its search and feeds, until Ctrl-C. It only reads."""
    from rulecrawler.store.migrate import open_database
    from rulecrawler.web.server import listening

    with open_database() as database, listening(database, host, port) as (address, run):
        print(f"Serving on {address} (Ctrl-C stops it)", flush=True)
        run()
