"""Fairness, overload, and several processes on one database."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from gradrill.base.database import now
from gradrill.base.tasks import LongTasks
from gradrill.cli.common import open_database
from gradrill.server.runtime import running
from gradrill.work.exams.sittings import close_due
from gradrill.work.grading import claims, queue
from gradrill.work.models.attempts import Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill_graders.judging.backend import LocalBackend
from gradrill_graders.sandbox import SandboxError
from tests.classroom import Classroom, begin, ok, write
from tests.support import PCA, pca_that, start, submit, wait_while


@pytest.fixture
def unclaimed_at_once(monkeypatch):
    monkeypatch.setattr(claims, "timedelta", lambda seconds: timedelta())


def count(context, column):
    with context.database.reading() as session:
        return session.scalar(select(func.count(column)))


@pytest.mark.database("sqlite")
@pytest.mark.long
def test_endless_loops_starve_nobody_and_fill_only_their_own_queue(
    student, client_for, monkeypatch
):
    monkeypatch.setattr(queue, "MAX_BACKLOG", 20)
    attempt, endless = start(student), pca_that("while True: pass")
    sent = [submit(student, attempt, f"{endless} # {n}", wait=0) for n in range(30)]
    refused = [response for response in sent if response.status_code != 201]
    assert {(r.status_code, r.headers["Retry-After"]) for r in refused} == {(429, "5")}
    other = client_for("other@example.org")
    assert submit(other, start(other), PCA).json()["verdict"] == "correct"
    listed = ok(student.get(f"/api/v1/attempts/{attempt}/submissions"))
    assert [submission["status"] for submission in listed].count("pending") > 15


def test_overload_turns_practice_away_but_never_marked_work(author, client_for, monkeypatch):
    course = Classroom(author, client_for)
    ann = course.enrol("ann")
    (marked,), practice = begin(ann, course.set("code-pca")), start(ann, "gd-steps")
    monkeypatch.setattr(queue, "MAX_QUEUED", 0)
    refused = submit(ann, practice, "1")
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    assert submit(ann, marked, PCA).json()["verdict"] == "correct"


@pytest.mark.database("sqlite")
@pytest.mark.long
def test_a_live_submission_goes_ahead_of_an_exams_backlog(context, client_for, student):
    slow, paper = pca_that("import time; time.sleep(0.02)"), {"problems": ["code-pca"] * 16}
    for number in range(10):
        sitter = client_for(f"{number}@example.org")
        for attempt in ok(sitter.post("/api/v1/exams", json=paper))["attempts"]:
            ok(write(sitter, attempt["id"], slow))
    attempt = start(student)
    with context.database.writing() as session:
        session.execute(update(Exam).values(ends_at=now()))
    close_due(context.database)
    wait_while(lambda: not count(context, Grading.id))
    assert submit(student, attempt, PCA).json()["verdict"] == "correct"
    assert claims.length(context.database) > 80


@pytest.mark.usefixtures("unclaimed_at_once")
@pytest.mark.parametrize(("failures", "verdict"), [(1, "correct"), (2, "fault")])
def test_a_failing_sandbox_is_tried_again(context, student, monkeypatch, failures, verdict):
    attempt, mark, left = start(student), context.grader.verdict, iter(range(failures))

    def failing(*arguments):
        if next(left, None) is not None:
            raise SandboxError("Killed.")
        return mark(*arguments)

    monkeypatch.setattr(claims, "MAX_SETBACKS", 2)
    monkeypatch.setattr(context.grader, "verdict", failing)
    assert [g["verdict"] for g in submit(student, attempt, PCA).json()["history"]] == [verdict]


@pytest.mark.long
def test_two_servers_end_exams_once_and_grade_each_answer_once(context, grader, student):
    exams = [
        ok(student.post("/api/v1/exams", json={"problems": ["gd-steps"] * 3})) for _ in range(12)
    ]
    for attempt in (attempt for exam in exams for attempt in exam["attempts"]):
        ok(write(student, attempt["id"], "1, 2"))
    with open_database(context.settings) as other, running(context.settings, other, grader):
        with other.writing() as session:
            session.execute(update(Exam).values(ends_at=now()))
        with ThreadPoolExecutor() as threads:
            list(threads.map(close_due, [context.database, other] * 2))
        for exam in exams:
            assert ok(student.get(f"/api/v1/exams/{exam['id']}?wait=60"))["status"] == "finished"
    assert (count(context, Submission.id), count(context, Grading.id)) == (36, 36)


def test_two_servers_never_do_one_task_at_once(context):
    started, release, runs = threading.Event(), threading.Event(), []

    def task(backend, report):
        runs.append(release.is_set())
        started.set()
        release.wait(60)

    with (
        open_database(context.settings) as other,
        closing(LongTasks(other, LocalBackend)) as theirs,
    ):
        first = context.tasks.start("A task", "owner", task)
        started.wait(60)
        second = theirs.start("A task", "owner", task)
        theirs.start("Another", "someone else", lambda *_: None).result(60)
        release.set()
        first.result(60), second.result(60)
    assert runs == [False, True]
