from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Literal

from sqlalchemy import BindParameter, ColumnElement, ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, new_id
from gradrill.courses.models import Course, Section

Kind = Literal["homework", "exam"]
Release = Literal["immediately", "after_close", "withheld"]


class SetProblem(Base):
    """Those with the same place are a pool, from which each student gets one."""

    __tablename__ = "set_problems"

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(ForeignKey("problems.slug"), primary_key=True)
    marks: Mapped[int]
    # A version that the course has been allowed. `visibility` says whether it gets a later one.
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"))


@dataclass(frozen=True)
class Dates:
    """Of a class or of a section, before anyone's extension or extra time."""

    opens_at: datetime
    closes_at: datetime
    late_until: datetime | None

    @property
    def ends_at(self) -> datetime:
        return self.late_until or self.closes_at


class SectionDates(Base):
    """What it leaves out follows the assignment, as `Assignment.dates_of` says."""

    __tablename__ = "section_dates"

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    section_id: Mapped[str] = mapped_column(ForeignKey("sections.id"), primary_key=True)
    opens_at: Mapped[datetime | None]
    closes_at: Mapped[datetime]
    late_until: Mapped[datetime | None]

    section: Mapped[Section] = relationship()


class Assignment(Base):
    __tablename__ = "assignments"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    kind: Mapped[Kind] = mapped_column(String)
    title: Mapped[str]
    instructions: Mapped[str] = mapped_column(default="")  # in Markdown
    opens_at: Mapped[datetime]
    closes_at: Mapped[datetime]
    over_at: Mapped[datetime]  # for everyone, with sections, extensions, extra time and late work
    show_marks: Mapped[Release] = mapped_column(String)
    show_solutions: Mapped[Release] = mapped_column(String)
    point_to_lines: Mapped[bool] = mapped_column(default=True)

    time_limit_seconds: Mapped[int | None]  # of an exam
    access_code: Mapped[str | None]  # which staff read out, so it is kept as it was typed

    tries: Mapped[int | None]  # at each question of homework
    retry_penalty: Mapped[float]
    late_until: Mapped[datetime | None]
    late_credit: Mapped[float]

    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)
    problems: Mapped[list[SetProblem]] = relationship(
        order_by=(SetProblem.place, SetProblem.slug), cascade="all, delete-orphan"
    )
    section_dates: Mapped[list[SectionDates]] = relationship(
        order_by=SectionDates.section_id, cascade="all, delete-orphan"
    )

    def dates_of(self, own: SectionDates | None) -> Dates:
        """By default, a section opens with the class and has as long for late work."""
        if not own:
            return Dates(self.opens_at, self.closes_at, self.late_until)
        late_until = own.late_until
        if self.late_until and not late_until:
            zone = self.course.zone  # on whose clock these sums are done
            period = self.late_until.astimezone(zone) - self.closes_at.astimezone(zone)
            late_until = (own.closes_at.astimezone(zone) + period).astimezone(UTC)
        return Dates(own.opens_at or self.opens_at, own.closes_at, late_until)

    @property
    def all_dates(self) -> list[Dates]:
        return [self.dates_of(own) for own in (None, *self.section_dates)]

    @property
    def deadlines(self) -> object:
        """What to compare, to tell whether anyone's has moved."""
        own = {(d.section_id, d.closes_at, d.late_until) for d in self.section_dates}
        return self.closes_at, self.late_until, own

    @property
    def first_opens_at(self) -> datetime:
        return min(dates.opens_at for dates in self.all_dates)

    @property
    def pools(self) -> list[list[SetProblem]]:
        return [list(pool) for _, pool in groupby(self.problems, lambda problem: problem.place)]

    @property
    def marks(self) -> dict[int, int]:
        """By place."""
        return {problem.place: problem.marks for problem in self.problems}

    @property
    def out_of(self) -> int:
        return sum(self.marks.values())

    def worth_of_try(self, number: int) -> float:
        return max(1 - self.retry_penalty * (number - 1), 0)


def opened_by(moment: datetime | BindParameter[datetime]) -> ColumnElement[bool]:
    """Whether an assignment has opened for anyone."""
    for_a_section = Assignment.section_dates.any(SectionDates.opens_at <= moment)
    return (Assignment.opens_at <= moment) | for_a_section


class Extension(Base):
    """Either a number of days, which follows the closing time if that moves, or a fixed time."""

    __tablename__ = "extensions"

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"), primary_key=True)
    days: Mapped[int | None]
    until: Mapped[datetime | None]


class AddedTime(Base):
    """What a student had of the time that was given to everyone while an exam was open to them."""

    __tablename__ = "added_times"

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"), primary_key=True)
    seconds: Mapped[int]
