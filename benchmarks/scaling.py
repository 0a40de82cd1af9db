"""Throughput with one worker and with two, each pinned to a core of its own."""

import asyncio
import os
import time
from itertools import count

import click
import uvloop

from benchmarks.crowd import crowd_at, set_up, tokens_for
from benchmarks.solutions import NUMPY
from benchmarks.topology import Web, Worker

# The server, the database and the client have no cores of their own, and weigh less in the second.
ANSWERS = {
    "A quick answer": NUMPY,
    "One that computes": f"{NUMPY}pca = sum(range(10**7)) and pca\n",
}
CLIENTS = 12
_SERIAL = count()


@click.command()
@click.option("--seconds", default=10, show_default=True, help="For each measurement.")
def main(seconds: int) -> None:
    cores = sorted(os.sched_getaffinity(0))
    for workers in (1, 2):
        with set_up("cluster", workers=workers) as topology:
            for worker, core in zip(topology.workers, cores, strict=False):
                pin(worker, core)
            for name, rate in uvloop.run(rates(topology.web, seconds)).items():
                print(f"{name}, workers: {workers}: {rate:.1f} submissions a second", flush=True)


def pin(worker: Worker, core: int) -> None:
    """A process inherits its cores from the thread that starts it."""
    own = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        worker.restart()
    finally:
        os.sched_setaffinity(0, own)


async def rates(web: Web, seconds: int) -> dict[str, float]:
    tokens = tokens_for(web, CLIENTS)
    async with crowd_at(web) as crowd:

        async def sent_by(token: str, code: str, end: float) -> int:
            attempt, sent = await crowd.start(token), 0
            while time.monotonic() < end:
                await crowd.submit(token, f"{code}# {next(_SERIAL)}", "correct", attempt=attempt)
                sent += 1
            return sent

        async def rate(code: str, seconds: float) -> float:
            began = time.monotonic()
            sent = await asyncio.gather(*(sent_by(t, code, began + seconds) for t in tokens))
            return sum(sent) / (time.monotonic() - began)

        await rate(NUMPY, 3)  # to warm the judges
        return {name: await rate(code, seconds) for name, code in ANSWERS.items()}


if __name__ == "__main__":
    main()
