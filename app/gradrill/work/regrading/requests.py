"""Asking for a regrade, and following it. With no account, it is the server's operator who asks."""

from concurrent.futures import Future
from functools import partial

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Invalid, NotFound
from gradrill.base.tasks import LongTasks
from gradrill.catalogue import authoring, keepers
from gradrill.catalogue.models import Version
from gradrill.courses.members import courses_where
from gradrill.work.models.regrades import Proposal, Regrade
from gradrill.work.regrading.schemas import MAX_REASON_LENGTH, RegradeOut
from gradrill.work.regrading.scope import attempts_behind, target_of
from gradrill.work.regrading.steps import advance
from gradrill.work.rules.places import assignment_for


def begin(
    database: Database, account: Account | None, slug: str, assignment_id: str | None = None
) -> str:
    """The id of a dry run. It takes the place of any that was not applied."""
    with database.writing() as session:
        assignment = None
        if account and assignment_id:
            assignment = assignment_for(session, account, assignment_id, "set work")
        elif account:
            problem = authoring.own(session, account, slug).problem
            keepers.require_author(
                problem, account, "regrade it everywhere. Use the assignment's page"
            )
        if not (version := target_of(session, slug, assignment)):
            raise Conflict("Attempts are regraded by the published version, and there is none.")
        unapplied = of_problem(slug, assignment_id).where(Regrade.status != "applied")
        for earlier in session.scalars(unapplied):
            if earlier.status == "comparing" and earlier.version is version:
                return earlier.id
            if earlier.busy:
                raise Conflict("Another regrade of this problem is still running.")
            session.execute(delete(Proposal).filter_by(regrade_id=earlier.id))
            session.delete(earlier)
        session.add(regrade := Regrade(version=version, assignment_id=assignment_id))
        session.flush()
        return regrade.id


def approve(database: Database, account: Account | None, id: str, reason: str) -> None:
    with database.writing() as session:
        regrade = own_regrade(session, account, id) if account else session.get_one(Regrade, id)
        if regrade.status == "comparing":
            raise Conflict("The dry run has not finished.")
        if not 0 < len(reason.strip()) <= MAX_REASON_LENGTH:
            raise Invalid(f"Give students a reason, in up to {MAX_REASON_LENGTH} characters.")
        if regrade.status == "ready":
            if regrade.version is not target_of(session, regrade.version.slug, regrade.assignment):
                raise Conflict(
                    "This dry run is of a version that is no longer published. Do another."
                )
            # Who may be moved can have changed since the dry run.
            movable = attempts_behind(regrade.version, regrade.assignment_id)
            stale = delete(Proposal).filter_by(regrade_id=id)
            session.execute(stale.where(Proposal.attempt_id.not_in(movable)))
            regrade.status, regrade.reason = "applying", reason.strip()


def state_of(app: Context, account: Account, id: str) -> tuple[RegradeOut, Future[None] | None]:
    """How it stands, and its task if it is still to finish its present step."""
    with app.database.reading() as session:
        regrade = own_regrade(session, account, id)
        state = regrade_out(session, app.tasks, regrade)
    return state, _start(app.database, app.tasks, regrade) if regrade.busy else None


def regrade_out(session: Session, tasks: LongTasks, regrade: Regrade) -> RegradeOut:
    return RegradeOut.of(session, regrade, tasks.progress(_key(regrade)))


def own_regrade(session: Session, account: Account, id: str) -> Regrade:
    regrade = session.get(Regrade, id)
    if regrade and regrade.assignment:
        if (
            regrade.assignment.course_id
            in session.scalars(courses_where(account.id, "set work")).all()
        ):
            return regrade
    elif regrade and regrade.version.problem.owner_id == account.id:
        return regrade
    raise NotFound("You have no regrade with that id. A new dry run replaces the one before.")


def of_problem(slug: str, assignment_id: str | None = None) -> Select[Regrade]:
    query = select(Regrade).filter_by(assignment_id=assignment_id).join(Version)
    return query.filter_by(slug=slug).order_by(Regrade.created_at.desc())


def resume(database: Database, tasks: LongTasks) -> None:
    unfinished = select(Regrade).where(Regrade.status.in_(["comparing", "applying"]))
    with database.reading() as session:
        for regrade in session.scalars(unfinished):
            _start(database, tasks, regrade)


def _start(database: Database, tasks: LongTasks, regrade: Regrade) -> Future[None]:
    owner = regrade.assignment_id or regrade.version.problem.owner_id or ""
    return tasks.start(_key(regrade), owner, partial(advance, database, regrade.id))


def _key(regrade: Regrade) -> str:
    return f"Regrade {regrade.id}, {regrade.status},"
