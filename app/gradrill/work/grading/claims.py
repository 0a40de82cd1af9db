"""The submissions table as a queue that several processes share.

A process claims what it means to grade, for a few seconds. A claim only saves work: if it runs out,
or its process dies, another grades the same submission, and one grade is recorded.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import func, select, update

from gradrill.base.database import Database, now
from gradrill.work.models.attempts import Attempt, Submission

CLAIM = timedelta(seconds=15)
MAX_SETBACKS = 8


def claim(database: Database, count: int) -> Sequence[tuple[str, str]]:
    """The account's id and the submission's, for the oldest that nobody has claimed."""
    is_free = Submission.claimed_until.is_(None) | (Submission.claimed_until <= now())
    query = select(Attempt.account_id, Submission.id).join(Submission).filter_by(pending=True)
    query = query.where(is_free)
    with database.reading() as session:
        if not session.execute(query.limit(1)).first():
            return []
    with database.writing() as session:
        found = session.execute(query.order_by(Submission.received_at).limit(count)).all()
        taken = update(Submission).where(Submission.id.in_([id for _, id in found]))
        session.connection().execute(taken.values(claimed_until=now() + CLAIM))
    return found


def renew(database: Database, ids: Collection[str]) -> None:
    if ids:
        with database.writing() as session:
            held = update(Submission).where(Submission.id.in_(ids), Submission.pending)
            session.connection().execute(held.values(claimed_until=now() + CLAIM))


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
