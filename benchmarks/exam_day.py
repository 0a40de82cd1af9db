"""A whole class sits an exam for credit, as their browsers would."""

import asyncio
import re
import resource
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

import click
import uvloop
from sqlalchemy import select

from benchmarks.crowd import Crowd, crowd_at, database_of, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.topology import Web
from gradrill.base.database import now
from gradrill.catalogue.answers import Answers
from gradrill.work.models.attempts import Attempt, Submission

QUESTIONS = ["code-pca", "conv-shape", "gd-steps", "pca-explained-variance"]
STARTING_SECONDS, AUTOSAVE_SECONDS = 60, 10

_EXAM = re.compile(r'data-exam="(\w+)"')
_WORKSPACE = re.compile(r'data-attempt="(\w+)"')


@dataclass
class Hall:
    crowd: Crowd
    assignment: str
    end: float  # when everyone finishes
    by_clock: bool
    saved: dict[str, Answers] = field(default_factory=dict)  # as acknowledged, by attempt

    async def sit(self, token: str, number: int, delay: float) -> None:
        await asyncio.sleep(delay)
        call, started = self.crowd.call, time.monotonic()
        page = await call(
            token, f"POST /assignments/{self.assignment}/start", "Start, to the paper"
        )
        (exam,), attempts = _EXAM.findall(page), _WORKSPACE.findall(page)
        for turn in count():
            if (due := started + (turn + 1) * AUTOSAVE_SECONDS) > self.end - 0.5:
                break
            await asyncio.sleep(due - time.monotonic())
            place = turn % len(attempts)
            code = f"{UNCENTRED if number % 10 < 3 else NUMPY}# {number} {turn}"
            answers = {"a": f"({number}, {turn}, 3)", "c": str(turn)} if place else {"a": code}
            request = f"PUT /api/v1/attempts/{attempts[place]}/draft"
            await call(token, request, "Autosave", json={"answers": answers})
            self.saved[attempts[place]] = answers
            if turn % 3 == 2:
                await call(token, f"GET /exams/{exam}/clock")
        await asyncio.sleep(self.end - time.monotonic())
        if not self.by_clock:
            await call(token, f"POST /exams/{exam}/stop", "Finish")
        await call(token, f"GET /exams/{exam}/clock")
        await call(token, f"GET /exams/{exam}", "The page after")


@click.command()
@setup_option
@click.option("--students", default=1000, show_default=True)
@click.option("--seconds", default=120, show_default=True, help="From the first start to the end.")
@click.option("--by-clock", is_flag=True, help="Let it close, instead of all pressing Finish.")
def main(setup: str, students: int, seconds: int, by_clock: bool) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with set_up(setup) as topology:
        uvloop.run(exam_day(topology.web, students, seconds, by_clock))


async def exam_day(web: Web, students: int, seconds: int, by_clock: bool) -> None:
    (teacher,), tokens = tokens_for(web, 1, "instructor"), tokens_for(web, students)
    async with crowd_at(web) as crowd:
        course = await enrol(crowd, teacher, tokens)
        rules = {
            "kind": "exam",
            "title": "Final",
            "questions": QUESTIONS,
            "time_limit_seconds": 3600,
        }
        rules["closes_at"] = str(now() + timedelta(seconds=seconds if by_clock else 3600))
        end = time.monotonic() + seconds
        assignment = await crowd.call(teacher, f"POST {course}/assignments", json=rules)
        hall = Hall(crowd, assignment["id"], end, by_clock)
        await asyncio.gather(
            *(hall.sit(token, n, STARTING_SECONDS * n / students) for n, token in enumerate(tokens))
        )
        for _ in range(300):
            book = await crowd.call(teacher, f"GET {course}/gradebook")
            if not any(row["marks"][0]["unsettled"] for row in book["students"]):
                break
            await asyncio.sleep(2)
        settled = time.monotonic() - end
    for name, times in crowd.seconds.items():
        print(f"{name} × {len(times):,}: {spread(times)}")
    print(f"Statuses: {dict(crowd.statuses)}")
    print(f"The gradebook was complete {settled:.0f} s after the end: {audit(web, hall.saved)}")


async def enrol(crowd: Crowd, teacher: str, tokens: list[str]) -> str:
    made = await crowd.call(
        teacher, "POST /api/v1/courses", json={"title": "ML", "time_zone": "UTC"}
    )
    course = f"/api/v1/courses/{made['id']}"
    roster = "name,email\n" + "".join(f"Student {n},{n}@x.org\n" for n in range(len(tokens)))
    changes = await crowd.call(teacher, f"PUT {course}/roster", data=roster)
    for token, place in zip(tokens, changes["added"], strict=True):
        await crowd.call(token, "POST /api/v1/join", json={"link": place["invitation"]})
    return course


def audit(web: Web, saved: dict[str, Answers]) -> dict[str, int]:
    """Each last draft was handed in and graded once, and code has the verdict that it should."""
    with database_of(web) as database, database.reading() as session:
        submissions = session.scalars(select(Submission).join(Attempt)).unique().all()
    if len(submissions) != len(saved) or {s.attempt_id: s.answers for s in submissions} != saved:
        raise AssertionError("What was handed in is not what was saved.")
    for submission in submissions:
        (grading,), code = submission.gradings, submission.answers["a"]
        expected = "correct" if NUMPY in code else "incorrect" if UNCENTRED in code else None
        if grading.verdict == "fault" or expected not in (None, grading.verdict):
            raise AssertionError(f"{submission.id} has the verdict {grading.verdict}.")
    return dict(Counter(submission.gradings[0].verdict for submission in submissions))


if __name__ == "__main__":
    main()
