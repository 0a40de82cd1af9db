"""Runs a web app on a port."""

import os
import signal
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from gradrill.cli.common import Fault

if TYPE_CHECKING:
    from fastapi import FastAPI

_DESCRIPTORS = 65536
_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's usual minute, so that it is the one to hang up
_STOP_SECONDS = 20


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Fault(f"Cannot listen on {host}:{port}: {cause}. See --help.") from None


@contextmanager
def until_signalled() -> Iterator[None]:
    """SIGTERM leaves the block as Ctrl+C does. Only a second Ctrl+C interrupts the clearing up."""

    def leave(*_: object) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    with suppress(KeyboardInterrupt):
        yield


def run(
    app: "FastAPI",
    listener: socket.socket,
    proxies: Iterable[str] = (),
    on_stop: Callable[[], object] = lambda: None,
) -> None:
    import resource

    import uvicorn

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_stop()
            await super().shutdown(sockets)

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower limit than it admits to
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a set-password link has its secret in the address
        forwarded_allow_ips=list(proxies),
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    with suppress(KeyboardInterrupt):  # raised again once uvicorn has shut down
        Server(config).run([listener])
