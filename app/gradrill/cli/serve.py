import gc
import logging
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradrill.cli.common import Fault, data_option, load_settings, open_database, sandbox_faults
from gradrill.cli.listening import listen, run, until_signalled
from gradrill_graders.sandbox import SandboxError

if TYPE_CHECKING:
    from gradrill.base.settings import Settings

log = logging.getLogger(__name__)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--processes", default=1, show_default=True, type=click.IntRange(1, 64))
@data_option
def serve(host: str, port: int, processes: int, data: Path | None) -> None:
    """Serve the pages and the API."""
    from gradrill.base.logs import logging_to_stderr
    from gradrill.cli.processes import supervise

    settings = load_settings(data)
    if settings.smtp_url and "url" not in settings.model_fields_set:
        raise click.UsageError("Set GRADRILL_URL too, or the links in emails will lead nowhere.")
    with listen(host, port) as listener, _metrics(settings, shared=processes > 1):
        announce = partial(_announce, settings, host, listener.getsockname()[1])
        if processes == 1:
            _serve(settings, listener, announce)
            return
        with logging_to_stderr(settings.log_level), until_signalled():
            supervise(partial(_serve, settings, listener), processes, announce, listener.close)


def _serve(settings: "Settings", listener: socket.socket, on_ready: Callable[[], object]) -> None:
    from gradrill.base.benches import live_bench
    from gradrill.base.logs import logging_to_stderr
    from gradrill_graders.judging.grader import Grader

    with (
        logging_to_stderr(settings.log_level),
        sandbox_faults(),
        until_signalled(),
        ExitStack() as stack,
    ):
        grader = stack.enter_context(Grader(live_bench(settings)))
        if not settings.broker_url:  # drafts can be saved while the workers are away
            grader.start()

        from gradrill.server.application import create_app
        from gradrill.server.runtime import running

        database, context = stack.enter_context(open_database(settings)), None
        while not context:
            try:
                context = stack.enter_context(running(settings, database, grader))
            except SandboxError as error:
                if not settings.broker_url:
                    raise
                log.warning("Waiting for a worker, to load the built-in problems. %s", error)
                time.sleep(2)
        app = create_app(context)
        # A draft's save gives up the interpreter many times, and waits this long for it each time.
        sys.setswitchinterval(0.0005)
        gc.freeze()  # or a full collection would stall every request for a tenth of a second
        on_ready()
        run(app, listener, map(str, settings.trusted_proxies), app.state.stopping.begin)


def _announce(settings: "Settings", host: str, port: int) -> None:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    shown = f"[{shown}]" if ":" in shown else shown
    click.echo(f"Gradrill is at http://{shown}:{port}")
    log.info("Its data is in %s. Stop it with Ctrl+C.", settings.database_name)


@contextmanager
def _metrics(settings: "Settings", *, shared: bool) -> Iterator[None]:
    """On a listener of their own, so that they are never public by accident."""
    with ExitStack() as stack:
        if port := settings.metrics_port:
            if shared:  # the processes count in files there. It is read as the library is imported.
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gradrill-"))
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder

            from prometheus_client import REGISTRY, CollectorRegistry, start_http_server
            from prometheus_client.multiprocess import MultiProcessCollector

            registry = CollectorRegistry() if shared else REGISTRY
            if shared:
                MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
            try:
                start_http_server(port, settings.metrics_host, registry)
            except OSError as error:
                raise Fault(f"Cannot serve metrics on port {port}: {error.strerror}.") from None
        yield
