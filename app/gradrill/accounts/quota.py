"""The limit on what an account stores of its own accord. Work for credit is no part of it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gradrill.base.database import Base
from gradrill.base.errors import TooLarge
from gradrill.base.sizes import MB, row_size

MAX_BYTES = 250 * MB
MAX_FILE_BYTES = 2000 * MB  # besides that, for the files of an author's problems

_STEPS = 32
_REFUSAL_SECONDS = 10
_MAX_READINGS = 50_000


@dataclass
class _Reading:
    measured: int
    at: float
    added: int = 0


class Meter:
    """Measures once in each thirty-second of a limit that is written, so few writes pay for it.

    Nothing is stored, so nothing can drift. Each process may let that much past the limit.
    """

    def __init__(self, *, start_empty: bool = False) -> None:
        """With `start_empty`, not even the first write for a key is measured."""
        self._start_empty = start_empty
        self._readings: dict[str, _Reading] = {}

    def admits(self, key: str, size: int, limit: int, measure: Callable[[], int]) -> bool:
        """Call it in the write transaction, which keeps two calls for one key apart."""
        reading = self._readings.get(key)
        if not reading or _is_old(reading, limit):
            if len(self._readings) >= _MAX_READINGS:
                self._readings.clear()
            measured = 0 if self._start_empty and not reading else measure()
            reading = self._readings[key] = _Reading(measured, time.monotonic())
        if reading.measured >= limit:
            return False
        reading.added += size
        return True

    def forget(self, key: str) -> None:
        self._readings.pop(key, None)


def _is_old(reading: _Reading, limit: int) -> bool:
    if reading.measured >= limit:  # room may have been made, through any process
        return time.monotonic() - reading.at > _REFUSAL_SECONDS
    return reading.added >= limit / _STEPS


METER = Meter()


def admit(session: Session, account_id: str, size: int) -> None:
    """Before storing about this many more bytes."""
    if not METER.admits(account_id, size, MAX_BYTES, lambda: used(session, account_id)):
        raise TooLarge(
            f"Your account is full: it holds {MAX_BYTES // MB} MB of practice, mocks and problems. "
            "Make room under “Storage” on your account page. Homework and exams still work."
        )


def used(session: Session, account_id: str) -> int:
    # By name, since the folders that have these models lie above this one, and both ask here.
    attempts, states, submissions, gradings, problems, versions = (
        Base.metadata.tables[name]
        for name in ("attempts", "draft_states", "submissions", "gradings", "problems", "versions")
    )
    own = (attempts.c.account_id == account_id) & attempts.c.assignment_id.is_(None)
    sent = submissions.c.attempt_id == attempts.c.id
    written = (versions.c.slug == problems.c.slug) & (problems.c.owner_id == account_id)
    return sum(
        session.scalar(select(func.sum(row_size(table))).where(belongs)) or 0
        for table, belongs in (
            (attempts, own),
            (states, own & (states.c.attempt_id == attempts.c.id)),
            (submissions, own & sent),
            (gradings, own & sent & (gradings.c.submission_id == submissions.c.id)),
            (versions, written),
        )
    )
