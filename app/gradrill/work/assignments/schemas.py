"""Marked work as instructors set it."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.fields import Out, Slug, Title
from gradrill.base.times import Moment
from gradrill.work.assignments.warnings import warnings_about
from gradrill.work.exams.schemas import MAX_QUESTIONS, MAX_SECONDS
from gradrill.work.models.assignments import Assignment, Extension, Kind, Release

Share = Annotated[float, Field(ge=0, le=1)]


class Pool(BaseModel, extra="forbid"):
    problems: list[Slug] = Field(
        min_length=1, max_length=20, description="Each student gets one of these."
    )
    marks: int | None = Field(default=None, ge=0, le=1000, description="By default, its minutes.")


class AssignmentIn(BaseModel, extra="forbid"):  # a mistyped rule must not mean no rule
    kind: Kind
    title: Title
    questions: list[Slug | Pool] = Field(min_length=1, max_length=MAX_QUESTIONS)
    opens_at: Moment | None = Field(default=None, description="By default, now.")
    closes_at: Moment = Field(description="With no offset, a time is in the course's zone.")
    show_marks: Release | None = Field(
        default=None, description="By default `immediately`, or for an exam, `after_close`."
    )
    show_solutions: Release = "after_close"
    point_to_lines: bool = Field(
        default=True, description="Whether students are shown which lines of wrong code to look at."
    )
    time_limit_seconds: int | None = Field(default=None, ge=1, le=MAX_SECONDS)
    tries: int | None = Field(default=None, ge=1, le=1000, description="At each question.")
    retry_penalty: Share = Field(default=0, description="How much less each try is worth.")
    late_until: Moment | None = None
    late_credit: Share = Field(default=0.5, description="What late work is worth.")

    @model_validator(mode="after")
    def _rules_fit_its_kind(self) -> Self:
        if (self.kind == "exam") != bool(self.time_limit_seconds):
            raise ValueError("an exam needs a time limit, and homework has none")
        if self.kind == "exam" and (self.tries or self.retry_penalty or self.late_until):
            raise ValueError("an exam has one try, and takes no late work")
        return self

    @property
    def pools(self) -> list[Pool]:
        return [Pool(problems=[q]) if isinstance(q, str) else q for q in self.questions]

    @classmethod
    def of(cls, assignment: Assignment) -> "AssignmentIn":
        rules = {name: getattr(assignment, name) for name in RULES}
        pools = [
            Pool(problems=[problem.slug for problem in pool], marks=pool[0].marks)
            for pool in assignment.pools
        ]
        return AssignmentIn(**rules, questions=[*pools])


RULES = [name for name in AssignmentIn.model_fields if name != "questions"]


class ExtensionIn(BaseModel, extra="forbid", from_attributes=True):
    days: int | None = Field(default=None, ge=1, le=365, description="To the same time of day.")
    until: Moment | None = None

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.days is None) == (self.until is None):
            raise ValueError("give either a number of days or a new closing time")
        return self


class ReopeningIn(BaseModel, extra="forbid"):
    minutes: int = Field(ge=1, le=MAX_SECONDS // 60, description="From now.")
    even_if_seen: bool = Field(default=False, description="Needed once its marks have been out.")


class AssignmentOut(AssignmentIn, Out):
    id: str
    course: str
    out_of: int
    over_at: datetime = Field(description="When it has closed for everyone.")
    extensions: dict[str, ExtensionIn] = Field(description="By member.")
    warnings: list[str]

    @classmethod
    def in_full(cls, session: Session, assignment: Assignment) -> "AssignmentOut":
        granted = session.scalars(select(Extension).filter_by(assignment_id=assignment.id))
        return cls.taking(
            assignment,
            questions=AssignmentIn.of(assignment).questions,
            course=assignment.course_id,
            extensions={e.member_id: ExtensionIn.model_validate(e) for e in granted},
            warnings=warnings_about(session, assignment),
        )


class OverrideIn(BaseModel, extra="forbid"):
    place: int | None = Field(
        default=None, description="A question's number. By default, the whole."
    )
    points: float | None = Field(
        description="None goes back to the mark that was earned. "
        "For the whole, it takes back all overrides."
    )
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
