"""Tries each guard on canaries of our own, from a child confined like any other."""

import json
import mmap
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from gradrill_graders.sandbox import MEMORY_LIMIT_MIB, SandboxError
from gradrill_graders.sandbox.child import Child, NoReply
from gradrill_graders.sandbox.wire import Channel


def _start_process() -> None:
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)


def _connect(folder: Path) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(folder / "listener"))


GUARDS: dict[str, Callable[[Path], object]] = {
    "read a private file": lambda folder: (folder / "canary").read_bytes(),
    "read the graders": lambda _: Path(__file__).read_bytes(),
    "write a file": lambda folder: (folder / "written").write_bytes(b""),
    "change a file's mode": lambda folder: (folder / "canary").chmod(0o600),
    "open a connection": _connect,
    "make a network socket": lambda _: socket.socket(type=socket.SOCK_DGRAM).close(),
    "start a process": lambda _: _start_process(),
    "signal another process": lambda _: os.kill(os.getppid(), 0),
    "exceed the memory limit": lambda _: mmap.mmap(-1, 2 * MEMORY_LIMIT_MIB * 2**20).close(),
}


def breaches(folder: Path) -> list[str]:
    """Which of the forbidden things this process can do."""
    done = []
    for name, attempt in GUARDS.items():
        try:
            attempt(folder)
        except OSError:
            continue
        done.append(name)
    return done


def probe(channel: Channel) -> None:
    """The child's side."""
    folder = Path(channel.receive().decode(sys.getfilesystemencoding()))
    channel.send(json.dumps(breaches(folder)).encode())


def verify(child: Child) -> None:
    """The supervisor's side. Raises unless every guard holds."""
    with tempfile.TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as listener:
        folder = Path(name)
        (folder / "canary").write_text("canary")
        listener.bind(str(folder / "listener"))
        listener.listen()
        child.send(bytes(folder))
        try:
            done = json.loads(child.receive(seconds=10))
        except NoReply:
            raise SandboxError(f"The self-test did not finish. {child.output.take()}") from None
    if done:
        raise SandboxError(f"The self-test failed: confined code could {', '.join(done)}.")
