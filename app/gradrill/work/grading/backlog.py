"""The submissions that await an explanation, as a queue that several processes share.

One that is dropped from it is still owed its explanation, and gets that if somebody asks.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, Row, Select, func, select, update

from gradrill.base.database import Database, now
from gradrill.work.grading.claims import MAX_SETBACKS, is_behind, set_on_free
from gradrill.work.models.attempts import Attempt, Owed, Submission

MAX_LENGTH = 20_000
MAX_OF_ONE_ACCOUNT = 100
CLAIM = timedelta(minutes=1)
_BATCH = 8
_DROPPED_AT_ONCE = 5000

_IS_QUEUED = Submission.explain_at.is_not(None)
_TURN = func.row_number().over(
    partition_by=Attempt.account_id, order_by=Submission.received_at.desc()
)


def claim(database: Database) -> Sequence[Row[str, str, Owed | None]]:
    """The next few: the account's id, the submission's, and what it is owed.

    There are none while marking is behind.
    """
    if is_behind(database):
        return []
    with database.reading() as session:
        batch = session.execute(_in_order(Submission.explain_at <= now()).limit(_BATCH)).all()
    _put_off(database, [id for _, id, _ in batch], CLAIM)
    return batch


def release_claims(database: Database) -> None:
    """So that a server that has just restarted need not wait for its former self."""
    with database.writing() as session:
        claimed = update(Submission).where(Submission.explain_at > now())
        session.connection().execute(claimed.values(explain_at=now()))


def put_back(database: Database, account_id: str, id: str) -> None:
    """After the sandbox failed. It is dropped if that happens too often."""
    with database.writing(account_id) as session:
        if (submission := session.get(Submission, id)) and submission.explain_at:
            later = now() + timedelta(seconds=2**submission.setbacks)
            submission.setbacks = (submission.setbacks + 1) % MAX_SETBACKS
            submission.explain_at = later if submission.setbacks else None


def trim(database: Database) -> None:
    """Drops an account's oldest beyond its limit, or else those that are last in the queue."""
    turns = select(Submission.id, _TURN.label("turn")).join(Attempt).where(_IS_QUEUED).subquery()
    of_one = select(turns.c.id).where(turns.c.turn > MAX_OF_ONE_ACCOUNT)
    of_all = _in_order(_IS_QUEUED).with_only_columns(Submission.id).offset(MAX_LENGTH)
    for excess in (of_one, of_all):
        with database.reading() as session:
            ids = session.scalars(excess.limit(_DROPPED_AT_ONCE)).all()
        _put_off(database, ids, None)


def _in_order(which: ColumnElement[bool]) -> Select[str, str, Owed | None]:
    """Mistakes come before lines, being quick to find. Accounts take turns, with their newest."""
    queued = select(Attempt.account_id, Submission.id, Submission.owed).join(Submission)
    return queued.where(which).order_by(Submission.owed == "lines", _TURN, func.random())


def _put_off(database: Database, ids: Sequence[str], by: timedelta | None) -> None:
    if ids:
        still = select(Submission.id).where(Submission.id.in_(ids), _IS_QUEUED)
        set_on_free(database, still, explain_at=by and now() + by)
