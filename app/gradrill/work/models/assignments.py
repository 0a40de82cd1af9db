from datetime import datetime
from itertools import groupby
from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gradrill.base.database import Base, new_id
from gradrill.courses.models import Course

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


class Assignment(Base):
    __tablename__ = "assignments"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id"), index=True)
    kind: Mapped[Kind] = mapped_column(String)
    title: Mapped[str]
    opens_at: Mapped[datetime]
    closes_at: Mapped[datetime]
    over_at: Mapped[datetime]  # for everyone, with extensions, extra time and late work
    show_marks: Mapped[Release] = mapped_column(String)
    show_solutions: Mapped[Release] = mapped_column(String)
    point_to_lines: Mapped[bool] = mapped_column(default=True)

    time_limit_seconds: Mapped[int | None]  # of an exam

    tries: Mapped[int | None]  # at each question of homework
    retry_penalty: Mapped[float]
    late_until: Mapped[datetime | None]
    late_credit: Mapped[float]

    course: Mapped[Course] = relationship(lazy="joined", innerjoin=True)
    problems: Mapped[list[SetProblem]] = relationship(
        order_by=(SetProblem.place, SetProblem.slug), cascade="all, delete-orphan"
    )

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


class Extension(Base):
    """Either a number of days, which follows the closing time if that moves, or a fixed time."""

    __tablename__ = "extensions"

    assignment_id: Mapped[str] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id"), primary_key=True)
    days: Mapped[int | None]
    until: Mapped[datetime | None]
