import os
import socket
from contextlib import suppress
from pathlib import Path

import click

from gradrill.cli.common import Fault, data_option, load_settings, open_database, open_grader


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@data_option
def serve(host: str, port: int, data: Path | None) -> None:
    """Serve the pages and the API."""
    settings = load_settings(data)
    with _listen(host, port) as listener, open_grader() as grader:
        grader.start()

        import uvicorn

        from gradrill.application import create_app, running

        with open_database(settings) as database, running(settings, database, grader) as context:
            shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            shown = f"[{shown}]" if ":" in shown else shown
            click.echo(f"Gradrill is at http://{shown}:{listener.getsockname()[1]}")
            click.echo(f"Its data is in {settings.data}. Stop it with Ctrl+C.", err=True)
            # No access log: a set-password link has its secret in the address.
            config = uvicorn.Config(create_app(context), log_level="warning", access_log=False)
            with suppress(KeyboardInterrupt):  # raised again once uvicorn has shut down
                uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Fault(f"Cannot listen on {host}:{port}: {cause}. See --host and --port.") from None
