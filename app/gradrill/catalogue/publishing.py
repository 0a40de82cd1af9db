"""A version is published only by passing the check."""

import time
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.tasks import LongTasks, ReportProgress
from gradrill.catalogue import authoring, keepers
from gradrill.catalogue.models import Audience, Problem, PublishingCheck, Version
from gradrill.catalogue.schemas import CheckOut
from gradrill.catalogue.versions import publish
from gradrill_graders.checking.checker import SEEDS, Checker
from gradrill_graders.checking.report import Report
from gradrill_graders.judging.grader import Backend

_MAX_SECONDS = 20 * 60


class _Dropped(Exception):
    pass


def request_check(database: Database, account: Account, slug: str, number: int | None) -> int:
    """Has a version checked afresh, and gives its number."""
    with database.writing() as session:
        return _check_afresh(session, authoring.own(session, account, slug, number)).version.number


def cancel_checks(database: Database, account: Account, slug: str) -> None:
    """Any that are waiting or running. What was to be published after them is not."""
    with database.writing() as session:
        versions = select(Version.id).filter_by(slug=authoring.own(session, account, slug).slug)
        unfinished = delete(PublishingCheck).filter_by(pending=True)
        session.execute(unfinished.where(PublishingCheck.version_id.in_(versions)))


def request_publication(session: Session, version: Version, audience: Audience | None) -> None:
    """Uses the version's last check, if it has had one. The latest request is the one to count."""
    problem = version.problem
    if audience:
        problem.going_private = audience == "courses"
    check = session.get(PublishingCheck, version.id) or _check_afresh(session, version)
    if not check.report or check.report.passed:
        _cancel_requests(session, problem)
        check.publish_to = audience or problem.default_audience
        _drop_others(session, version)
        _settle(session, check)
    elif problem.going_private:
        _cancel_requests(session, problem)


def is_about_to_be_public(session: Session, problem: Problem) -> bool:
    """It is private only until a check that is running has passed."""
    asked = select(PublishingCheck.version_id).filter_by(publish_to="everyone").join(Version)
    return problem.audience != "everyone" and bool(
        session.scalar(asked.where(Version.slug == problem.slug))
    )


def retire(database: Database, account: Account, slug: str) -> Version:
    """No new practice can start. Attempts and assignments that have it already carry on."""
    with database.writing() as session:
        version = authoring.own(session, account, slug)
        keepers.require_author(version.problem, account, "retire it")
        _cancel_requests(session, version.problem)
        version.problem.published, version.problem.retired = None, True
        return version


def check_of(
    app: Context, account: Account, slug: str, number: int | None
) -> tuple[CheckOut, Future[None] | None]:
    """How a version's check stands, and its task if it is still to finish."""
    with app.database.snapshot() as session:  # a check that passes also publishes its version
        version = authoring.own(session, account, slug, number)
        check = session.get(PublishingCheck, version.id)
    task = _start(app.database, app.tasks, version) if check and not check.report else None
    return CheckOut.at(version, check, app.tasks.progress(_key(version))), task


def reports_on(session: Session, versions: Iterable[Version]) -> dict[int, Report | None]:
    ids = [version.id for version in versions]
    checks = session.scalars(select(PublishingCheck).where(PublishingCheck.version_id.in_(ids)))
    return {check.version_id: check.report for check in checks}


def _start(database: Database, tasks: LongTasks, version: Version) -> Future[None]:
    owner = version.problem.owner_id or ""
    return tasks.start(_key(version), owner, partial(_check, database, version.id))


def _check_afresh(session: Session, version: Version) -> PublishingCheck:
    check = session.get(PublishingCheck, version.id) or PublishingCheck(version=version)
    check.pending, check.report = True, None
    session.add(check)
    _drop_others(session, version)
    return check


def resume(database: Database, tasks: LongTasks) -> None:
    with database.reading() as session:
        for check in session.scalars(select(PublishingCheck).filter_by(pending=True)):
            _start(database, tasks, check.version)


def _key(version: Version) -> str:
    return f"The check of {version.slug}, version {version.number},"


def _check(
    database: Database, version_id: int, backend: Backend, report_progress: ReportProgress
) -> None:
    looked = time.monotonic()

    def wanted(session: Session) -> PublishingCheck:
        if not (check := session.get(PublishingCheck, version_id)) or not check.pending:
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
        report = Checker(backend).check(source, SEEDS, on_progress, seconds=_MAX_SECONDS)
        with database.writing() as session:
            check = wanted(session)
            check.pending, check.report = False, report
            _settle(session, check)


def _drop_others(session: Session, version: Version) -> None:
    """A check that nobody is waiting on must not keep this one waiting."""
    others = select(Version.id).filter_by(slug=version.slug).where(Version.id != version.id)
    idle = delete(PublishingCheck).filter_by(pending=True, publish_to=None)
    session.execute(idle.where(PublishingCheck.version_id.in_(others)))


def _settle(session: Session, check: PublishingCheck) -> None:
    if check.report:
        if check.publish_to and check.report.passed:
            publish(session, check.version, check.publish_to)
        check.publish_to = None


def _cancel_requests(session: Session, problem: Problem) -> None:
    versions = select(Version.id).filter_by(slug=problem.slug)
    session.execute(
        update(PublishingCheck)
        .where(PublishingCheck.version_id.in_(versions))
        .values(publish_to=None)
    )
