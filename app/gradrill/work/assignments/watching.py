"""How the server knows that it was not serving.

While any work is open, each process writes the time to the database every second. A gap between
the last such beat, of any process, and the next is an outage, whether the server was killed,
frozen or cut off from its database, or its clock jumped on.

A beat that finds a gap records the outage in its own transaction. No sitting for credit is closed
by the clock, and nothing is released, until there has been a beat after its end. So it does not
matter whether a request, a timer or the beat is the first to run after an outage.

On a busy server a beat may wait long for its turn. That is no outage, if others' writes were going
through all the while.
"""

import logging
import threading
import time
from datetime import datetime, timedelta

from sqlalchemy import delete, event, select
from sqlalchemy.orm import Session

from gradrill.base.database import Database, new_id, now
from gradrill.work.assignments import outages
from gradrill.work.models.outages import SERVED_UNTIL, Heartbeat

BEAT_SECONDS = 1
GAP_SECONDS = 4
_RESTART_SECONDS = 2  # a process that has just started cannot have been merely slow

log = logging.getLogger(__name__)


class Watch:
    """One process's part in that."""

    def __init__(self, database: Database) -> None:
        self._database, self._process = database, new_id()
        self._last: tuple[datetime, float] | None = None  # its last beat, by each clock
        self._wrote, self._stalled = time.monotonic(), True
        self._turn = threading.Lock()
        event.listen(database.engine, "commit", self._note_write)

    def close(self) -> None:
        event.remove(self._database.engine, "commit", self._note_write)

    def beat(self) -> None:
        with self._turn:
            try:
                self._last = self._beat(), time.monotonic()
            except Exception:
                self._stalled = True
                raise
            self._wrote, self._stalled = time.monotonic(), False

    def _beat(self) -> datetime:
        with self._database.reading() as session:
            served, at = session.scalar(select(SERVED_UNTIL)), now()
            is_idle = served and not session.scalar(select(outages.under_way(served, at).exists()))
        if served and self._last and not self._jumped(served, at):
            if is_idle:
                return at  # an idle server leaves its disk alone
            with self._database.writing(self._process) as session:  # alongside students' saves
                if not self._jumped(served, at := now()):
                    session.merge(Heartbeat(process=self._process, at=at))
                    return at
        with self._database.writing() as session:
            return self._catch_up(session)

    def _catch_up(self, session: Session) -> datetime:
        served, at = session.scalar(select(SERVED_UNTIL)), now()
        if served and self._jumped(served, at):
            if (since := self._latest(served, at)) < at:
                outages.record(session, since, at)
            else:
                log.warning("The clock has gone back by %s", since - at)
                outages.turn_back(session, since, at)
        session.execute(delete(Heartbeat))
        session.add(Heartbeat(process=self._process, at=at))
        return at

    def _jumped(self, served: datetime, at: datetime) -> bool:
        """Whether there is time, either way, for which no process can answer."""
        gap = (at - self._latest(served, at)) / timedelta(seconds=1)
        if not self._last:
            return not -GAP_SECONDS <= gap <= _RESTART_SECONDS
        was_busy = not self._stalled and time.monotonic() - self._wrote <= GAP_SECONDS
        waited = time.monotonic() - self._last[1] if was_busy else 0
        return not -GAP_SECONDS <= gap <= max(GAP_SECONDS, waited + BEAT_SECONDS)

    def _latest(self, served: datetime, at: datetime) -> datetime:
        """An idle process's beats are not in the database."""
        return max(served, self._last[0]) if self._last and self._last[0] <= at else served

    def _note_write(self, _: object) -> None:
        before, self._wrote = self._wrote, time.monotonic()
        if self._wrote - before > GAP_SECONDS:
            self._stalled = True
