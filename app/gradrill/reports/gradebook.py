"""A course's marks, with a row for each student. Rows are read a few at a time."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Course, Member, Section
from gradrill.courses.views import View, view_of
from gradrill.work.marks.standing import Mark, table, total, with_unsettled_marks
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.places import of_course

_MOST_ROWS, _MOST_CELLS = 100, 2000  # on a page
_PAGES_IN_A_BATCH = 5


@dataclass(slots=True, eq=False)
class Person:
    """Who a student is, which is far quicker to read for a whole class than their `Member`."""

    id: str
    name: str
    email: str | None
    listed: bool
    identifiers: dict[str, str]

    def matches(self, words: Sequence[str]) -> bool:
        known = _folded(" ".join([self.name, self.email or "", *self.identifiers.values()]))
        return all(word in known for word in words)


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
    database: Database
    course: Course
    view: View
    sections: list[Section]  # to which it can be narrowed
    assignments: Sequence[Assignment]
    students: list[Person]  # who have a row, by name
    whole_class: list[Person]  # among whom an LMS must tell them apart. It is never shown.

    @property
    def name(self) -> str:
        section = f" {self.view.section.name}" if self.view.section else ""
        return f"{self.course.title}{section} marks"

    @property
    def each_page(self) -> int:
        return min(_MOST_CELLS // (len(self.assignments) or 1), _MOST_ROWS)

    def page(self, number: int) -> list[Row]:
        return list(self.rows(self.students[(number - 1) * self.each_page :][: self.each_page]))

    def rows(self, people: Sequence[Person], pages: int = _PAGES_IN_A_BATCH) -> Iterator[Row]:
        """No connection is held between batches, so a slow download keeps nobody waiting."""
        size = pages * self.each_page
        for start in range(0, len(people), size):
            ids = [person.id for person in people[start : start + size]]
            with self.database.reading() as session:
                query = members.with_sections(select(Member).where(Member.id.in_(ids)))
                found = {member.id: member for member in session.scalars(query)}
                students = [found[id] for id in ids if id in found]
                marks = table(session, self.assignments, students)
            yield from map(Row, students, marks)

    def unsettled(self, most: int) -> list[Member]:
        """The first few students who have a mark that is not final."""
        query = with_unsettled_marks(self.view.students, [a.id for a in self.assignments])
        with self.database.reading() as session:
            ids = set(session.scalars(query.with_only_columns(Member.id)))
        rows = self.rows([person for person in self.students if person.id in ids], pages=1)
        return list(islice((row.member for row in rows if not row.is_settled), most))


def gradebook(
    database: Database,
    account: Account,
    course_id: str,
    assignment_id: str = "",
    section: str = "",
    search: str = "",
) -> Gradebook:
    """Of every assignment or of one, and of the students in view who match every word."""
    with database.reading() as session:
        view = view_of(session, account, course_id, section)
        query = of_course(course_id).options(selectinload(Assignment.problems))
        assignments = session.scalars(query).all()
        if assignment_id and not (assignments := [a for a in assignments if a.id == assignment_id]):
            raise NotFound("This course has no assignment with that id.")
        who = Member.id, Member.name, Member.email, Member.listed, Member.identifiers
        present = members.members(course_id, "student").filter_by(removed=False)
        rows = session.connection().execute(present.with_only_columns(*who, view.includes))
        is_in_view = {Person(*row[:-1]): row[-1] for row in rows}
        course, sections = view.viewer.course, view.choices(session)
    words = _folded(search).replace(",", " ").split()
    students = [p for p, seen in is_in_view.items() if seen and (not words or p.matches(words))]
    students.sort(key=lambda person: members.name_order(person.name, person.id))
    return Gradebook(database, course, view, sections, assignments, students, list(is_in_view))


def _folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
