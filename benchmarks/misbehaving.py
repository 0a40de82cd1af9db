"""Times a right answer, and the start of an exam, while other people use all that they can."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from itertools import count

import click
import psutil
import uvloop

from benchmarks.crowd import Crowd, crowd_at, set_up, setup_option, spread, tokens_for
from benchmarks.exam_day import QUESTIONS, enrol
from benchmarks.solutions import NUMPY
from benchmarks.topology import Topology
from gradrill.base.database import now

MISBEHAVIOURS = {
    "loop": "while True: pass",
    "sleep": "import time; time.sleep(100)",
    "grow": "kept = []\n    while True: kept.append(bytearray(b'x') * 2**20)",
    "grow and loop": "kept = bytearray(b'x') * 200 * 2**20\n    while True: pass",
}
_SERIAL = count()


@click.command()
@setup_option
@click.option("--others", default=30, show_default=True, help="Students whose code misbehaves.")
def main(setup: str, others: int) -> None:
    with set_up(setup) as topology:
        uvloop.run(measure(topology, others))


async def measure(topology: Topology, others: int) -> None:
    (teacher,) = tokens_for(topology.web, 1, "instructor")
    student, *rest = tokens_for(topology.web, 1 + others)
    async with crowd_at(topology.web) as crowd:
        await crowd.submit(student, NUMPY, "correct")
        started = time.perf_counter()
        await crowd.submit(student, _doing("while True: pass"), "incorrect")
        print(f"An endless loop's verdict: {time.perf_counter() - started:.2f} s")
        for name, body in MISBEHAVIOURS.items():
            await beside_code(crowd, topology, student, rest, name, _doing(body))
        await beside_printing(crowd, teacher, student, rest[:10])  # last, as it withholds verdicts


def _doing(body: str) -> str:
    return f"def pca(X, k):\n    {body}\n"


async def beside_code(
    crowd: Crowd, topology: Topology, student: str, others: list[str], name: str, code: str
) -> None:
    """They all send it at once, and the first right answer follows straight behind."""
    attempts, peak = [await crowd.start(token) for token in others], 0
    attempt, started = await crowd.start(student), time.perf_counter()
    theirs = asyncio.gather(
        *(
            crowd.submit(token, code, "incorrect", attempt=id)
            for token, id in zip(others, attempts, strict=True)
        )
    )
    await asyncio.sleep(0.1)
    while not theirs.done():
        await crowd.submit(student, f"{NUMPY}# {next(_SERIAL)}", "correct", name, attempt)
        peak, attempt = max(peak, _memory(topology)), await crowd.start(student)
        await asyncio.sleep(0.25)
    await theirs
    seconds, whole = crowd.seconds[name], time.perf_counter() - started
    print(f"A right answer while {len(others)} others {name}: {spread(seconds)}")
    print(f"  the first {seconds[0]:.2f} s; theirs all took {whole:.0f} s; {peak >> 20:,} MiB")


def _memory(topology: Topology) -> int:
    """The resident memory of everything that grades, with shared pages counted once."""
    total = 0
    for service in (topology.web, *topology.workers):
        parent = psutil.Process(service.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


async def beside_printing(crowd: Crowd, teacher: str, outsider: str, students: list[str]) -> None:
    course = await enrol(crowd, teacher, students)
    rules = {"kind": "exam", "title": "Final", "questions": QUESTIONS, "time_limit_seconds": 3600}
    rules["closes_at"] = str(now() + timedelta(hours=1))
    exam = await crowd.call(teacher, f"POST {course}/assignments", json=rules)
    bank = await crowd.call(outsider, "GET /api/v1/problems?limit=50")
    paper = {"problems": [problem["slug"] for problem in bank], "on_paper": True}

    async def print_one() -> None:
        made = await crowd.call(outsider, "POST /api/v1/exams", json=paper)
        await crowd.call(outsider, f"GET /exams/{made['id']}/paper")

    printing = asyncio.gather(*(print_one() for _ in range(25)))
    for token in students:
        await asyncio.sleep(0.5)
        await crowd.call(token, f"POST /assignments/{exam['id']}/start", "start")
    await printing
    print(f"Starting an exam while an outsider prints 25 papers: {spread(crowd.seconds['start'])}")


if __name__ == "__main__":
    main()
