"""A class's sittings end together, in batches that lock only their own students."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from benchmarks.topology import Worker
from gradrill.accounts import directory
from gradrill.base.cluster.backend import CeleryBackend
from gradrill.base.database import Database, now
from gradrill.base.settings import Settings
from gradrill.catalogue.models import Version
from gradrill.cli.common import open_database
from gradrill.reports import summaries
from gradrill.work.attempts.answering import new_submission
from gradrill.work.attempts.dealing import deal_paper
from gradrill.work.exams import clocks
from gradrill.work.exams.sittings import close_due
from gradrill.work.grading import backlog, claims, recording
from gradrill.work.grading.queue import GradingQueue
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.exams import Exam
from gradrill_graders.judging.grader import Grader
from tests.classroom import begin, ok, sitting, slope, write
from tests.support import eventually, source_of, variant_of

on_postgresql = pytest.mark.database("postgresql")


def count(database, query):
    with database.reading() as session:
        return session.scalar(select(func.count()).select_from(query.subquery()))


@pytest.mark.database("sqlite")
@pytest.mark.parametrize(("release", "why"), [("withheld", "releases them"), ("immediately", "")])
def test_finish_says_whether_there_are_marks_to_wait_for(course, private, release, why):
    exam = course.set("slope", time_limit_seconds=600, show_marks=release)
    ann, ben = map(course.enrol, ("ann", "ben"))
    (attempt,) = begin(ann, exam)
    ok(write(ann, attempt, slope(ann, attempt)))
    address = f"/exams/{sitting(ann, exam)['id']}"
    assert ben.post(f"{address}/stop").status_code == ben.get(f"{address}/clock").status_code == 404
    assert ok(ann.get(f"{address}/clock"))["withheld"] == ""

    withheld = ok(ann.post(f"{address}/stop"))["withheld"]
    assert (why in withheld, bool(withheld)) == (True, bool(why))
    assert ok(ann.post(f"{address}/stop"))["withheld"] == withheld
    assert ok(ann.get(f"{address}/clock"))["withheld"] == withheld
    eventually(lambda: course.marks()["ann"] == [10])


@pytest.fixture
def hall(data):
    """A database that no server looks after, with 30 students who have each answered."""
    with open_database(Settings(data=data)) as database:
        with database.writing() as session:
            version = session.scalars(select(Version).filter_by(slug="gd-steps")).one()
            for number in range(30):
                account = directory.create(session, f"{number}@example.org", "student", None)
                times = {"started_at": now(), "ends_at": now() + timedelta(hours=1)}
                exam = Exam(account_id=account.id, title="", time_limit_seconds=3600, **times)
                paper = [version], [variant_of("gd-steps")], [1]
                deal_paper(session, account, *paper, exam)[0].draft = {"a": "1, 2"}
        yield database


def stop_everyone(database):
    with database.reading() as session:
        asked = [clocks.Asked(e.account_id, e.id, now()) for e in session.scalars(select(Exam))]
    clocks.stop_all(database, asked)


def mark_everything(database, grader):
    claimed = []
    while ids := claims.claim(database, 4):
        claimed += ids
        claims.renew(database, ids)
        work = recording.pending(database, ids)
        recording.record(database, [recording.graded(database, grader, each) for each in work])
    return claimed


@pytest.mark.database("sqlite", "postgresql")
def test_a_sitting_that_has_only_just_ended_is_handed_in_later(hall):
    stop_everyone(hall)
    assert not close_due(hall, after=timedelta(minutes=1))
    assert not count(hall, select(Submission))
    with hall.writing() as session:
        session.execute(update(Exam).values(ends_at=now() - timedelta(minutes=2)))
    assert close_due(hall, after=timedelta(minutes=1))
    assert count(hall, select(Submission)) == 30


@on_postgresql
def test_none_of_it_waits_for_another_accounts_transaction(hall, grader):
    def everything():
        stop_everyone(hall)
        close_due(hall)
        mark_everything(hall, grader)
        summaries.keep_up(hall)

    with ThreadPoolExecutor() as threads, hall.writing("someone else"):
        threads.submit(everything).result(25)
    assert count(hall, select(Grading)) == count(hall, select(Attempt).filter_by(summarised=True))
    assert count(hall, select(Grading)) == 30


@on_postgresql
def test_several_processes_close_claim_and_summarise_each_thing_once(hall, grader, database_url):
    def as_a_process(_):
        with closing(Database(database_url)) as database:
            stop_everyone(database)
            close_due(database)
            claimed = mark_everything(database, grader)
            summaries.summarise(database)
            return claimed

    with ThreadPoolExecutor(4) as threads:
        claimed = [id for ids in threads.map(as_a_process, range(4)) for id in ids]
    assert len(claimed) == len(set(claimed)) == 30
    assert count(hall, select(Submission)) == count(hall, select(Grading)) == 30
    assert not count(hall, select(Attempt).filter_by(summarised=False))


@pytest.mark.database("sqlite")
def test_typed_answers_share_tasks_and_each_gets_its_own_grade(hall, grader, broker, monkeypatch):
    with hall.writing() as session:
        broken, right, blank, *_ = session.scalars(select(Attempt))
        broken.variant = variant_of("conv-shape")  # which its problem cannot mark
        right.draft, blank.draft = variant_of("gd-steps").keys, {"a": "?"}
    stop_everyone(hall)
    close_due(hall)
    sent, backend = [], CeleryBackend(broker.url)
    send = backend._send
    monkeypatch.setattr(backend, "_send", lambda *task: sent.append(task) or send(*task))
    with (
        Worker({"GRADRILL_BROKER_URL": broker.url}),
        Grader(backend) as remote,
        closing(GradingQueue(hall, remote, 2)),
    ):
        eventually(lambda: not claims.length(hall))

    with hall.reading() as session:
        work = session.execute(select(Submission, Attempt).join(Attempt)).unique().all()
    for submission, attempt in work:
        alone = grader.grade(source_of("gd-steps"), attempt.variant, submission.answers, 1, True)
        assert [grading.grade for grading in submission.gradings] == [alone]
    verdicts = {attempt.id: submission.grade.verdict for submission, attempt in work}
    assert (verdicts[broken.id], verdicts[right.id]) == ("fault", "correct")
    # Six bundles, the broken answer again, and then each answer of its bundle alone.
    assert len(sent) == 6 + 1 + 5


@on_postgresql
def test_a_claim_passes_over_a_row_that_is_being_changed(hall):
    stop_everyone(hall)
    close_due(hall)
    with ThreadPoolExecutor() as threads, hall.writing("its owner") as session:
        busy = session.scalar(select(Submission.id).limit(1))
        session.execute(update(Submission).filter_by(id=busy).values(setbacks=1))
        others = threads.submit(claims.claim, hall, 100).result(25)
    assert (len(others), claims.claim(hall, 100)) == (29, [busy])


@on_postgresql
def test_closing_waits_for_a_save_that_is_under_way(hall):
    stop_everyone(hall)
    with hall.reading() as session:
        id, owner = session.execute(select(Attempt.id, Attempt.account_id).limit(1)).one()
    with ThreadPoolExecutor() as threads:
        with hall.writing(owner) as session:
            closing_all = threads.submit(close_due, hall)
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            eventually(lambda: session.connection().exec_driver_sql(waiting).scalar())
            session.get(Attempt, id).draft = {"a": "3, 4"}
        closing_all.result(60)
    with hall.reading() as session:
        handed_in = session.scalars(select(Submission.answers).filter_by(attempt_id=id)).all()
    assert handed_in == [{"a": "3, 4"}]


@pytest.mark.database("sqlite")
def test_explanations_and_summaries_wait_while_marking_is_behind(hall):
    stop_everyone(hall)
    close_due(hall)
    with hall.writing() as session:
        wrong = new_submission(session.scalar(select(Attempt)), {"a": "0"}, None, now())
        wrong.pending, wrong.owed, wrong.explain_at = False, "mistakes", now()
        session.add(wrong)

    def done():
        summaries.keep_up(hall)
        return len(backlog.claim(hall)), count(hall, select(Attempt).filter_by(summarised=True))

    assert done() == (0, 0)
    claims.claim(hall, 100)
    assert done() == (1, 30)
