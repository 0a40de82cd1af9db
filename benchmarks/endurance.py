"""Memory and descriptors over many submissions, and latency with a great many stored."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import click
import psutil
import uvloop
from sqlalchemy import func, insert, select

from benchmarks.crowd import Crowd, crowd_at, database_of, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.topology import Topology, Web
from gradrill.accounts import directory
from gradrill.base.database import new_id
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill_graders.reports import Grade

_STUDENTS, _SAMPLES = 4, 5
_TO_AN_ATTEMPT, _BATCH = 10, 20_000


@click.command()
@setup_option
@click.option("--submissions", default=20_000, show_default=True)
@click.option("--stored", default=1_000_000, show_default=True)
def main(setup: str, submissions: int, stored: int) -> None:
    with set_up(setup) as topology:
        uvloop.run(endure(topology, submissions, stored))


async def endure(topology: Topology, submissions: int, stored: int) -> None:
    tokens = tokens_for(topology.web, _STUDENTS)
    async with crowd_at(topology.web) as crowd:
        await time_one_by_one(crowd, tokens[0], "With nothing stored")
        numbers = iter(range(submissions))
        for sample in range(1, _SAMPLES + 1):
            share = islice(numbers, submissions // _SAMPLES)
            await asyncio.gather(*(submit_all(crowd, token, share) for token in tokens))
            await asyncio.sleep(3)
            print(f"After {sample * submissions // _SAMPLES:,}: {usage(topology)}", flush=True)
        await time_one_by_one(crowd, tokens[0], f"With {submissions:,} stored")
        await asyncio.to_thread(pad, topology.web, stored)
        await asyncio.sleep(10)  # for the database to finish writing
        await time_one_by_one(crowd, tokens[0], f"With {stored:,} stored")


async def submit_all(crowd: Crowd, token: str, numbers: Iterator[int]) -> None:
    for number in numbers:
        code, verdict = (UNCENTRED, "incorrect") if number % 10 == 0 else (NUMPY, "correct")
        await crowd.submit(token, f"{code}# {number}", verdict)


async def time_one_by_one(crowd: Crowd, token: str, name: str) -> None:
    for _ in range(300):
        await crowd.submit(token, NUMPY, "correct", name)
    print(f"{name}: {spread(crowd.seconds[name])}", flush=True)


def usage(topology: Topology) -> str:
    memory = descriptors = processes = 0
    for service in (topology.web, *topology.workers):
        parent = psutil.Process(service.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory += process.memory_full_info().pss
                descriptors += process.num_fds()
                processes += 1
    return f"{memory / 2**20:.0f} MiB, {descriptors} descriptors, {processes} processes"


def pad(web: Web, total: int) -> None:
    """Graded submissions, written straight into the database.

    Each batch has an account of its own, since one account may not hold them all.
    """
    with database_of(web) as database:
        with database.reading() as session:
            model = session.scalars(select(Attempt).limit(1)).one()
            missing = total - (session.scalar(select(func.count(Submission.id))) or 0)
        attempt = {"version_id": model.version_id, "variant": model.variant, "summarised": True}
        sent = {"answers": {"a": NUMPY}, "seed": 0, "pending": False}
        grading = {"verdict": "correct", "score": 1, "grade": Grade("correct", 1)}
        for _ in range(-(-missing // _BATCH)):
            attempts = [new_id() for _ in range(_BATCH // _TO_AN_ATTEMPT)]
            ids = {new_id(): id for id in attempts for _ in range(_TO_AN_ATTEMPT)}
            with database.writing() as session:
                owner = directory.create(session, f"{new_id()}@example.org", "student", None)
                execute = session.connection().execute
                execute(
                    insert(Attempt),
                    [attempt | {"id": id, "account_id": owner.id} for id in attempts],
                )
                execute(
                    insert(Submission),
                    [sent | {"id": id, "digest": id, "attempt_id": ids[id]} for id in ids],
                )
                execute(insert(Grading), [grading | {"submission_id": id} for id in ids])


if __name__ == "__main__":
    main()
