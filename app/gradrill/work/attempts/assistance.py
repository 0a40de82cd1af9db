"""When a student may see hints and the solution."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.work.attempts.finding import own_attempt
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.rules.disclosure import disclosure_of


def is_revealed(session: Session, attempt: Attempt) -> bool:
    if disclosure_of(session, attempt).no_solutions:
        return False
    if attempt.exam:
        return attempt.exam.closed
    # Only grades that stand, or a regrade would hand out its corrected key.
    current = select(func.max(Grading.id)).join(Submission).filter_by(attempt_id=attempt.id)
    right = select(Grading.id).where(Grading.id.in_(current.group_by(Submission.id)))
    return bool(attempt.gave_up_at or session.scalar(right.filter_by(verdict="correct")))


def revealed(session: Session, account: Account, id: str) -> Attempt:
    attempt = own_attempt(session, account, id)
    if not is_revealed(session, attempt):
        _refuse_if_withheld(session, attempt)
        raise Forbidden("The solution is shown once you have solved it, or given up with a POST.")
    return attempt


def take_hint(session: Session, attempt: Attempt, number: int) -> None:
    if not 1 <= number <= len(attempt.variant.hints):
        raise NotFound(f"This problem has {len(attempt.variant.hints)} hints.")
    if is_revealed(session, attempt):
        return  # they come with the solution, and count for nothing now
    _refuse_if_withheld(session, attempt)
    if attempt.assignment_id:
        raise Forbidden("In homework, hints come only with the solution.")
    if number > attempt.hints_seen + 1:
        raise Conflict(f"Hints come one at a time. The next is {attempt.hints_seen + 1}.")
    attempt.hints_seen, attempt.noted = max(number, attempt.hints_seen), False


def give_up(session: Session, attempt: Attempt) -> None:
    if not is_revealed(session, attempt):
        _refuse_if_withheld(session, attempt)
        attempt.gave_up_at, attempt.noted = now(), False


def _refuse_if_withheld(session: Session, attempt: Attempt) -> None:
    if attempt.exam and not attempt.exam.closed:
        raise Forbidden("There are no hints or solutions until the exam has ended.")
    if reason := disclosure_of(session, attempt).no_solutions:
        raise Forbidden(reason)
