"""Runs a web app on a port."""

import os
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from gradrill.cli.common import Fault

if TYPE_CHECKING:
    from fastapi import FastAPI


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Fault(f"Cannot listen on {host}:{port}: {cause}. See --help.") from None


def run(app: "FastAPI", listener: socket.socket) -> None:
    import uvicorn

    # No access log: a set-password link has its secret in the address.
    config = uvicorn.Config(app, log_level="warning", access_log=False)
    with suppress(KeyboardInterrupt):  # raised again once uvicorn has shut down
        uvicorn.Server(config).run([listener])
