"""The work and the students that a finding may rest on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy.orm import Session, selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.reports.summaries import summarise
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course


@dataclass(frozen=True)
class Scope:
    only: str | None  # the assignment that was asked for
    assignments: Sequence[Assignment]
    students: dict[str, Member]  # by account
    removed: list[str]  # accounts
    not_joined: int

    @property
    def ids(self) -> list[str]:
        return [assignment.id for assignment in self.assignments]


@contextmanager
def reading(
    database: Database, account: Account, course_id: str, only: str | None
) -> Iterator[tuple[Session, Scope]]:
    """Marked work, or `only` one assignment. What students practise is their own affair."""
    with database.reading() as session:
        members.place_in(session, account, course_id, "mark")
    summarise(database, course_id=course_id)
    with database.reading() as session:
        query = of_course(course_id).options(selectinload(Assignment.problems))
        assignments = [a for a in session.scalars(query) if only in (None, a.id)]
        if only and not assignments:
            raise NotFound("This course has no assignment with that id.")
        everyone = session.scalars(members.everyone_in(course_id)).all()
        present = [m for m in everyone if m.role == "student" and not m.removed]
        students = {m.account_id: m for m in present if m.account_id}
        removed = [m.account_id for m in everyone if m.account_id and m.account_id not in students]
        yield session, Scope(only, assignments, students, removed, len(present) - len(students))
