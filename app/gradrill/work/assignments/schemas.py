"""Marked work as instructors set it."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, model_validator
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.base.fields import Out, Slug, Title
from gradrill.base.times import Moment
from gradrill.courses.models import Member
from gradrill.courses.sections import MAX_SECTIONS
from gradrill.courses.views import View
from gradrill.work.assignments.access import MAX_LENGTH, AccessCode
from gradrill.work.assignments.warnings import warnings_about
from gradrill.work.exams.schemas import MAX_QUESTIONS, MAX_SECONDS
from gradrill.work.models.assignments import Assignment, Extension, Kind, Release

MAX_INSTRUCTIONS = 10_000  # characters
TIMES = ("opens_at", "closes_at", "late_until")

Share = Annotated[float, Field(ge=0, le=1)]
Instructions = Annotated[
    str,
    Field(max_length=MAX_INSTRUCTIONS),
    # A form sends each new line as two characters.
    BeforeValidator(
        lambda text: text.replace("\r\n", "\n").strip() if isinstance(text, str) else text
    ),
]


class Pool(BaseModel, extra="forbid"):
    problems: list[Slug] = Field(
        min_length=1, max_length=20, description="Each student gets one of these."
    )
    marks: int | None = Field(default=None, ge=0, le=1000, description="By default, its minutes.")


class SectionDatesIn(BaseModel, extra="forbid"):
    section: Title = Field(description="Its id, or its name.")
    opens_at: Moment | None = Field(default=None, description="By default, the assignment's.")
    closes_at: Moment
    late_until: Moment | None = Field(
        default=None, description="By default, as long after the close as in the assignment."
    )


class AssignmentIn(BaseModel, extra="forbid"):  # a mistyped rule must not mean no rule
    kind: Kind
    title: Title
    instructions: Instructions = Field(
        default="", description="In Markdown. Students can read them before it opens."
    )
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
    access_code: AccessCode | None = Field(
        default=None, description="What a student must give to start this exam."
    )
    tries: int | None = Field(default=None, ge=1, le=1000, description="At each question.")
    retry_penalty: Share = Field(default=0, description="How much less each try is worth.")
    late_until: Moment | None = None
    late_credit: Share = Field(default=0.5, description="What late work is worth.")
    section_dates: list[SectionDatesIn] = Field(
        default=[], max_length=MAX_SECTIONS, description="For the sections that have their own."
    )

    @model_validator(mode="after")
    def _rules_fit_its_kind(self) -> Self:
        if (self.kind == "exam") != bool(self.time_limit_seconds):
            raise ValueError("an exam needs a time limit, and homework has none")
        if self.kind != "exam" and self.access_code:
            raise ValueError("only an exam can have an access code")
        takes_late_work = self.late_until or any(own.late_until for own in self.section_dates)
        if self.kind == "exam" and (self.tries or self.retry_penalty or takes_late_work):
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
        dates = [
            SectionDatesIn(section=own.section_id, **{name: getattr(own, name) for name in TIMES})
            for own in assignment.section_dates
        ]
        return AssignmentIn(**rules, questions=[*pools], section_dates=dates)


RULES = [name for name in AssignmentIn.model_fields if name not in ("questions", "section_dates")]


class StartIn(BaseModel, extra="forbid"):
    access_code: str = Field(default="", max_length=MAX_LENGTH, description="If it `needs_code`.")


class ExtensionIn(BaseModel, extra="forbid", from_attributes=True):
    days: int | None = Field(default=None, ge=1, le=365, description="To the same time of day.")
    until: Moment | None = None

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.days is None) == (self.until is None):
            raise ValueError("give either a number of days or a new closing time")
        return self


class MoreTimeIn(BaseModel, extra="forbid"):
    minutes: int = Field(ge=1, le=MAX_SECONDS // 60, description="On the limit and on the close.")
    section: str = Field(default="", max_length=200, description="Only this one, by id or name.")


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
    def in_full(cls, session: Session, assignment: Assignment, view: View) -> "AssignmentOut":
        query = select(Extension).filter_by(assignment_id=assignment.id).join(Member)
        granted, given = session.scalars(query.where(view.includes)), AssignmentIn.of(assignment)
        return cls.taking(
            assignment,
            questions=given.questions,
            section_dates=given.section_dates,
            course=assignment.course_id,
            extensions={e.member_id: ExtensionIn.model_validate(e) for e in granted},
            warnings=warnings_about(session, assignment, view),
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
