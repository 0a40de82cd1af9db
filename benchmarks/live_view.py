"""Times the live view of a class that is sitting an exam, and its saves with and without it."""

import asyncio
import time
from datetime import timedelta
from itertools import count

import click
import uvloop

from benchmarks.crowd import Crowd, crowd_at, set_up, setup_option, spread, tokens_for
from benchmarks.exam_day import enrol
from benchmarks.topology import Web
from gradrill.base.database import now

_SAVES_A_SECOND, _SPELL_SECONDS = 100, 10
_STAFF, _REFRESH_SECONDS = 3, 5
_SERIAL = count()


@click.command()
@setup_option
@click.option("--students", default=1000, show_default=True)
def main(setup: str, students: int) -> None:
    with set_up(setup) as topology:
        uvloop.run(measure(topology.web, students))


async def measure(web: Web, students: int) -> None:
    (teacher,), tokens = tokens_for(web, 1, "instructor"), tokens_for(web, students)
    async with crowd_at(web) as crowd:
        course = await enrol(crowd, teacher, tokens)
        rules = {"kind": "exam", "title": "Final", "questions": ["gd-steps"]}
        times = {"time_limit_seconds": 3600, "closes_at": str(now() + timedelta(hours=2))}
        exam = (await crowd.call(teacher, f"POST {course}/assignments", json=rules | times))["id"]
        sitters = []
        for token in tokens:
            work = await crowd.call(token, f"POST /api/v1/assignments/{exam}/start")
            sitters.append((token, work["questions"][0]["attempt"]))

        async def watch(delay: float) -> None:
            for turn in range(_SPELL_SECONDS // _REFRESH_SECONDS):
                await asyncio.sleep(_REFRESH_SECONDS if turn else delay)
                await crowd.call(teacher, f"GET /assignments/{exam}/live", "The live view")

        for _ in range(3):  # by turns, as a machine's speed drifts
            await save(crowd, sitters, "Saves, unwatched")
            staff = (watch(n * _REFRESH_SECONDS / _STAFF) for n in range(_STAFF))
            await asyncio.gather(save(crowd, sitters, f"Saves, with {_STAFF} watching"), *staff)
    for name, seconds in crowd.seconds.items():
        print(f"{name} × {len(seconds):,}: {spread(seconds)}")


async def save(crowd: Crowd, sitters: list[tuple[str, str]], name: str) -> None:
    started = time.monotonic()
    async with asyncio.TaskGroup() as saves:
        for step in range(_SAVES_A_SECOND * _SPELL_SECONDS):
            await asyncio.sleep(started + step / _SAVES_A_SECOND - time.monotonic())
            token, attempt = sitters[(number := next(_SERIAL)) % len(sitters)]
            request = f"PUT /api/v1/attempts/{attempt}/draft"
            saves.create_task(
                crowd.call(token, request, name, json={"answers": {"a": f"{number}"}})
            )


if __name__ == "__main__":
    main()
