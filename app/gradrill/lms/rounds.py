"""What a server does for the platforms, unasked. One process at a time does it."""

import time

from sqlalchemy import select

from gradrill.base.database import Database
from gradrill.courses.models import Course
from gradrill.lms import launches, reading, sending
from gradrill.lms.models import Column, Connection, Platform
from gradrill.lms.services import Tokens

_ROUND_SECONDS = 3  # so that the server can stop promptly
_REST = 30  # times as long as comparing takes, so that it has a thirtieth of a processor
_ARCHIVED_SECONDS = 600  # in which no mark can change, though some may not have gone yet


class Rounds:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tokens: Tokens = {}
        self._due: dict[str, float] = {}  # by column

    def __call__(self) -> None:
        with self._database.reading() as session:
            if not session.scalar(select(Platform.id).limit(1)):
                return
        with self._database.sole("platforms") as is_ours:
            if is_ours:
                launches.forget_old(self._database)
                self._send()
                reading.read_next(self._database, self._tokens)

    def _send(self) -> None:
        linked = select(Column.id, Course.archived & (Column.waiting == 0))
        linked = (
            linked.select_from(Column)
            .join(Connection)
            .join(Course)
            .where(Column.assignment_id.is_not(None))
        )
        with self._database.reading() as session:
            is_dormant = dict(session.execute(linked).all())
        due = self._due = {id: self._due.get(id, 0) for id in is_dormant}
        active, deadline = (
            sum(not v for v in is_dormant.values()),
            time.monotonic() + _ROUND_SECONDS,
        )
        while due and due[id := min(due, key=due.__getitem__)] <= time.monotonic() < deadline:
            began = time.thread_time()
            due[id] = time.monotonic() + 60  # if it fails, the others must still have their turns
            if sending.send_some(self._database, id, self._tokens):
                rest = 0.0
            elif is_dormant[id]:
                rest = _ARCHIVED_SECONDS
            else:
                rest = max(_REST * active * (time.thread_time() - began), 0.5)
            due[id] = time.monotonic() + rest
