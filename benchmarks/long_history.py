"""Times Today and Progress for a student with a long history."""

import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from fastapi.testclient import TestClient
from sqlalchemy import event

from gradrill.accounts import directory, tokens
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.base.settings import Settings
from gradrill.cli.common import open_database, open_grader
from gradrill.reports.summaries import summarise
from gradrill.server.application import create_app
from gradrill.server.runtime import running
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.rules.visibility import published
from gradrill_graders.reports import Grade, PartGrade
from gradrill_graders.verdicts import Diagnosis

DAYS = 56  # all of it recent enough to be in the trend and the mistakes
MISTAKES = ["uncentred", "n-minus-one", "wrong-axis", "transposed", *map(str, range(200))]


def student_with(app: Context, submissions: int) -> TestClient:
    """Two made-up submissions to each attempt: a mistake, and then a right answer."""
    rng = random.Random(0)
    with app.database.writing() as session:
        account = directory.create(session, f"{submissions}@example.org", "student", None)
        _, token = tokens.issue(session, account, "api")
        versions = session.scalars(published(account)).all()
        variants = {version.id: app.grader.draw(version.source, 0) for version in versions}
        for _ in range(submissions // 2):
            version, at = rng.choice(versions), now() - timedelta(rng.uniform(0.1, DAYS - 1))
            attempt = Attempt(account_id=account.id, version=version, variant=variants[version.id])
            session.add(attempt)
            session.flush()
            right = [PartGrade(part.id, "correct", 1) for part in attempt.variant.parts]
            made_there = (Diagnosis(rng.choice(MISTAKES), "A slip."),)
            slip = PartGrade(right[0].id, "incorrect", mistakes=made_there)
            for place, parts in enumerate([[slip, *right[1:]], right]):
                grade = Grade.of(parts, [part.marks for part in attempt.variant.parts])
                when = at + timedelta(minutes=place)
                made = Submission(
                    attempt_id=attempt.id,
                    answers={},
                    digest=str(place),
                    seed=0,
                    received_at=when,
                    pending=False,
                )
                made.gradings.append(Grading(verdict=grade.verdict, score=grade.score, grade=grade))
                session.add(made)
    started = time.perf_counter()
    summarise(app.database, account.id)
    print(f"{submissions:,} submissions, taken in at once: {time.perf_counter() - started:.1f} s")
    headers = {"Authorization": f"Bearer {token}"}
    return TestClient(create_app(app), base_url="http://localhost", headers=headers)


def report(app: Context, client: TestClient, path: str) -> None:
    client.get(path).raise_for_status()
    seconds: list[float] = []
    queries: list[int] = []

    def count(*_: object) -> None:
        queries[-1] += 1

    event.listen(app.database.engine, "before_cursor_execute", count)
    for _ in range(30):
        queries.append(0)
        started = time.perf_counter()
        client.get(path)
        seconds.append(time.perf_counter() - started)
    event.remove(app.database.engine, "before_cursor_execute", count)
    print(f"  {path}: {statistics.median(seconds) * 1000:.0f} ms, {min(queries)} queries")


def main() -> None:
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as data, open_grader() as grader:
        settings = Settings(data=Path(data))
        with open_database(settings) as database, running(settings, database, grader) as app:
            for submissions in (1000, 10_000):
                client = student_with(app, submissions)
                for path in ("/today", "/progress"):
                    report(app, client, path)


if __name__ == "__main__":
    main()
