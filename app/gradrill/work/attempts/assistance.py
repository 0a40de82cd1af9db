"""When a student may see hints and the solution."""

from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.work.attempts.finding import own_attempt
from gradrill.work.marks import ledger
from gradrill.work.marks.tally import tally_of
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.disclosure import disclosure_of


def is_revealed(session: Session, attempt: Attempt) -> bool:
    if disclosure_of(session, attempt).no_solutions:
        return False
    if attempt.exam:
        return attempt.exam.closed
    return bool(attempt.gave_up_at) or tally_of(session, attempt).best == 1


def revealed(session: Session, account: Account, id: str) -> Attempt:
    attempt = own_attempt(session, account, id)
    if not is_revealed(session, attempt):
        _refuse_if_withheld(session, attempt)
        raise Forbidden("The solution is shown once you have solved it, or given up with a POST.")
    return attempt


def take_hint(database: Database, account: Account, id: str, number: int) -> None:
    with database.writing(account.id) as session:
        attempt = own_attempt(session, account, id)
        if not 1 <= number <= len(attempt.variant.hints):
            raise NotFound(f"This problem has {len(attempt.variant.hints)} hints.")
        if is_revealed(session, attempt):
            return  # they come with the solution, and count for nothing now
        _refuse_if_withheld(session, attempt)
        if attempt.for_credit:
            raise Forbidden("In homework, hints come only with the solution.")
        if number > attempt.hints_seen + 1:
            raise Conflict(f"Hints come one at a time. The next is {attempt.hints_seen + 1}.")
        ledger.add_help(session, attempt, hints=number)


def give_up(database: Database, account: Account, id: str) -> Attempt:
    with database.writing(account.id) as session:
        attempt = own_attempt(session, account, id)
        if not is_revealed(session, attempt):
            _refuse_if_withheld(session, attempt)
            ledger.add_help(session, attempt, gave_up=True)
        return attempt


def _refuse_if_withheld(session: Session, attempt: Attempt) -> None:
    if attempt.exam and not attempt.exam.closed:
        raise Forbidden("There are no hints or solutions until the exam has ended.")
    if reason := disclosure_of(session, attempt).no_solutions:
        raise Forbidden(reason)
