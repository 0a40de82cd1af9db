"""What a student has typed, which in a sitting is also their answer."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.database import Database, now
from gradrill.base.errors import Conflict
from gradrill.catalogue.answers import Answers, check_parts
from gradrill.work.attempts.answering import new_submission
from gradrill.work.attempts.finding import DRAFT_ONLY, own_attempt
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.rules.places import student_at

_LATE_DRAFTS = 5


def save_draft(
    database: Database,
    account: Account,
    id: str,
    answers: Answers,
    revision: int | None,
    at: datetime,
) -> Attempt:
    """`revision` is the one that was edited, if the caller wants to be told of a newer.

    In a sitting, all that counts is the time `at` which it was received.
    """
    with database.writing(account.id) as session:
        attempt = _open_to_work(session, account, id)
        if answers.keys() - attempt.draft.keys():  # or else the question need not even be read
            check_parts(attempt.variant, answers)
        if not attempt.exam or at < attempt.exam.ends_at:
            _replace(attempt, answers, revision)
            if attempt.exam and attempt.exam.closed:  # while this was waiting to be written
                hand_in(session, [attempt])
            return attempt
        if answers not in (attempt.draft, *attempt.late_drafts):  # each tab may have its own
            attempt.late_drafts = [*attempt.late_drafts[: _LATE_DRAFTS - 1], answers]
    raise Conflict("The exam has ended. This text is kept, but will not be marked.", late=True)


def set_flag(database: Database, account: Account, id: str, flagged: bool) -> None:
    with database.writing(account.id) as session:
        _open_to_work(session, account, id).flagged = flagged


def hand_in(session: Session, attempts: Sequence[Attempt]) -> None:
    """Submits the drafts that are not in already. An empty one only replaces an earlier answer."""
    query = select(Submission.attempt_id, Submission.idempotency_key)
    keys = {*session.execute(query.where(Submission.attempt_id.in_([a.id for a in attempts])))}
    answered, given = {attempt_id for attempt_id, _ in keys}, []
    for attempt in attempts:
        key = f"draft {attempt.draft_revision}"
        if (attempt.draft or attempt.id in answered) and (attempt.id, key) not in keys:
            given.append(new_submission(attempt, attempt.draft, key, now()))
    ledger.add_submissions(session, attempts, given)


def _open_to_work(session: Session, account: Account, id: str) -> Attempt:
    attempt = own_attempt(session, account, id, DRAFT_ONLY)
    if attempt.for_credit:
        require(student_at(session, attempt), "do work")
    return attempt


def _replace(attempt: Attempt, answers: Answers, revision: int | None) -> None:
    if answers == attempt.draft:
        return
    if revision not in (None, attempt.draft_revision):
        raise Conflict("The draft has been changed elsewhere since you loaded it.")
    attempt.draft = answers
    attempt.draft_revision += 1
