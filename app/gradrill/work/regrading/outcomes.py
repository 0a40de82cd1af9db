from concurrent.futures import Future
from functools import partial
from typing import get_args

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid, NotFound
from gradrill.base.tasks import Chores, Progress
from gradrill.catalogue.models import Problem, Version
from gradrill.courses.members import courses_taught_by
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.regrades import Outcome, Proposal, Regrade
from gradrill.work.regrading.steps import advance, attempts_in_scope

MAX_REASON_LENGTH = 500


def begin(session: Session, problem: Problem, assignment_id: str | None = None) -> Regrade:
    """A dry run against the published version. It takes the place of any that was not applied."""
    if not problem.published:
        raise Conflict("Attempts are regraded by the published version, and there is none.")
    target = select(Version).filter_by(slug=problem.slug, number=problem.published)
    version = session.scalars(target).one()
    unapplied = of_problem(problem.slug, assignment_id).where(Regrade.status != "applied")
    for earlier in session.scalars(unapplied):
        if earlier.status == "comparing" and earlier.version is version:
            return earlier
        if earlier.busy:
            raise Conflict("Another regrade of this problem is still running.")
        session.execute(delete(Proposal).filter_by(regrade_id=earlier.id))
        session.delete(earlier)
    session.add(regrade := Regrade(version=version, assignment_id=assignment_id))
    session.flush()
    return regrade


def approve(regrade: Regrade, reason: str) -> None:
    if regrade.status == "comparing":
        raise Conflict("The dry run has not finished.")
    if not 0 < len(reason.strip()) <= MAX_REASON_LENGTH:
        raise Invalid(f"Give students a reason, in up to {MAX_REASON_LENGTH} characters.")
    if regrade.status == "ready":
        if regrade.version.number != regrade.version.problem.published:
            raise Conflict("This dry run is of a version that is no longer published. Do another.")
        regrade.status, regrade.reason = "applying", reason.strip()


def of_problem(slug: str, assignment_id: str | None = None) -> Select[Regrade]:
    query = (
        select(Regrade).filter_by(assignment_id=assignment_id).join(Version).filter_by(slug=slug)
    )
    return query.order_by(Regrade.created_at.desc())


def own_regrade(session: Session, account: Account, id: str) -> Regrade:
    regrade = session.get(Regrade, id)
    if not regrade or not _is_in_charge(session, account, regrade):
        raise NotFound("You have no regrade with that id. A new dry run replaces the one before.")
    return regrade


def _is_in_charge(session: Session, account: Account, regrade: Regrade) -> bool:
    if not regrade.assignment_id:
        return regrade.version.problem.owner_id == account.id
    course_id = session.get_one(Assignment, regrade.assignment_id).course_id
    return course_id in session.scalars(courses_taught_by(account.id)).all()


def attempts_left_behind(
    session: Session, problem: Problem, assignment_id: str | None = None
) -> int:
    """How many are on a version other than the published one."""
    query = attempts_in_scope(problem, assignment_id).with_only_columns(func.count(Attempt.id))
    elsewhere = query.where(Version.number != problem.published)
    return (session.scalar(elsewhere) or 0) if problem.published else 0


def counts(session: Session, regrade: Regrade) -> dict[Outcome, int]:
    query = select(Proposal.outcome, func.count()).filter_by(regrade_id=regrade.id)
    found = dict(session.execute(query.group_by(Proposal.outcome)).all())
    return {outcome: found.get(outcome, 0) for outcome in get_args(Outcome)}


def count_reworded(session: Session, regrade: Regrade) -> int:
    query = select(func.count(Proposal.attempt_id)).filter_by(regrade_id=regrade.id, reworded=True)
    return session.scalar(query) or 0


def noteworthy(regrade: Regrade) -> Select[Proposal]:
    """Changed attempts, and then skipped ones."""
    query = select(Proposal).filter_by(regrade_id=regrade.id).where(Proposal.outcome != "unchanged")
    return query.order_by(Proposal.outcome, Proposal.attempt_id)


def start(database: Database, chores: Chores, regrade: Regrade) -> Future[None]:
    owner = regrade.assignment_id or regrade.version.problem.owner_id or ""
    return chores.start(_key(regrade), owner, partial(advance, database, regrade.id))


def progress(chores: Chores, regrade: Regrade) -> Progress:
    return chores.progress(_key(regrade))


def resume(database: Database, chores: Chores) -> None:
    unfinished = select(Regrade).where(Regrade.status.in_(["comparing", "applying"]))
    with database.reading() as session:
        for regrade in session.scalars(unfinished):
            start(database, chores, regrade)


def _key(regrade: Regrade) -> str:
    return f"Regrade {regrade.id}, {regrade.status},"
