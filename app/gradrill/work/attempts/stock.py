"""Variants that are drawn before a large class's exam opens, as that is half the work of a start.

Each is dealt once. They are only in this process's memory, and a start that finds none draws.
"""

import math
import threading
import time
from collections import defaultdict
from datetime import timedelta

import msgspec
from sqlalchemy import func, select

from gradrill.base.database import Database, now
from gradrill.courses.models import Member
from gradrill.work.models.assignments import Assignment, SectionDates
from gradrill.work.rules.visibility import versions_in
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Variant
from gradrill_graders.sandbox import SandboxError

AHEAD = timedelta(minutes=10)
MIN_STUDENTS = 100
MAX_BYTES = 64 * 2**20
_KEPT_SECONDS = 3600
_TURN_SECONDS = 2  # of drawing, before looking again at what is wanted
_AT_ONCE = 5


class Stock:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._drawn: dict[str, list[bytes]] = defaultdict(list)  # by source
        self._wanted_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, source: str) -> Variant | None:
        with self._lock:
            packed = self._drawn[source].pop() if self._drawn.get(source) else None
        return msgspec.json.decode(packed, type=Variant) if packed else None

    def fill(self, database: Database, grader: Grader) -> bool:
        """Draws for a while, and says whether there is more to draw."""
        wanted, began = _wanted(database), time.monotonic()
        with self._lock:
            self._wanted_at |= dict.fromkeys(wanted, began)
            for source in [s for s, at in self._wanted_at.items() if began - at > _KEPT_SECONDS]:
                del self._wanted_at[source]
                self._drawn.pop(source, None)
            room = MAX_BYTES - sum(len(each) for own in self._drawn.values() for each in own)
        while room > 0 and (short := [s for s in wanted if len(self._drawn[s]) < wanted[s]]):
            if time.monotonic() - began > _TURN_SECONDS:
                return True
            source = min(short, key=lambda source: len(self._drawn[source]) / wanted[source])
            try:
                packed = list(map(msgspec.json.encode, grader.draw_all([source] * _AT_ONCE)))
            except (ProblemError, SandboxError):  # the start that meets it says so
                del wanted[source]
                continue
            room -= sum(map(len, packed))
            with self._lock:
                self._drawn[source] += packed
        return False


STOCK = Stock()


def _wanted(database: Database) -> dict[str, int]:
    """How many variants of each source, for the exams that are about to open."""
    soon, wanted = (now(), now() + AHEAD), defaultdict[str, int](int)
    for_a_section = Assignment.section_dates.any(SectionDates.opens_at.between(*soon))
    exams = select(Assignment).filter_by(kind="exam")
    students = select(func.count(Member.id)).filter_by(role="student", removed=False)
    with database.reading() as session:
        for exam in session.scalars(
            exams.where(Assignment.opens_at.between(*soon) | for_a_section)
        ).all():
            count = session.scalar(students.where(Member.course_id == exam.course_id)) or 0
            if count >= MIN_STUDENTS:
                versions = versions_in(session, exam)
                for pool in exam.pools:
                    for problem in pool:
                        wanted[versions[problem.slug].source] += math.ceil(count / len(pool))
    return wanted
