"""The submissions table as a queue that several processes share.

A process claims what it means to grade, for a few seconds. A claim only saves work: if it runs out,
or its process dies, another grades the same submission, and one grade is recorded.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import Select, func, select, update

from gradrill.base.database import Database, new_id, now
from gradrill.work.models.attempts import Submission

CLAIM = timedelta(seconds=15)
MAX_SETBACKS = 8


def claim(database: Database, count: int) -> Sequence[str]:
    """The oldest that nobody has claimed."""
    if not is_behind(database):
        return []
    oldest = _unclaimed().order_by(Submission.received_at).limit(count)
    return set_on_free(database, oldest, claimed_until=now() + CLAIM)


def is_behind(database: Database) -> bool:
    """Whether there is something to grade that no process has yet had room for."""
    with database.reading() as session:
        return bool(session.scalar(_unclaimed().limit(1)))


def renew(database: Database, ids: Collection[str]) -> None:
    if ids:
        held = select(Submission.id).where(Submission.id.in_(ids), Submission.pending)
        set_on_free(database, held, claimed_until=now() + CLAIM)


def set_on_free(database: Database, which: Select[str], **values: object) -> Sequence[str]:
    """Changes a queue's own columns, on which no mark rests, and says in which submissions.

    It passes over rows that another transaction is changing. So it needs no account's lock, two
    processes never take the same row, and it cannot be part of a deadlock.
    """
    with database.writing(new_id()) as session:
        ids = session.scalars(which.with_for_update(skip_locked=True, key_share=True)).all()
        session.connection().execute(update(Submission).where(Submission.id.in_(ids)), values)
    return ids


def release_claims(database: Database) -> None:
    """So that a server that has just restarted need not wait for its former self."""
    with database.writing() as session:
        session.execute(update(Submission).filter_by(pending=True).values(claimed_until=None))


def put_back(database: Database, account_id: str, id: str) -> bool:
    """After the sandbox failed. False if it has done so too often, on this one submission."""
    with database.writing(account_id) as session:
        if not (submission := session.get(Submission, id)):
            return True
        submission.claimed_until = now() + timedelta(seconds=2**submission.setbacks / 2)
        submission.setbacks = (submission.setbacks + 1) % MAX_SETBACKS
        return submission.setbacks > 0


def still_pending(database: Database, ids: Collection[str]) -> set[str]:
    with database.reading() as session:
        return set(session.scalars(select(Submission.id).filter_by(pending=True))) & {*ids}


def length(database: Database) -> int:
    with database.reading() as session:
        return session.scalar(select(func.count(Submission.id)).filter_by(pending=True)) or 0


def _unclaimed() -> Select[str]:
    is_free = Submission.claimed_until.is_(None) | (Submission.claimed_until <= now())
    return select(Submission.id).filter_by(pending=True).where(is_free)
