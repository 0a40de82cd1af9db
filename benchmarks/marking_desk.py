"""Times the marking desk in a class of 1,000, in which every student has their own variant."""

import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from fastapi.testclient import TestClient
from sqlalchemy import insert

from gradrill.accounts import directory, tokens
from gradrill.accounts.models import Account
from gradrill.base.database import Database, new_id, now
from gradrill.base.settings import Settings
from gradrill.catalogue.versions import synchronise
from gradrill.cli.common import open_database, open_grader
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.reports.summaries import summarise
from gradrill.server.application import create_app
from gradrill.server.runtime import running
from gradrill.work.assignments.schemas import AssignmentIn
from gradrill.work.assignments.setting import set_assignment
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.rules.visibility import version_in
from gradrill_graders.judging.grader import Grader

PROBLEM = """\
from gradrill_graders.answers import Number, Point, Prose
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Ridge", topic="foundations", minutes=20)


@problem.draw
def draw(rng):
    return {"n": int(rng.integers(10, 10**6))}


@problem.ask
def ask(n):
    scheme = [Point(f"Point {k}: the variance is $\\\\sigma^2 / <<n>>$.") for k in range(5)]
    prose = Prose("With <<n>> points, $\\\\lambda$ trades variance for bias. " * 10, scheme)
    parts = [Part("Why?", prose, 5), Part("How many?", Number(n)), Part("And why?", prose, 5)]
    return Question("There are <<n>> points $x_i$, in general position. " * 20, parts)
"""
ANSWER = "The penalty $\\lambda \\|w\\|^2$ shrinks the weights, which lowers the variance. " * 12


def main(students: int = 1000) -> None:
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as data, open_grader() as grader:
        settings, file = Settings(data=Path(data)), Path(data, "ridge.py")
        file.write_text(PROBLEM)
        with open_database(settings) as database:
            synchronise(database, grader, {"ridge": file})
            assignment, token = fill(database, grader, students)
            with running(settings, database, grader) as context:
                headers = {"Authorization": f"Bearer {token}"}
                client = TestClient(create_app(context), "http://localhost", headers=headers)
                print(f"{students:,} students, with two written parts each")
                mark(client, assignment, students)


def mark(client: TestClient, assignment: str, students: int) -> None:
    """The whole of one pile, as a browser does it: save, follow the redirect, get the page."""
    piles = partial(client.get, f"/api/v1/assignments/{assignment}/piles")
    first, again = timed(piles), timed(piles)
    print(f"  sorting into piles, once: {first[0]:.0f} ms; listing them after: {again[0]:.0f} ms")
    start = f"/piles/{first[1].json()[0]['id']}/next"
    page, times = client.post(start), []
    sheet, skips = f"/api/v1{page.url.path}", []
    for _ in range(100):
        skip = f"{start}?after={page.url.path.rpartition('/')[2]}"
        taken, page = timed(partial(client.post, skip))
        skips.append(taken)
    report("show the next", skips)
    for number in range(students):
        (revision,) = re.findall(r'name="revision" value="(\w+)"', page.text)
        hidden = dict(re.findall(r'name="(_\w+)" value="([^"]*)"', page.text)[::-1])
        form = {"revision": revision, "ticked": ["1", "3"], "comment": f"Comment {number % 20}"}
        taken, page = timed(partial(client.post, page.url.path, data=form | hidden))
        times.append(taken)
    assert piles().json()[0]["marked"] == students
    report("save and show the next", times)

    shown = client.get(sheet).json()
    points = [point | {"marks": 2} for point in shown["scheme"]]
    body = {"revision": shown["revision"], "points": points}
    dry, said = timed(partial(client.post, f"{sheet}/scheme", json=body))
    body["confirmation"] = said.json()["confirmation"]
    applied, _ = timed(partial(client.post, f"{sheet}/scheme", json=body))
    print(f"  changing the scheme: dry run {dry:.0f} ms, rescoring everyone {applied:.0f} ms")


def report(what: str, times: list[float]) -> None:
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"  {what}: median {median:.0f} ms, 99th percentile {p99:.0f} ms")


def timed(request: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    response = request().raise_for_status()
    return 1000 * (time.perf_counter() - started), response


def fill(database: Database, grader: Grader, size: int) -> tuple[str, str]:
    with database.writing() as session:
        teacher = directory.create(session, "teacher@example.org", "instructor", None)
        course = members.found(session, teacher, "Large", "Europe/London")
        students = [
            Account(id=new_id(), email=f"{n}@example.org", role="student") for n in range(size)
        ]
        session.add_all(students)
        session.flush()
        session.add_all(Member(course=course, account_id=s.id, name=s.email) for s in students)
        token = tokens.issue(session, teacher, "api")[1]
    closes = now().replace(year=now().year + 1, day=1)
    given = AssignmentIn(kind="homework", title="Essay", questions=["ridge"], closes_at=closes)
    id = set_assignment(database, teacher, course.id, given)
    with database.writing() as session:
        assignment = session.get_one(Assignment, id)
        version = version_in(session, assignment, "ridge")
        for seed, student in enumerate(students):
            variant, attempt, sent = grader.draw(PROBLEM, seed), new_id(), new_id()
            answers = {"a": f"{ANSWER}{seed}", "b": variant.keys["b"], "c": ANSWER}
            grade = grader.mark(PROBLEM, variant, answers, 0)
            rows: dict[Any, dict[str, Any]] = {
                Attempt: {"id": attempt, "account_id": student.id, "version_id": version.id}
                | {"variant": variant, "kind": "homework", "assignment_id": id}
                | {"place": 1, "marks": assignment.marks[1]},
                Submission: {"id": sent, "attempt_id": attempt, "answers": answers}
                | {"digest": sent, "seed": 0, "pending": False},
                Grading: {"submission_id": sent, "grade": grade}
                | {"verdict": grade.verdict, "score": grade.score},
            }
            for table, row in rows.items():
                session.execute(insert(table), [row])
    ledger.recount_unsummarised(database)
    summarise(database)
    return id, token


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
