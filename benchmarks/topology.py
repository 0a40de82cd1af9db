"""Gradrill's parts as local processes, each of which can be stopped, killed and started again."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import httpx2
import psutil
import psycopg
import redis
from psycopg import sql

GRADRILL = str(Path(sys.executable).with_name("gradrill"))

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
        with (self.folder / "output").open("wb") as output:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                env=self._whole_environment(),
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

    def _whole_environment(self) -> dict[str, str]:
        ours = {name for name in os.environ if name.startswith("GRADRILL_")} - {"GRADRILL_WARM_UP"}
        inherited = {name: value for name, value in os.environ.items() if name not in ours}
        return inherited | self.environment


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


class Redis(Service):
    """It keeps nothing across a restart, as in docker-compose.yml."""

    def __init__(self, command: Sequence[str] = ()) -> None:
        usual = ["redis-server", "--save", "", "--requirepass", secrets.token_hex()]
        self.port = free_port()
        super().__init__([*(command or usual), "--bind", "127.0.0.1", "--port", str(self.port)])
        password = self.command[self.command.index("--requirepass") + 1]
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"

    def is_ready(self) -> bool:
        return "Ready to accept connections" in self.output

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url)


class Worker(Service):
    def __init__(self, environment: Mapping[str, str], words: Sequence[str] = ("worker",)) -> None:
        super().__init__([GRADRILL, *words], environment)

    def is_ready(self) -> bool:
        return "The worker is ready" in self.output


class Web(Service):
    """It keeps its port across restarts. Its data is in its own folder, unless told otherwise."""

    def __init__(self, environment: Mapping[str, str], words: Sequence[str] = ("serve",)) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        here = ["--host", "127.0.0.1", "--port", str(self.port)]
        super().__init__([GRADRILL, *words, *here], environment)
        self.environment.setdefault("GRADRILL_DATA", str(self.folder / "data"))

    def is_ready(self) -> bool:
        return "Gradrill is at" in self.output

    def run(self, *words: str) -> str:
        """What another command prints, with this server's settings."""
        environment = self._whole_environment()
        return subprocess.run(
            [GRADRILL, *words], env=environment, capture_output=True, text=True, check=True
        ).stdout

    def client(self, email: str = "student@example.org", role: str = "student") -> httpx2.Client:
        headers = {"Authorization": f"Bearer {self.run('token', email, '--role', role).strip()}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)


@dataclass
class Topology:
    web: Web
    workers: list[Worker] = field(default_factory=list)
    postgres: Postgres | None = None
    redis: Redis | None = None


@contextmanager
def embedded(
    processes: int = 1, environment: Mapping[str, str] | None = None
) -> Iterator[Topology]:
    """The default: SQLite, which is always durable, and grading in the server's own sandbox."""
    with Web(environment or {}, ["serve", "--processes", str(processes)]) as web:
        yield Topology(web)


@contextmanager
def cluster(
    processes: int = 1,
    workers: int = 1,
    *,
    durable: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Iterator[Topology]:
    """PostgreSQL, Redis and workers. `environment` is for the workers as well as the server."""
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=durable))
        broker = stack.enter_context(Redis())
        shared = {"GRADRILL_BROKER_URL": broker.url, **(environment or {})}
        graders = [stack.enter_context(Worker(shared)) for _ in range(workers)]
        own = shared | {"GRADRILL_DATABASE_URL": postgres.create("gradrill")}
        web = stack.enter_context(Web(own, ["serve", "--processes", str(processes)]))
        yield Topology(web, graders, postgres, broker)
