"""Times code-pca from POST to verdict against a real server, beside Otter-Grader."""

import asyncio
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import uvloop

from benchmarks.crowd import Crowd, crowd_at, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY, SCIPY, TORCH, UNCENTRED
from benchmarks.topology import Web

KINDS = {
    "NumPy, right": (NUMPY, "correct"),
    "NumPy, wrong": (UNCENTRED, "incorrect"),
    "SciPy, right": (SCIPY, "correct"),
    "torch, right": (TORCH, "correct"),
}
_PAUSE_SECONDS = 0.05
_AT_ONCE, _SUSTAINED = 6, 1500


@click.command()
@setup_option
@click.option("--otter", required=True, help="The Python of an environment that has otter-grader.")
@click.option("--runs", default=200, show_default=True)
def main(setup: str, otter: str, runs: int) -> None:
    alone, together = time_otter(otter), time_otter_on_every_core(otter)
    print(f"Otter-Grader: median {1000 * alone:.0f} ms; on every core, {1 / together:.2f} a second")
    with set_up(setup) as topology:
        uvloop.run(measure(topology.web, runs, alone, together))


def time_otter(python: str) -> float:
    script = Path(__file__).with_name("otter_pca.py")
    return float(
        subprocess.check_output(
            [python, script, "7"], input=NUMPY, text=True, stderr=subprocess.DEVNULL
        )
    )


def time_otter_on_every_core(python: str) -> float:
    """The seconds between one submission's end and the next."""
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as threads:
        return statistics.mean(threads.map(time_otter, [python] * cores)) / cores


async def measure(web: Web, runs: int, otter_alone: float, otter_together: float) -> None:
    tokens = tokens_for(web, _AT_ONCE)
    async with crowd_at(web) as crowd:
        for kind, (code, verdict) in KINDS.items():
            await crowd.submit(tokens[0], code, verdict, kind)
            print(f"{kind}: the first takes {1000 * crowd.seconds[kind][0]:.0f} ms")
            for pace, pause in (("back to back", 0), ("with pauses", _PAUSE_SECONDS)):
                for number in range(runs):
                    await asyncio.sleep(pause)
                    await crowd.submit(tokens[0], f"{code}# {number}", verdict, kind + pace)
                ratio = otter_alone / statistics.median(seconds := crowd.seconds[kind + pace])
                print(f"  {pace}: {spread(seconds)}, {ratio:.0f} times faster")
        rate = await sustained(crowd, tokens)
    print(f"Sustained: {rate:.0f} a second, {rate * otter_together:.0f} times Otter's")


async def sustained(crowd: Crowd, tokens: list[str]) -> float:
    """The time includes starting an attempt for each, and this client's own share of the cores."""
    numbers, started = iter(range(_SUSTAINED)), time.perf_counter()

    async def send(token: str) -> None:
        for number in numbers:
            await crowd.submit(token, f"{NUMPY}# {number}", "correct")

    await asyncio.gather(*map(send, tokens))
    return _SUSTAINED / (time.perf_counter() - started)


if __name__ == "__main__":
    main()
