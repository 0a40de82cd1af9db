"""Times code-pca from POST to verdict against a real server, beside Otter-Grader."""

import asyncio
import os
import statistics
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import click
import psutil
import uvloop

from benchmarks.crowd import Crowd, crowd_at, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY, SCIPY, TORCH, UNCENTRED
from benchmarks.topology import Topology

KINDS = {
    "NumPy, right": (NUMPY, "correct"),
    "NumPy, wrong": (UNCENTRED, "incorrect"),
    "SciPy, right": (SCIPY, "correct"),
    "torch, right": (TORCH, "correct"),
}
_PAUSES = {"back to back": 0, "with pauses": 0.05}
_TURNS = 8
_AT_ONCE, _EACH = 6, 250
_SANDBOXES = {
    "gradrill_graders.judging.judge": "judges",
    "gradrill_graders.code.runner": "students",
}


@click.command()
@setup_option
@click.option("--otter", required=True, help="The Python of an environment that has otter-grader.")
@click.option("--runs", default=200, show_default=True)
@click.option("--sustained/--no-sustained", default=True, help="Measure the rate too.")
def main(setup: str, otter: str, runs: int, sustained: bool) -> None:
    with set_up(setup) as topology:
        uvloop.run(measure(topology, runs, otter, sustained))


def time_otter(python: str, runs: int = 7) -> float:
    """It has a second try, as Otter can fail or hang when two of its kernels start together."""
    command = [python, str(Path(__file__).with_name("otter_pca.py")), str(runs)]
    run = partial(subprocess.check_output, input=NUMPY, text=True, stderr=DEVNULL, timeout=90)
    with suppress(subprocess.SubprocessError):
        return float(run(command))
    return float(run(command))


def time_otter_on_every_core(python: str) -> float:
    """The seconds between one submission's end and the next."""
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as threads:
        return statistics.mean(threads.map(time_otter, [python] * cores)) / cores


async def measure(topology: Topology, runs: int, otter: str, sustained: bool) -> None:
    tokens = tokens_for(topology.web, _AT_ONCE)
    async with crowd_at(topology.web) as crowd:
        await latency(crowd, tokens[0], runs, otter)
        if sustained:
            await throughput(crowd, tokens, topology, otter)


async def latency(crowd: Crowd, token: str, runs: int, otter: str) -> None:
    """Otter and the server take turns, as a machine's speed drifts."""

    async def send(kind: str, count: int) -> None:
        code, verdict = KINDS[kind]
        for pace, pause in _PAUSES.items():
            for number in range(count):
                await asyncio.sleep(pause)
                await crowd.submit(token, f"{code}# {number}", verdict, kind + pace)

    (usual, *others), otters = KINDS, []
    await crowd.submit(token, *KINDS[usual], usual)
    for _ in range(_TURNS):
        await send(usual, runs // _TURNS)
        otters.append(time_otter(otter, 2))
    for kind in others:
        await crowd.submit(token, *KINDS[kind], kind)
        await send(kind, runs // 2)
    alone, least, most = (1000 * of(otters) for of in (statistics.median, min, max))
    print(f"Otter-Grader: median {alone:,.0f} ms, from {least:,.0f} to {most:,.0f} ms")
    for kind in KINDS:
        print(f"{kind}: the first takes {1000 * crowd.seconds[kind][0]:.0f} ms")
        for pace in _PAUSES:
            ratio = alone / 1000 / statistics.median(seconds := crowd.seconds[kind + pace])
            print(f"  {pace}: {spread(seconds)}" + f", {ratio:.0f} times faster" * (kind == usual))


async def throughput(crowd: Crowd, tokens: list[str], topology: Topology, otter: str) -> None:
    """This client has its share of the same cores."""

    async def send(token: str, attempts: list[str]) -> None:
        for number, attempt in enumerate(attempts):
            await crowd.submit(token, f"{NUMPY}# {number}", "correct", attempt=attempt)

    open_attempts = [[await crowd.start(token) for _ in range(_EACH)] for token in tokens]
    count, before = _EACH * len(tokens), time_otter_on_every_core(otter)
    for name, attempts in (
        ("Sustained", open_attempts),
        ("Starting each attempt too", [[""] * _EACH] * len(tokens)),
    ):
        used, started = processor_time(topology), time.perf_counter()
        await asyncio.gather(*map(send, tokens, attempts))
        rate, used = count / (time.perf_counter() - started), processor_time(topology) - used
        after = time_otter_on_every_core(otter)
        otters, before = 2 / (before + after), after
        print(f"{name}: {rate:.0f} a second, {rate / otters:.0f} times Otter's {otters:.2f}")
        print("  ms of CPU each:", {part: round(ms / count, 1) for part, ms in used.items()})


def processor_time(topology: Topology) -> Counter[str]:
    """Milliseconds by part, counting the children that have ended."""
    used = Counter(client=round(1000 * time.process_time()))
    services = [("web", topology.web), *(("workers", worker) for worker in topology.workers)]
    stores = [("PostgreSQL and Redis", s) for s in (topology.postgres, topology.redis) if s]
    for part, service in (*services, *stores):
        parent = psutil.Process(service.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                name = next(filter(None, map(_SANDBOXES.get, process.cmdline())), part)
                used[name] += round(1000 * sum(process.cpu_times()[:4]))
    return used


if __name__ == "__main__":
    main()
