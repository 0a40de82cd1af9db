"""Times the gradebook and insight pages of a large course, and of one a tenth of its size.

With `--students`, it times extra time and the gradebook in a course that has marks but no answers.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from fastapi.testclient import TestClient
from httpx2 import Response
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
from gradrill.courses.models import Member, SectionMember
from gradrill.courses.sections import Sections
from gradrill.reports.exports import export
from gradrill.reports.gradebook import gradebook
from gradrill.reports.summaries import summarise
from gradrill.server.application import create_app
from gradrill.server.runtime import running
from gradrill.work.assignments.schemas import AssignmentIn, Pool
from gradrill.work.assignments.setting import set_assignment
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.models.marks import Result
from gradrill.work.rules.visibility import published, versions_in
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade, Variant
from gradrill_graders.verdicts import Diagnosis
from gradrill_problems import built_in

ASSIGNMENTS, QUESTIONS, TRIES, VARIANTS = 10, 5, 4, 12

Rows = dict[type[Any], list[dict[str, Any]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, help="such as 10000")
    parser.add_argument("--assignments", type=int, default=20, help="with --students")
    asked = parser.parse_args()
    if asked.students:
        with_marks_only(asked.students, asked.assignments)
    else:
        with_answers()


def with_marks_only(students: int, assignments: int) -> None:
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as data, open_grader() as grader:
        settings = Settings(data=Path(data))
        with open_database(settings) as database:
            synchronise(database, grader, built_in())
            teacher, course, token = fill_marks(database, students, assignments)
            print(f"{students:,} students, {assignments} assignments")
            people = gradebook(database, teacher, course).students
            with running(settings, database, grader) as context:
                headers = {"Authorization": f"Bearer {token}"}
                client = TestClient(create_app(context), "http://localhost", headers=headers)
                report_extra_time(client, course, [person.id for person in people[1:11]])
                for page in ("", "?page=9", "?search=etudiant+00042", "?section=Lab+3"):
                    report(client, course, f"gradebook{page}")
            report_file(database, teacher, course)


def report_extra_time(client: TestClient, course: str, students: list[str]) -> None:
    """The whole request, of which the time for which others' saves must wait is a part."""
    by_api, by_page = [], []
    for number, id in enumerate(students):  # each has more than the last, so every exam moves
        path, factor = f"/courses/{course}/members/{id}", 2 + number / 5
        by_api.append(timed(partial(client.patch, f"/api/v1{path}", json={"extra_time": factor})))
        by_page.append(timed(partial(client.post, path, data={"extra_time": f"{factor + 0.1}"})))
    print(f"  extra time by the API: {summary(by_api)}")
    print(f"  extra time by its page: {summary(by_page)}")


def report_file(database: Database, teacher: Account, course: str) -> None:
    """Without the test client, which would keep the whole file before giving any of it."""
    started = time.perf_counter()
    lines = iter(export(gradebook(database, teacher, course), "csv"))
    next(lines), next(lines)
    first, count = time.perf_counter() - started, 1 + sum(1 for _ in lines)
    whole = time.perf_counter() - started
    print(f"  CSV file: first row in {1000 * first:.0f} ms, all {count:,} in {whole:.1f} s")


def with_answers() -> None:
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
    get = partial(client.get, f"/courses/{course}/{page}")
    print(f"  {page}: {summary([timed(get) for _ in range(10)])}, {len(get().content) // 1000} kB")


def timed(request: Callable[[], Response]) -> float:
    started = time.perf_counter()
    request().raise_for_status()
    return 1000 * (time.perf_counter() - started)


def summary(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"


def fill_marks(database: Database, size: int, assignments: int) -> tuple[Account, str, str]:
    """A teacher, their course and their token. Its marks are made up.

    Every other assignment is an exam. Everyone has done the first three quarters of them, at one
    question each, and the rest are to come. One student in twenty has extra time.
    """
    rng, tag = random.Random(0), new_id()
    with database.writing() as session:
        teacher = directory.create(session, f"{tag}@example.org", "instructor", None)
        course = members.found(session, teacher, "Large", "Europe/London").id
        token = tokens.issue(session, teacher, "api")[1]
        labs = [Sections(session, course).add(f"Lab {n}").id for n in range(1, 21)]
        version = session.scalars(published(None).where(Version.slug == "gd-steps")).one()
    ids, done = [], assignments * 3 // 4
    for number in range(assignments):
        closes_at = now() + timedelta(days=number - done + 0.5)
        given = AssignmentIn(
            kind="exam" if number % 2 else "homework",
            title=f"Week {number + 1}",
            questions=[Pool(problems=[version.slug], marks=10)],
            opens_at=closes_at - timedelta(hours=3),
            closes_at=closes_at,
            time_limit_seconds=3600 if number % 2 else None,
        )
        ids.append(set_assignment(database, teacher, course, given))
    accounts = [new_id() for _ in range(size)]
    rows: Rows = {Account: [], Member: [], SectionMember: []}
    for n, id in enumerate(accounts):
        email = f"{n}.{tag}@example.org"
        rows[Account].append({"id": id, "email": email, "role": "student"})
        rows[Member].append(
            {"id": id, "course_id": course, "account_id": id, "name": f"Étudiant {n:05}"}
            | {"email": email, "identifiers": {"email": email, "id_number": f"U{n:05}"}}
            | {"extra_time": 1 if n % 20 else 1.25}
        )
        rows[SectionMember].append({"member_id": id, "section_id": rng.choice(labs)})
    store(database, rows)
    for number, id in enumerate(ids[:done]):
        store(database, marked(rng, id, version, accounts, is_exam=bool(number % 2)))
    return teacher, course, token


def marked(
    rng: random.Random, assignment: str, version: Version, accounts: list[str], *, is_exam: bool
) -> Rows:
    rows: Rows = {Exam: [], Attempt: [], Result: []}
    sat = {"title": "Exam", "time_limit_seconds": 3600, "started_at": now(), "ends_at": now()}
    for account in accounts:
        id, whose = new_id(), {"account_id": account, "assignment_id": assignment}
        if is_exam:
            rows[Exam].append({"id": id, "closed": True} | whose | sat)
        rows[Attempt].append(
            {"id": id, "version_id": version.id, "variant": {}, "summarised": True, "place": 1}
            | {"kind": "exam" if is_exam else "homework", "exam_id": id if is_exam else None}
            | whose
        )
        rows[Result].append(
            {"attempt_id": id, "place": 1, "points": rng.randrange(41) / 4, "improvements": []}
            | {"late": not is_exam and rng.random() < 0.1}
            | whose
        )
    return rows


def store(database: Database, rows: Rows) -> None:
    with database.writing() as session:
        for table, new in rows.items():
            if new:
                session.execute(insert(table), new)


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
