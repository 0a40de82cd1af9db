"""When a student may see hints and solutions, for a whole question or for one part."""

from dataclasses import replace

from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict, Forbidden, NotFound
from gradrill.catalogue.answers import check_parts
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


def revealed_parts(session: Session, attempt: Attempt) -> set[str]:
    """In practice, a part's solution is shown once that part is right, or has been given up."""
    if is_revealed(session, attempt):
        return {part.id for part in attempt.variant.parts}
    if attempt.kind != "practice" or disclosure_of(session, attempt).no_solutions:
        return set()
    solved = {id for id, standing in tally_of(session, attempt).parts.items() if standing.best == 1}
    return solved | {id for id, helped in attempt.helped.items() if helped.gave_up_at}


def revealed(session: Session, account: Account, id: str, part: str | None = None) -> Attempt:
    attempt = _with_part(session, account, id, part)
    if not _is_shown(session, attempt, part):
        _refuse_if_withheld(session, attempt)
        raise Forbidden("The solution is shown once you have solved it, or given up with a POST.")
    return attempt


def take_hint(
    database: Database, account: Account, id: str, number: int, part: str | None = None
) -> None:
    with database.writing(account.id) as session:
        attempt = _with_part(session, account, id, part)
        hints, seen = attempt.hints(part)
        if not 1 <= number <= len(hints):
            raise NotFound(f"This {'part' if part else 'problem'} has {len(hints)} hints.")
        if _is_shown(session, attempt, part):
            return  # they come with the solution, and count for nothing now
        _refuse_if_withheld(session, attempt)
        if attempt.kind == "homework":
            raise Forbidden("In homework, hints come only with the solution.")
        if number > seen + 1:
            raise Conflict(f"Hints come one at a time. The next is {seen + 1}.")
        ledger.add_help(
            session, attempt, part, replace(attempt.help(part), hints=max(number, seen))
        )


def give_up(database: Database, account: Account, id: str, part: str | None = None) -> Attempt:
    with database.writing(account.id) as session:
        attempt = _with_part(session, account, id, part)
        if not _is_shown(session, attempt, part):
            _refuse_if_withheld(session, attempt)
            if part and attempt.kind == "homework":
                raise Forbidden("In homework, the solutions of all the parts come together.")
            ledger.add_help(session, attempt, part, replace(attempt.help(part), gave_up_at=now()))
        return attempt


def _with_part(session: Session, account: Account, id: str, part: str | None) -> Attempt:
    attempt = own_attempt(session, account, id)
    if part is not None:
        check_parts(attempt.variant, {part: ""})
    return attempt


def _is_shown(session: Session, attempt: Attempt, part: str | None) -> bool:
    return part in revealed_parts(session, attempt) if part else is_revealed(session, attempt)


def _refuse_if_withheld(session: Session, attempt: Attempt) -> None:
    if attempt.exam and not attempt.exam.closed:
        raise Forbidden("There are no hints or solutions until the exam has ended.")
    if reason := disclosure_of(session, attempt).no_solutions:
        raise Forbidden(reason)
