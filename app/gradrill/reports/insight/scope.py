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
from gradrill.courses.views import View, view_of
from gradrill.reports.summaries import summarise
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course


@dataclass(frozen=True)
class Scope:
    only: str | None  # the assignment that was asked for
    assignments: Sequence[Assignment]
    students: dict[str, Member]  # by account
    view: View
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
        view = view_of(session, account, course_id)
        present = session.scalars(view.students.order_by(Member.name, Member.id)).all()
        students = {m.account_id: m for m in present if m.account_id}
        yield session, Scope(only, assignments, students, view, len(present) - len(students))
