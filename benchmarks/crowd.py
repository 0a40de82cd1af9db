"""Many students at once, on loopback."""

import json
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import click

from benchmarks.topology import Topology, Web, cluster, embedded
from gradrill.accounts import directory, tokens
from gradrill.accounts.permissions import Role
from gradrill.base.database import Database

setup_option = click.option(
    "--setup", type=click.Choice(["embedded", "cluster"]), default="embedded", show_default=True
)


def set_up(
    setup: str, *, workers: int = 1, durable: bool = True
) -> AbstractContextManager[Topology]:
    unlimited = {"GRADRILL_SUBMISSIONS_PER_MINUTE": "100000"}  # a few accounts stand in for many
    if setup == "embedded":
        return embedded(environment=unlimited)
    return cluster(processes=2, workers=workers, durable=durable, environment=unlimited)


@contextmanager
def database_of(web: Web) -> Iterator[Database]:
    file = Path(web.environment["GRADRILL_DATA"], "gradrill.sqlite3")
    with closing(Database(web.environment.get("GRADRILL_DATABASE_URL") or file)) as database:
        yield database


def tokens_for(web: Web, count: int, role: Role = "student") -> list[str]:
    with database_of(web) as database, database.writing() as session:
        accounts = (directory.create(session, f"{role}{n}@x.org", role, None) for n in range(count))
        return [tokens.issue(session, account, "api")[1] for account in accounts]


class Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text[:300]}")
        self.status = status


@dataclass
class Crowd:
    """Keeps the status of every response, and the time of those that are given a name."""

    session: aiohttp.ClientSession
    statuses: Counter[int] = field(default_factory=Counter)
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    async def call(self, token: str, request: str, name: str = "", **options: Any) -> Any:
        """`request` is a method and a path."""
        method, path = request.split()
        headers = {"Authorization": f"Bearer {token}", **options.pop("headers", {})}
        started = time.perf_counter()
        async with self.session.request(method, path, headers=headers, **options) as response:
            body = await response.read()
        self.statuses[response.status] += 1
        if not response.ok:
            raise Refused(response.status, body.decode())
        if name:
            self.seconds[name].append(time.perf_counter() - started)
        is_json = body and response.content_type == "application/json"
        return json.loads(body) if is_json else body.decode()

    async def start(self, token: str) -> str:
        attempt = await self.call(token, "POST /api/v1/attempts", json={"problem": "code-pca"})
        return str(attempt["id"])

    async def submit(
        self, token: str, code: str, verdict: str, name: str = "", attempt: str = ""
    ) -> None:
        """To a new attempt at code-pca, so that no grade is reused, unless one is given."""
        request = f"POST /api/v1/attempts/{attempt or await self.start(token)}/submissions?wait=120"
        result = await self.call(token, request, name, json={"answers": {"a": code}})
        if result["verdict"] != verdict:
            raise AssertionError(f"Expected {verdict}: {result}")


@asynccontextmanager
async def crowd_at(web: Web) -> AsyncIterator[Crowd]:
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=400)
    async with aiohttp.ClientSession(web.url, connector=connector, timeout=timeout) as session:
        yield Crowd(session)


def spread(seconds: Sequence[float]) -> str:
    cuts = [1000 * cut for cut in statistics.quantiles(seconds, n=100, method="inclusive")]
    return f"median {cuts[49]:,.1f} ms, p95 {cuts[94]:,.1f} ms, p99 {cuts[98]:,.0f} ms"
