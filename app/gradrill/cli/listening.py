"""Runs a web app on a port."""

import os
import signal
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress

from fastapi import FastAPI
from uvicorn import Config, Server
from uvicorn.supervisors import Multiprocess

from gradrill.cli.common import Fault
from gradrill.cli.stopping import REQUEST_SECONDS, SERVER_SECONDS, exit_within

_DESCRIPTORS = 65536
_DOORS = 32
_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's usual minute, so that it is the one to hang up
_HUNG_SECONDS = 20


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Fault(f"Cannot listen on {host}:{port}: {cause}. See --help.") from None


def doors(listener: socket.socket) -> list[socket.socket]:
    """Copies of it, since uvloop accepts only one connection from each in a turn of its loop.

    A busy server's turns are slow, so a class that arrives at once would queue for seconds.
    """
    return [listener, *(listener.dup() for _ in range(_DOORS - 1))]


def configure(
    factory: Callable[[], FastAPI], proxies: Iterable[str] = (), processes: int = 1
) -> Config:
    """Each process calls `factory` for its app."""
    import resource  # which Windows lacks

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower limit than it admits to
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))
    return Config(
        factory,
        factory=True,
        workers=processes,
        log_config=None,
        access_log=False,  # a set-password link has its secret in the address
        forwarded_allow_ips=list(proxies),
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=REQUEST_SECONDS,
        timeout_worker_healthcheck=_HUNG_SECONDS,
    )


def run(config: Config, listener: socket.socket) -> None:
    """In this process, until Ctrl+C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has shut down
        Server(config).run(doors(listener))


def supervise(config: Config, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """In uvicorn's worker processes. One that dies is replaced, unless they have yet to start."""

    class Supervisor(Multiprocess):
        is_ready = False

        def keep_subprocess_alive(self) -> None:
            if self.is_ready or self.should_exit.is_set():
                super().keep_subprocess_alive()
            elif any(process.exitcode is not None for process in self.processes):
                self.terminate_all()
                self.join_all()
                raise Fault("A web process could not start.")
            elif all(process.is_ready(timeout=1) for process in self.processes):
                self.is_ready = True
                on_ready()

        def terminate_all(self) -> None:
            exit_within(SERVER_SECONDS)
            for door in self.sockets:  # or new connections would wait for an answer in vain
                door.close()
            super().terminate_all()

    Supervisor(config, doors(listener)).run()
