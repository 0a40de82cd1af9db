"""A course's marks, with a row for each student."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Course, Member
from gradrill.work.marks.standing import Mark, column, total
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course


@dataclass(frozen=True)
class Row:
    member: Member
    marks: list[Mark]

    @property
    def is_settled(self) -> bool:
        return not any(mark.unsettled for mark in self.marks)

    @property
    def total(self) -> float | None:
        """None while any mark is unsettled, or if there is none."""
        return total(self.marks) if self.is_settled else None


@dataclass(frozen=True)
class Gradebook:
    course: Course
    viewer: Member
    assignments: Sequence[Assignment]
    rows: list[Row]


def gradebook(
    database: Database, account: Account, course_id: str, assignment_id: str | None = None
) -> Gradebook:
    """Of every assignment, or of just one."""
    with database.reading() as session:
        viewer = members.place_in(session, account, course_id, "mark")
        course = viewer.course
        query = of_course(course_id).options(selectinload(Assignment.problems))
        assignments, students = session.scalars(query).all(), members.students(session, course_id)
        if assignment_id and not (assignments := [a for a in assignments if a.id == assignment_id]):
            raise NotFound("This course has no assignment with that id.")
        columns = [column(session, assignment, students) for assignment in assignments]
    rows = [Row(member, marks) for member, *marks in zip(students, *columns, strict=True)]
    return Gradebook(course, viewer, assignments, rows)
