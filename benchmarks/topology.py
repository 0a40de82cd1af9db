"""Gradrill's parts as local processes, each of which can be stopped, killed and started again."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg
from psycopg import sql

_START_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def postgres_program(name: str) -> str:
    """Debian keeps these off the path."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else name


class Service:
    """A process with a temporary folder, where its output is kept. Use it in a `with`."""

    stop_signal = signal.SIGTERM
    process: subprocess.Popen[bytes]

    def __init__(
        self, command: Sequence[str] = (), environment: Mapping[str, str] | None = None
    ) -> None:
        self.command, self.environment = list(command), dict(environment or {})
        self.folder = Path(tempfile.mkdtemp(prefix="gradrill-"))
        self._identity: dict[str, Any] = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def output(self) -> str:
        return (self.folder / "output").read_text("utf-8", errors="replace")

    def is_ready(self) -> bool:
        raise NotImplementedError

    def start(self, *, wait: bool = True) -> None:
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GRADRILL_")}
        with (self.folder / "output").open("wb") as output:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=inherited | self.environment,
                **self._identity,
            )
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{self.command[0]} did not start:\n{self.output}")
            time.sleep(0.05)

    def stop(self) -> int:
        """Gracefully. Returns the exit status."""
        self.process.send_signal(self.stop_signal)
        try:
            return self.process.wait(timeout=60)
        finally:
            self.kill()

    def kill(self) -> None:
        """As `kill -9` does: this process alone."""
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()


class Postgres(Service):
    """Unless `durable`, it never waits for the disk."""

    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(self, *, durable: bool = False, password: str | None = None) -> None:
        super().__init__()
        self.port, self.password = free_port(), password or secrets.token_hex()
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # it refuses to run as root
            self._identity = {"user": "nobody", "group": "nogroup", "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        options = "-D data -U gradrill --pwfile=password -A scram-sha-256 -E UTF8 --locale=C -N"
        subprocess.run(
            [postgres_program("initdb"), *options.split()],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
            **self._identity,
        )
        self.command = [postgres_program("postgres"), "-D", "data", "-k", "", "-h", "127.0.0.1"]
        self.command += ["-p", str(self.port)]
        if not durable:
            self.command += ["--fsync=off", "--full_page_writes=off"]

    def url(self, name: str = "postgres") -> str:
        return f"postgresql://gradrill:{self.password}@127.0.0.1:{self.port}/{name}"

    def is_ready(self) -> bool:
        return "ready to accept connections" in self.output

    def create(self, name: str, template: str = "template0") -> str:
        """A new database's URL."""
        self._execute("CREATE DATABASE {} TEMPLATE {}", name, template)
        return self.url(name)

    def drop(self, name: str) -> None:
        self._execute("DROP DATABASE {} WITH (FORCE)", name)

    def kill(self) -> None:
        """With its backends, since it cannot start again while one is left."""
        running = self.process.poll() is None
        backends = psutil.Process(self.process.pid).children() if running else []
        super().kill()
        for backend in backends:
            with suppress(psutil.NoSuchProcess):
                backend.kill()

    def _execute(self, statement: str, *names: str) -> None:
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))
