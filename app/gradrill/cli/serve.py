from pathlib import Path

import click

from gradrill.cli.common import data_option, load_settings, open_database, open_grader
from gradrill.cli.listening import listen, run


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@data_option
def serve(host: str, port: int, data: Path | None) -> None:
    """Serve the pages and the API."""
    settings = load_settings(data)
    with listen(host, port) as listener, open_grader() as grader:
        grader.start()

        from gradrill.application import create_app
        from gradrill.runtime import running

        with open_database(settings) as database, running(settings, database, grader) as context:
            shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            shown = f"[{shown}]" if ":" in shown else shown
            click.echo(f"Gradrill is at http://{shown}:{listener.getsockname()[1]}")
            click.echo(f"Its data is in {settings.database_name}. Stop it with Ctrl+C.", err=True)
            run(create_app(context), listener)
