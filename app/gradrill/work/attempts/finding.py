"""Finds a person's attempts and submissions."""

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session, defer, lazyload

from gradrill.accounts.models import Account
from gradrill.base.errors import NotFound
from gradrill.catalogue.models import Version
from gradrill.courses.views import may_mark
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission, with_source

_OWN = select(Attempt).filter_by(id=bindparam("id"), account_id=bindparam("account"))
WITH_SOURCE = _OWN.options(with_source())
DRAFT_ONLY = _OWN.options(defer(Attempt.variant), lazyload(Attempt.version))


def attempts_of(account: Account, slug: str | None = None) -> Select[Attempt]:
    own = select(Attempt).filter_by(account_id=account.id).order_by(Attempt.created_at.desc())
    return own.join(Version).where(Version.slug == slug) if slug else own


def practice_at(account: Account, slug: str) -> Select[Attempt]:
    return attempts_of(account, slug).where(Attempt.kind == "practice")


def own_attempt(session: Session, account: Account, id: str, by: Select[Attempt] = _OWN) -> Attempt:
    """Someone else's attempt looks just like one that does not exist."""
    if not (attempt := session.scalar(by, {"id": id, "account": account.id})):
        raise NotFound("You have no attempt with that id.")
    return attempt


def attempts_in(assignment: Assignment, account_id: str | None) -> Select[Attempt]:
    query = select(Attempt).filter_by(assignment_id=assignment.id, account_id=account_id)
    return query.order_by(Attempt.place)


def trial_attempts(assignment: Assignment, account: Account) -> Select[Attempt]:
    """The paper of their latest trial, whose questions were all dealt at one time."""
    own = select(Attempt).filter_by(trial_of=assignment.id, account_id=account.id)
    latest = own.with_only_columns(func.max(Attempt.created_at)).correlate(None).scalar_subquery()
    return own.where(Attempt.created_at == latest).order_by(Attempt.place)


def next_question(attempt: Attempt) -> Select[str]:
    later = select(Attempt.id).filter_by(
        account_id=attempt.account_id, place=(attempt.place or 0) + 1
    )
    if attempt.trial_of:
        return later.filter_by(trial_of=attempt.trial_of, created_at=attempt.created_at)
    return later.filter_by(assignment_id=attempt.assignment_id)


def own_or_markable_attempt(session: Session, account: Account, id: str) -> Attempt:
    query = select(Attempt, Assignment.course_id).join(Attempt.assignment)
    row = session.execute(query.where(Attempt.id == id, Attempt.account_id != account.id)).first()
    if row and may_mark(session, account, row[1], row[0].account_id):
        return row[0]
    return own_attempt(session, account, id)


def own_submission(session: Session, account: Account, id: str) -> tuple[Submission, Attempt]:
    query = select(Submission, Attempt).join(Attempt).where(Submission.id == id)
    if not (row := session.execute(query.filter_by(account_id=account.id)).unique().first()):
        raise NotFound("You have no submission with that id.")
    return row[0], row[1]


def submissions_to(attempt: Attempt) -> Select[Submission]:
    return (
        select(Submission).filter_by(attempt_id=attempt.id).order_by(Submission.received_at.desc())
    )
