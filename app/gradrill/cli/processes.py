"""Keeps several copies of a server running."""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from gradrill.cli.common import Fault

# Serves until it is signalled, and calls its argument once it is ready.
Serve = Callable[[Callable[[], object]], None]

_STOP_SECONDS = 60

log = logging.getLogger(__name__)


def supervise(
    serve: Serve, count: int, on_ready: Callable[[], object], on_stop: Callable[[], object]
) -> None:
    """Until a KeyboardInterrupt. One that dies is replaced, unless it is the first to start."""
    children: list[BaseProcess] = []
    hear, tell = multiprocessing.Pipe(duplex=False)

    def start() -> BaseProcess:
        child = multiprocessing.get_context("spawn").Process(target=_child, args=(serve, tell))
        child.start()
        return child

    try:
        children.extend(start() for _ in range(count))
        for _ in range(count):
            if wait([hear, *(child.sentinel for child in children)]) != [hear]:
                raise Fault("A web process could not start.")
            hear.recv_bytes()
        on_ready()
        while True:
            if hear in wait([hear, *(child.sentinel for child in children)]):
                hear.recv_bytes()
            for place, child in enumerate(children):
                if not child.is_alive():
                    log.error("Process %s ended with %s. Replacing it", child.pid, child.exitcode)
                    time.sleep(0.5)  # in case the next fails too
                    children[place] = start()
    finally:
        on_stop()
        for child in children:
            child.terminate()
        for child in children:
            child.join(_STOP_SECONDS)
            child.kill()


def _child(serve: Serve, parent: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        serve(lambda: parent.send_bytes(b"ready"))
    except Fault as fault:
        fault.show()
        raise SystemExit(fault.exit_code) from None


def _end_with_parent() -> None:
    """At once, to free the port. Whatever was acknowledged is stored already."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
