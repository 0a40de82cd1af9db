"""A version is published only by passing the check."""

from concurrent.futures import Future
from functools import partial

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.authoring.models import Check
from gradrill.catalogue.models import Audience, Problem, Version
from gradrill.database import Database
from gradrill.jobs.chores import Chores, Progress, Report
from gradrill_graders.checking.checker import Checker


def request_check(session: Session, version: Version) -> Check:
    """Has it checked afresh."""
    check = session.get(Check, version.id) or Check(version=version)
    check.pending, check.report = True, None
    session.add(check)
    return check


def request_publication(session: Session, version: Version, audience: Audience) -> Check:
    """Uses the version's last check, if it has had one. The latest request is the one to count."""
    check = session.get(Check, version.id) or request_check(session, version)
    if not check.report or check.report.passed:
        _cancel_requests(session, version.problem)
        check.publish_to = audience
        _settle(check)
    return check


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


def _check(database: Database, version_id: int, report_progress: Report) -> None:
    with database.reading() as session:
        if not (check := session.get_one(Check, version_id)).pending:
            return
        source = check.version.source
    with Checker() as checker:
        report = checker.check(source, progress=report_progress)
    with database.writing() as session:
        check = session.get_one(Check, version_id)
        check.pending, check.report = False, report
        _settle(check)


def _settle(check: Check) -> None:
    if check.report:
        if check.publish_to and check.report.passed:
            check.version.problem.publish(check.version, check.publish_to)
        check.publish_to = None


def _cancel_requests(session: Session, problem: Problem) -> None:
    versions = select(Version.id).filter_by(slug=problem.slug)
    session.execute(update(Check).where(Check.version_id.in_(versions)).values(publish_to=None))
