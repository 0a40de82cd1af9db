"""Breaks each part in turn while submissions pour in, and then checks every grade."""

import asyncio
import os
import secrets
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import aiohttp
import click
import psutil
from sqlalchemy import select, text

from benchmarks.crowd import Crowd, Refused, crowd_at, database_of, set_up, setup_option, tokens_for
from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.topology import Service, Topology
from gradrill.work.grading import claims
from gradrill.work.models.attempts import Submission

_STUDENTS = 8
_FROZEN_SECONDS = 6  # longer than anything waits for Redis to answer
_PATIENCE_SECONDS = 300

Fault = Callable[[], object]


def faults_of(topology: Topology) -> dict[str, Fault]:
    web = topology.web
    graders: list[Service] = [*topology.workers] or [web]
    faults: dict[str, Fault] = {
        "kill -9 fork servers": lambda: _kill_sandboxes(*graders, children=False),
        "kill -9 the web server": lambda: _crash(web),
        "kill -9 judges and students": lambda: _kill_sandboxes(*graders, children=True),
    }
    if (redis := topology.redis) and (postgres := topology.postgres):
        workers = cycle(topology.workers)
        faults |= {
            "kill -9 a worker": lambda: _crash(next(workers)),
            "empty Redis": lambda: redis.client().flushall(),
            "kill -9 one web process": lambda: (
                psutil.Process(web.process.pid).children()[-1].kill()
            ),
            "kill -9 Redis": lambda: _crash(redis),
            "freeze a worker": lambda: _freeze(next(workers)),
            "freeze Redis": lambda: _freeze(redis),
            "restart PostgreSQL": postgres.restart,
            "kill -9 PostgreSQL": lambda: _crash(postgres),
        }
    return faults


def _crash(service: Service) -> None:
    service.kill()
    time.sleep(0.3)
    service.start()


def _freeze(service: Service) -> None:
    service.process.send_signal(signal.SIGSTOP)
    time.sleep(_FROZEN_SECONDS)
    service.process.send_signal(signal.SIGCONT)


def _kill_sandboxes(*services: Service, children: bool) -> None:
    for service in services:
        for server in psutil.Process(service.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                for process in server.children() if children else [server]:
                    process.kill()


@dataclass
class Run:
    topology: Topology
    crowd: Crowd
    expected: dict[str, str] = field(default_factory=dict)  # by acknowledged submission
    done: Counter[str] = field(default_factory=Counter)

    async def submit_all(self, token: str, numbers: Iterator[int]) -> None:
        """Every other one is waited for, so that some are in hand and some in the queue."""
        for number in numbers:
            attempt = await self._insist(
                token, "POST /api/v1/attempts", json={"problem": "code-pca"}
            )
            code, verdict = (UNCENTRED, "incorrect") if number % 3 == 0 else (NUMPY, "correct")
            sent = await self._insist(
                token,
                f"POST /api/v1/attempts/{attempt['id']}/submissions?wait={number % 2}",
                json={"answers": {"a": code}},
                headers={"Idempotency-Key": "once"},
            )
            self.expected[sent["id"]] = verdict

    async def break_things(self, count: int, rounds: int) -> None:
        faults = faults_of(self.topology)
        steps = rounds * len(faults)
        for step, name in enumerate(islice(cycle(faults), steps), 1):
            while len(self.expected) < count * step / (steps + 1):
                await asyncio.sleep(0.01)
            await asyncio.to_thread(faults[name])
            self.done[name] += 1

    async def fill_the_disk(self, token: str, disk: Path) -> str:
        """What a student is told. The answers that were taken until then must survive."""
        attempt = await self._insist(token, "POST /api/v1/attempts", json={"problem": "code-pca"})
        request = f"POST /api/v1/attempts/{attempt['id']}/submissions"
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))
        try:
            for _ in range(5000):
                answers = {"a": f"{NUMPY}# {secrets.token_hex(10_000)}"}
                sent = await self.crowd.call(token, request, json={"answers": answers})
                self.expected[sent["id"]] = "correct"
        except Refused as refusal:
            return str(refusal)
        finally:
            (disk / "filler").unlink()
            if postgres := self.topology.postgres:  # which may have stopped, for want of a log
                await asyncio.to_thread(_crash, postgres)
        raise AssertionError("A full disk was never noticed.")

    async def _insist(self, token: str, request: str, **options: Any) -> Any:
        """As the page does. Any refusal but one that says to retry is a failure."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                return await self.crowd.call(token, request, **options)
            except aiohttp.ClientError:
                pass
            except Refused as refusal:
                if refusal.status not in (429, 503):
                    raise
            await asyncio.sleep(0.2)
        raise AssertionError(f"{request} was never taken.")


async def fault_run(topology: Topology, count: int, rounds: int, disk: Path | None = None) -> Run:
    tokens, numbers = tokens_for(topology.web, _STUDENTS), iter(range(count))
    async with crowd_at(topology.web) as crowd:
        run = Run(topology, crowd)
        students = (run.submit_all(token, numbers) for token in tokens)
        await asyncio.gather(run.break_things(count, rounds), *students)
        if disk:
            print(f"With the disk full: {await run.fill_the_disk(tokens[0], disk)}")
    return run


def audit(run: Run) -> dict[str, list[str]]:
    """The verdicts that each stored submission has had, once nobody has asked for a while."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with database_of(run.topology.web) as database:
        while claims.length(database) and time.monotonic() < deadline:
            time.sleep(0.2)
        with database.reading() as session:
            if not run.topology.postgres and session.scalar(text("PRAGMA integrity_check")) != "ok":
                raise AssertionError("The database is damaged.")
            stored = session.scalars(select(Submission)).unique()
            return {s.id: [grading.verdict for grading in s.gradings] for s in stored}


@contextmanager
def small_disk() -> Iterator[Path | None]:
    """Every part keeps its files there. Only root can mount one."""
    if os.geteuid():
        print("The disk is not filled, as that needs root.")
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "small", folder], check=True)
        tempfile.tempdir = folder
        try:
            yield Path(folder)
        finally:
            tempfile.tempdir = None
            subprocess.run(["umount", "--lazy", folder], check=True)


@click.command()
@setup_option
@click.option("--submissions", default=5000, show_default=True)
@click.option("--rounds", default=3, show_default=True, help="How often each fault happens.")
def main(setup: str, submissions: int, rounds: int) -> None:
    started = time.monotonic()
    with small_disk() as disk, set_up(setup, workers=2) as topology:
        run = asyncio.run(fault_run(topology, submissions, rounds, disk))
        stored = audit(run)
    seconds = time.monotonic() - started
    wrong = {id for id, verdict in run.expected.items() if stored.get(id) != [verdict]}
    print(f"Faults: {dict(run.done)}\nStatuses: {dict(run.crowd.statuses)}")
    print(f"{len(run.expected):,} acknowledged, {len(stored):,} stored, in {seconds:.0f} s")
    print(f"{len(wrong)} without exactly one grade, and the right one")
    raise SystemExit(bool(wrong) or len(stored) != len(run.expected))


if __name__ == "__main__":
    main()
