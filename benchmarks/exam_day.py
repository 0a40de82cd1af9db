"""A whole class sits an exam for credit, as their browsers would."""

import asyncio
import resource
import time
from collections import Counter
from datetime import timedelta

import click
import uvloop
from sqlalchemy import select

from benchmarks.browsing import Browser, Hall, Script
from benchmarks.crowd import Crowd, crowd_at, database_of, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY, UNCENTRED
from benchmarks.topology import Web
from gradrill.base.database import Database, now
from gradrill.catalogue.answers import Answers
from gradrill.work.exams.papers import PAPERS
from gradrill.work.grading import claims
from gradrill.work.models.attempts import Attempt, Submission

QUESTIONS = ["code-pca", "conv-shape", "gd-steps", "pca-explained-variance"]
WRITTEN = list(PAPERS["tripos-4f10-2019-written"].pools)


@click.command()
@setup_option
@click.option(
    "--load",
    type=click.Choice(["browser", "written", "plain"]),
    default="browser",
    show_default=True,
    help="Browsers at a short paper or at a written one, or a script that saves every 10 s.",
)
@click.option("--students", default=1000, show_default=True)
@click.option("--notice", default=45, show_default=True, help="Seconds until it opens.")
@click.option("--seconds", default=120, show_default=True, help="They start in the first half.")
@click.option("--typing", default=0.1, show_default=True, help="The share of their time.")
@click.option("--previews/--no-previews", default=True, help="Of what they type.")
@click.option("--by-clock", is_flag=True, help="Let it close, instead of all pressing Finish.")
def main(
    setup: str,
    load: str,
    students: int,
    notice: int,
    seconds: int,
    typing: float,
    previews: bool,
    by_clock: bool,
) -> None:
    async def exam_day(web: Web, database: Database) -> None:
        (teacher,), tokens = tokens_for(web, 1, "instructor"), tokens_for(web, students)
        async with crowd_at(web) as crowd:
            course = await enrol(crowd, teacher, tokens)
            rules = {
                "kind": "exam",
                "title": "Final",
                "questions": WRITTEN if load == "written" else QUESTIONS,
                "time_limit_seconds": 3600,
                "opens_at": str(opens := now() + timedelta(seconds=notice)),
                "closes_at": str(opens + timedelta(seconds=seconds if by_clock else 3600)),
            }
            end = time.monotonic() + notice + seconds
            exam = await crowd.call(teacher, f"POST {course}/assignments", json=rules)
            await asyncio.sleep(notice)
            hall = Hall(crowd, database, exam["id"], end, by_clock, typing, previews)
            sitter = Script if load == "plain" else Browser
            sitters = [sitter(hall, token, number) for number, token in enumerate(tokens)]
            sitting = asyncio.gather(*(s.sit(seconds / 2 * s.number / students) for s in sitters))
            _, complete = await asyncio.gather(sitting, marking_time(hall, teacher, course))
        for name, times in crowd.seconds.items():
            print(f"{name} × {len(times):,}: {spread(times)}")
        print(f"Statuses: {dict(crowd.statuses)}")
        print(f"The gradebook was complete {complete:.0f} s after the end.")
        print(f"Verdicts: {audit(database, hall.saved)}")

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with set_up(setup) as topology, database_of(topology.web) as database:
        uvloop.run(exam_day(topology.web, database))


async def marking_time(hall: Hall, teacher: str, course: str) -> float:
    """Until all that is left, if anything, is for a person to mark."""
    await asyncio.sleep(hall.end + 3 - time.monotonic())
    while (seconds := time.monotonic() - hall.end) < 600:
        if not claims.length(hall.database):
            book = await hall.crowd.call(teacher, f"GET {course}/gradebook")
            if all(row["marks"][0]["unsettled"] in (None, "marking") for row in book["students"]):
                return time.monotonic() - hall.end
        await asyncio.sleep(0.5)
    raise AssertionError(f"The gradebook is not complete after {seconds:.0f} s.")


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


def audit(database: Database, saved: dict[str, Answers]) -> dict[str, int]:
    """Each last draft was handed in and graded once, and code has the verdict that it should."""
    with database.reading() as session:
        submissions = session.scalars(select(Submission).join(Attempt)).unique().all()
    if len(submissions) != len(saved) or {s.attempt_id: s.answers for s in submissions} != saved:
        raise AssertionError("What was handed in is not what was saved.")
    for submission in submissions:
        (grading,), code = submission.gradings, submission.answers.get("a", "")
        expected = "correct" if NUMPY in code else "incorrect" if UNCENTRED in code else None
        if grading.verdict == "fault" or expected not in (None, grading.verdict):
            raise AssertionError(f"{submission.id} has the verdict {grading.verdict}.")
    return dict(Counter(submission.gradings[0].verdict for submission in submissions))


if __name__ == "__main__":
    main()
