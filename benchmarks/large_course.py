"""Times the gradebook and insight pages of a large course, and of one a tenth of its size."""

import random
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from fastapi.testclient import TestClient
from sqlalchemy import insert
from sqlalchemy.orm import Session

from gradrill.accounts import directory, tokens
from gradrill.accounts.models import Account
from gradrill.base.database import Database, new_id, now
from gradrill.base.settings import Settings
from gradrill.catalogue.answers import Answers
from gradrill.catalogue.models import Version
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
from gradrill.work.rules.visibility import published, versions_in
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade, Variant
from gradrill_graders.verdicts import Diagnosis
from gradrill_problems import built_in

ASSIGNMENTS, QUESTIONS, TRIES, VARIANTS = 10, 5, 4, 12

Rows = dict[type[Any], list[dict[str, Any]]]


def main() -> None:
    for students in (100, 1000):
        with (
            tempfile.TemporaryDirectory(dir=Path(__file__).parent) as data,
            open_grader() as grader,
        ):
            settings = Settings(data=Path(data))
            with open_database(settings) as database:
                synchronise(database, grader, built_in())
                course, token = fill(database, grader, students)
                started = time.perf_counter()
                ledger.recount_unsummarised(database)
                summarise(database)
                count, seconds = (
                    students * ASSIGNMENTS * QUESTIONS * TRIES,
                    time.perf_counter() - started,
                )
                print(
                    f"{students:,} students, {count:,} submissions, summarised in {seconds:.0f} s"
                )
                with running(settings, database, grader) as context:
                    headers = {"Authorization": f"Bearer {token}"}
                    client = TestClient(create_app(context), "http://localhost", headers=headers)
                    for page in ("gradebook", "insight", "gradebook?format=canvas"):
                        report(client, course, page)


def report(client: TestClient, course: str, page: str) -> None:
    seconds = []
    for _ in range(10):
        started = time.perf_counter()
        client.get(f"/courses/{course}/{page}").raise_for_status()
        seconds.append(1000 * (time.perf_counter() - started))
    print(f"  {page}: median {statistics.median(seconds):.0f} ms, slowest {max(seconds):.0f} ms")


def fill(database: Database, grader: Grader, size: int) -> tuple[str, str]:
    """The variants and the right answers' grades are real. The wrong answers are made up."""
    rng = random.Random(0)
    with database.writing() as session:
        teacher = directory.create(session, "teacher@example.org", "instructor", None)
        course = members.found(session, teacher, "Large", "Europe/London")
        students = [
            Account(id=new_id(), email=f"{n}@example.org", role="student") for n in range(size)
        ]
        session.add_all(students)
        session.flush()
        session.add_all(Member(course=course, account_id=s.id, name=s.email) for s in students)
        written = [v for v in session.scalars(published(None)) if v.info.kind != "code"]
        token = tokens.issue(session, teacher, "api")[1]
    for number in range(ASSIGNMENTS):
        versions = written[number * QUESTIONS :][:QUESTIONS]
        given = AssignmentIn(
            kind="homework",
            title=f"Homework {number + 1}",
            questions=[version.slug for version in versions],
            opens_at=now() - timedelta(99),
            closes_at=now() - timedelta(ASSIGNMENTS - number),
            retry_penalty=0.1,
        )
        id = set_assignment(database, teacher, course.id, given)
        with database.writing() as session:
            assignment = session.get_one(Assignment, id)
            allowed = versions_in(session, assignment)
            for place, version in enumerate((allowed[v.slug] for v in versions), 1):
                answer(session, rng, assignment, place, version, dealt(grader, version), students)
    return course.id, token


def dealt(grader: Grader, version: Version) -> list[tuple[Variant, Grade]]:
    variants = [grader.draw(version.source, seed) for seed in range(VARIANTS)]
    return [(v, grader.mark(version.source, v, v.keys, 0)) for v in variants]


def answer(
    session: Session,
    rng: random.Random,
    assignment: Assignment,
    place: int,
    version: Version,
    variants: list[tuple[Variant, Grade]],
    students: list[Account],
) -> None:
    rows: Rows = {Attempt: [], Submission: [], Grading: []}
    for student in students:
        (variant, right), attempt = rng.choice(variants), new_id()
        rows[Attempt].append(
            {"id": attempt, "account_id": student.id, "version_id": version.id, "variant": variant}
            | {"kind": "homework", "assignment_id": assignment.id}
            | {"place": place, "marks": assignment.marks[place]}
        )
        for number in range(TRIES):
            id, at = new_id(), assignment.opens_at + timedelta(hours=number)
            answers, grade = (
                (variant.keys, right) if number == TRIES - 1 else slip(rng, variant, right)
            )
            rows[Submission].append(
                {"id": id, "attempt_id": attempt, "answers": answers, "digest": id, "seed": 0}
                | {"received_at": at, "pending": False}
            )
            rows[Grading].append(
                {
                    "submission_id": id,
                    "verdict": grade.verdict,
                    "score": grade.score,
                    "grade": grade,
                }
            )
    for table, new in rows.items():
        session.execute(insert(table), new)


def slip(rng: random.Random, variant: Variant, right: Grade) -> tuple[Answers, Grade]:
    """One part is wrong, and half of the time its mistake has a name."""
    wrong = rng.choice(right.parts)
    named = (Diagnosis(f"slip-{rng.randrange(4)}", "A slip."),) * rng.randrange(2)
    marked = replace(wrong, verdict="incorrect", score=0, mistakes=named)
    parts = tuple(marked if part is wrong else part for part in right.parts)
    grade = Grade("partial", 1 - 1 / len(parts), parts=parts)
    return variant.keys | {wrong.id: str(rng.randrange(200))}, grade


if __name__ == "__main__":
    main()
