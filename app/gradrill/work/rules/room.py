"""What there is room to store.

Practice and mocks count against their account's quota. Work for credit never does: its questions
are set by an instructor, and what one attempt can hold is bounded.
"""

from collections.abc import Sequence

import msgspec
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from gradrill.accounts import quota
from gradrill.base.errors import TooLarge
from gradrill.base.sizes import MB, ROW_BYTES, total_size
from gradrill.catalogue.answers import Answers
from gradrill.work.models.attempts import Attempt, Grading, Submission

MAX_HISTORY_BYTES = 20 * MB
SHORT_BYTES = 50_000  # the second half of a history is kept for answers up to this size

_GRADE_BYTES = 8000  # a guess, which only decides how soon the real sizes are measured
_HISTORIES = quota.Meter(start_empty=True)


def for_attempts(session: Session, attempts: Sequence[Attempt]) -> None:
    """New ones, all of one account."""
    if own := [attempt for attempt in attempts if not attempt.for_credit]:
        quota.admit(session, own[0].account_id, sum(ROW_BYTES + _size(a.variant) for a in own))


def for_draft(session: Session, attempt: Attempt, answers: Answers) -> None:
    """A draft may always get shorter. One that is late is kept as well as the last."""
    if attempt.for_credit:
        return
    is_late = attempt.exam and not attempt.exam.seconds_left
    if (growth := _size(answers) - (0 if is_late else _size(attempt.draft))) > 0:
        quota.admit(session, attempt.account_id, growth)


def for_submission(session: Session, attempt: Attempt, answers: Answers) -> None:
    def measure() -> int:
        return session.scalar(select(history_size(attempt.id))) or 0

    is_short = (size := _size(answers)) <= SHORT_BYTES
    limit = MAX_HISTORY_BYTES if is_short else MAX_HISTORY_BYTES // 2
    if not _HISTORIES.admits(attempt.id, size + _GRADE_BYTES, limit, measure):
        advice = "Ask your instructor for help." if attempt.for_credit else "Start a new attempt."
        raise TooLarge(
            f"This question already holds {limit // MB} MB of your answers. "
            + (advice if is_short else f"Send one of under {SHORT_BYTES // 1000} kB.")
        )
    if not attempt.for_credit:
        quota.admit(session, attempt.account_id, size + _GRADE_BYTES)


def history_size(attempt_id: object) -> ColumnElement[int]:
    """Of an attempt's submissions and their grades. Its id may be an outer query's column."""
    sent = select(total_size(Submission.__table__))
    graded = select(total_size(Grading.__table__)).where(Grading.submission_id == Submission.id)
    theirs = Submission.attempt_id == attempt_id
    return sent.where(theirs).scalar_subquery() + graded.where(theirs).scalar_subquery()


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
