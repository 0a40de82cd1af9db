"""A version is published only by passing the check."""

import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database
from gradrill.base.errors import Conflict
from gradrill.base.tasks import Chores, Progress, Report
from gradrill.catalogue.checks import Check
from gradrill.catalogue.models import Audience, Problem, Version
from gradrill.work.models.assignments import SetProblem
from gradrill_graders.checking.checker import SEEDS, Checker
from gradrill_graders.judging.grader import Bench

_MAX_SECONDS = 20 * 60


class _Dropped(Exception):
    pass


def request_check(session: Session, version: Version) -> Check:
    """Has it checked afresh."""
    check = session.get(Check, version.id) or Check(version=version)
    check.pending, check.report = True, None
    session.add(check)
    _drop_others(session, version)
    return check


def request_publication(session: Session, version: Version, audience: Audience | None) -> Check:
    """Uses the version's last check, if it has had one. The latest request is the one to count."""
    check = session.get(Check, version.id) or request_check(session, version)
    if not check.report or check.report.passed:
        _cancel_requests(session, version.problem)
        check.publish_to = audience or version.problem.audience
        _drop_others(session, version)
        _settle(check)
    return check


def request_usual_publication(session: Session, version: Version) -> Check:
    """To everyone, which a fix to an exam question must not become by default."""
    is_set = session.scalar(select(SetProblem.place).filter_by(slug=version.slug))
    if is_set and version.problem.audience == "courses":
        raise Conflict(
            "This private problem is in marked work, and publishing with no body would give it to "
            'everyone. Send {"audience": "courses"}, or "everyone" if you mean that.'
        )
    return request_publication(session, version, "everyone")


def retire(session: Session, problem: Problem) -> None:
    """No new attempt can start. Those that have started carry on."""
    _cancel_requests(session, problem)
    problem.published, problem.retired = None, True


def start(database: Database, chores: Chores, version: Version) -> Future[None]:
    owner = version.problem.owner_id or ""
    return chores.start(_key(version), owner, partial(_check, database, version.id))


def progress(chores: Chores, version: Version) -> Progress:
    return chores.progress(_key(version))


def resume(database: Database, chores: Chores) -> None:
    with database.reading() as session:
        for check in session.scalars(select(Check).filter_by(pending=True)):
            start(database, chores, check.version)


def _key(version: Version) -> str:
    return f"The check of {version.slug}, version {version.number},"


def _check(database: Database, version_id: int, bench: Bench, report_progress: Report) -> None:
    looked = time.monotonic()

    def wanted(session: Session) -> Check:
        if not (check := session.get(Check, version_id)) or not check.pending:
            raise _Dropped
        return check

    def on_progress(done: int, total: int) -> None:
        nonlocal looked
        report_progress(done, total)
        if time.monotonic() > looked + 1:
            looked = time.monotonic()
            with database.reading() as session:
                wanted(session)

    with suppress(_Dropped):
        with database.reading() as session:
            source = wanted(session).version.source
        report = Checker(bench).check(source, SEEDS, on_progress, seconds=_MAX_SECONDS)
        with database.writing() as session:
            check = wanted(session)
            check.pending, check.report = False, report
            _settle(check)


def _drop_others(session: Session, version: Version) -> None:
    """A check that nobody is waiting on must not keep this one waiting."""
    others = select(Version.id).filter_by(slug=version.slug).where(Version.id != version.id)
    idle = delete(Check).filter_by(pending=True, publish_to=None)
    session.execute(idle.where(Check.version_id.in_(others)))


def _settle(check: Check) -> None:
    if check.report:
        if check.publish_to and check.report.passed:
            check.version.problem.publish(check.version, check.publish_to)
        check.publish_to = None


def _cancel_requests(session: Session, problem: Problem) -> None:
    versions = select(Version.id).filter_by(slug=problem.slug)
    session.execute(update(Check).where(Check.version_id.in_(versions)).values(publish_to=None))
