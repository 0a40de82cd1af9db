"""What a regrade does, or would do."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, defer

from gradrill.accounts.models import Account
from gradrill.work.marks.standing import marks_of
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.regrades import Outcome, Proposal, Regrade
from gradrill.work.regrading.scope import known_to
from gradrill.work.rules.places import student_at


def counts(session: Session, regrade: Regrade) -> dict[Outcome, int]:
    query = select(Proposal.outcome, func.count()).filter_by(regrade_id=regrade.id)
    found = dict(session.execute(query.group_by(Proposal.outcome)).all())
    return {outcome: found.get(outcome, 0) for outcome in get_args(Outcome)}


def count_reworded(session: Session, regrade: Regrade) -> int:
    query = select(func.count(Proposal.attempt_id)).filter_by(regrade_id=regrade.id, reworded=True)
    return session.scalar(query) or 0


def noteworthy(regrade: Regrade, viewer: Account | None) -> Select[Proposal]:
    """Changed attempts, and then skipped ones."""
    query = select(Proposal).filter_by(regrade_id=regrade.id).where(Proposal.outcome != "unchanged")
    query = query.join(Attempt).where(known_to(viewer))
    return query.order_by(Proposal.outcome, Proposal.attempt_id)


@dataclass(frozen=True)
class MarkChange:
    """One student's mark for one assignment, as the gradebook has it."""

    member: str
    student: str
    assignment: str
    title: str
    out_of: int
    before: float
    after: float
    overridden: bool

    def __str__(self) -> str:
        change = f"{self.before:g} → {self.after:g} of {self.out_of}"
        return f"{self.student}, {self.title}: {change}{' (overridden)' * self.overridden}"


def changed_papers(regrade: Regrade, viewer: Account | None) -> Select[str]:
    """For each student and assignment in which a mark changes, the id of one such attempt."""
    changed = select(func.min(Attempt.id)).join(Proposal).filter_by(regrade_id=regrade.id)
    changed = changed.where(Proposal.outcome == "changed", Proposal.points_after.is_not(None))
    whose = Attempt.assignment_id, Attempt.account_id
    return changed.where(known_to(viewer)).group_by(*whose).order_by(*whose)


def mark_change(session: Session, regrade: Regrade, attempt_id: str) -> MarkChange:
    attempt = session.get_one(Attempt, attempt_id, options=[defer(Attempt.variant)])
    assignment = session.get_one(Assignment, attempt.assignment_id)
    member = student_at(session, attempt)
    query = select(Attempt.place, Proposal).join(Proposal).filter_by(regrade_id=regrade.id)
    whose = Attempt.assignment_id == assignment.id, Attempt.account_id == member.account_id
    rows = session.execute(query.where(Proposal.points_after.is_not(None), *whose)).all()
    old = {place or 0: proposal.points_before or 0 for place, proposal in rows}
    new = {place or 0: proposal.points_after or 0 for place, proposal in rows}
    before, after = (marks_of(session, assignment, member, given).whole for given in (old, new))
    whose_mark = member.id, member.name, assignment.id, assignment.title, assignment.out_of
    return MarkChange(*whose_mark, before.points or 0, after.points or 0, after.overridden)
