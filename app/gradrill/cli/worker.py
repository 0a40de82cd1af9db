import signal
import threading

import click

from gradrill.base.logs import logging_to_stderr
from gradrill.cli.common import Fault, load_settings, sandbox_faults
from gradrill.cli.stopping import WORKER_SECONDS, exit_within
from gradrill_graders.sandbox.cores import on_one_core


@click.command()
@click.option("--check", is_flag=True, help="Only ask whether this host's worker is up.")
def worker(check: bool) -> None:
    """Grade for the servers that share GRADRILL_BROKER_URL. It needs no database."""
    settings = load_settings(None)
    if not settings.broker_url:
        raise click.UsageError("Set GRADRILL_BROKER_URL to the Redis that the servers use.")

    from gradrill.base.cluster.worker import is_working, work  # which needs the `cluster` extra

    if check:
        with sandbox_faults():
            if not is_working(str(settings.broker_url)):
                raise Fault("No worker on this host is in touch with the broker.")
        return
    stop = threading.Event()

    def begin_to_stop(*_: object) -> None:
        exit_within(WORKER_SECONDS)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, begin_to_stop)
    with logging_to_stderr(settings.log_level), sandbox_faults(), on_one_core():
        work(str(settings.broker_url), settings.workers, stop, warm_up=settings.warm_up)
