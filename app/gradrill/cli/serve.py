import asyncio
import gc
import logging
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from multiprocessing import parent_process
from typing import Any, NoReturn

import click
from fastapi import FastAPI
from prometheus_client import REGISTRY, CollectorRegistry, start_http_server
from prometheus_client.multiprocess import MultiProcessCollector

from gradrill.base.backends import backend_for
from gradrill.base.logs import logging_to_stderr
from gradrill.base.settings import Settings
from gradrill.cli.common import Fault, open_database, sandbox_faults, settings_option
from gradrill.cli.listening import configure, listen, run, supervise
from gradrill.cli.stopping import SERVER_SECONDS, exit_within
from gradrill_graders.judging.backend import LocalBackend
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.sandbox.cores import on_one_core

log = logging.getLogger(__name__)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--processes", default=1, show_default=True, type=click.IntRange(1, 64))
@settings_option
def serve(host: str, port: int, processes: int, settings: Settings) -> None:
    """Serve the pages and the API."""
    if settings.smtp_url and "url" not in settings.model_fields_set:
        raise click.UsageError("Set GRADRILL_URL too, or the links in emails will lead nowhere.")
    with (
        listen(host, port) as listener,
        _metrics(settings, shared=processes > 1),
        logging_to_stderr(settings.log_level),
    ):
        announce = partial(_announce, settings, host, listener.getsockname()[1])
        proxies = map(str, settings.trusted_proxies)
        if processes == 1:
            run(configure(lambda: _app(settings, ExitStack(), announce), proxies), listener)
        else:
            config = configure(partial(_child_app, settings), proxies, processes)
            supervise(config, listener, announce)


def _child_app(settings: Settings) -> FastAPI:
    def end_with_parent() -> None:
        """At once, to free the port. Whatever was acknowledged is stored already."""
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    (stack := ExitStack()).enter_context(logging_to_stderr(settings.log_level))
    try:
        return _app(settings, stack, lambda: None)
    except Fault as fault:
        fault.show()
        sys.exit(1)  # at the fault's own 3, uvicorn would stop the processes that still work


def _app(settings: Settings, stack: ExitStack, on_ready: Callable[[], object]) -> FastAPI:
    """Called in uvicorn's event loop. What it opens is closed, with `stack`, when uvicorn stops."""
    loop, numbers = asyncio.get_running_loop(), (signal.SIGINT, signal.SIGTERM)
    stop_uvicorn: Any = signal.getsignal(signal.SIGTERM)

    def interrupt(*signalled: object) -> NoReturn:
        """uvicorn only notes a signal, which would not end a wait for a worker."""
        exit_within(SERVER_SECONDS)
        stop_uvicorn(*signalled)  # in case the exception lands where it is swallowed
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)
    with sandbox_faults(), stack:
        app = _open(settings, stack)
        stack.enter_context(on_one_core())
        opened = stack.pop_all()

    def stop(*signalled: object) -> None:
        exit_within(SERVER_SECONDS)
        loop.call_soon_threadsafe(app.state.stopping.begin)
        stop_uvicorn(*signalled)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        with opened:
            yield

    app.router.lifespan_context = lifespan
    for number in numbers:
        signal.signal(number, stop)
    gc.freeze()  # or a full collection would stall every request for a tenth of a second
    gc.set_threshold(20_000)  # at the default of 700, every request would pay for a collection
    on_ready()
    return app


def _open(settings: Settings, stack: ExitStack) -> FastAPI:
    grader = stack.enter_context(Grader(backend_for(settings)))
    if isinstance(backend := grader.backend, LocalBackend):  # workers may be away for now
        backend.start()
        if settings.warm_up:
            backend.warm_up()

    # Not at the top, since a supervisor of several processes has no use for the app.
    from gradrill.server.application import create_app
    from gradrill.server.runtime import running

    database = stack.enter_context(open_database(settings))
    while True:
        try:
            return create_app(stack.enter_context(running(settings, database, grader)))
        except SandboxError as error:
            if not settings.broker_url:
                raise
            log.warning("Waiting for a worker, to load the built-in problems. %s", error)
            time.sleep(2)


def _announce(settings: Settings, host: str, port: int) -> None:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    shown = f"[{shown}]" if ":" in shown else shown
    click.echo(f"Gradrill is at http://{shown}:{port}")
    log.info("Its data is in %s. Stop it with Ctrl+C.", settings.database_name)


@contextmanager
def _metrics(settings: Settings, *, shared: bool) -> Iterator[None]:
    """On a listener of their own, so that they are never public by accident."""
    with ExitStack() as stack:
        if port := settings.metrics_port:
            if shared:  # the processes count in files there. Each reads this as it starts.
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gradrill-"))
                os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder

            registry = CollectorRegistry() if shared else REGISTRY
            if shared:
                MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
            try:
                start_http_server(port, settings.metrics_host, registry)
            except OSError as error:
                raise Fault(f"Cannot serve metrics on port {port}: {error.strerror}.") from None
        yield
