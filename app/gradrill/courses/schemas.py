from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from gradrill.accounts.permissions import CourseRole
from gradrill.base.fields import Out, Slug, TimeZone, Title
from gradrill.courses.models import Status
from gradrill.courses.sections import MAX_SECTIONS

MAX_DAYS_LATER = 3660
SectionKeys = Annotated[
    list[Title], Field(max_length=MAX_SECTIONS, description="Each by its name or its id.")
]


class CourseIn(BaseModel):
    title: Title
    time_zone: TimeZone = Field(examples=["Europe/London"])


class CourseChange(BaseModel, extra="forbid"):
    title: Title | None = None
    time_zone: TimeZone | None = Field(default=None, description="No deadline moves with it.")
    join_link: Literal["closed", "new"] | None = None
    practice: list[Slug] | None = Field(default=None, max_length=500)


class CopyIn(BaseModel, extra="forbid"):
    title: Title
    days: int | None = Field(
        default=None, ge=0, le=MAX_DAYS_LATER, description="How much later every date is."
    )
    starts_on: date | None = Field(
        default=None, description="Or else, the day on which the first assignment opens."
    )

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.days is None) == (self.starts_on is None):
            raise ValueError("give either a number of days or the day on which it starts")
        return self


class CourseOut(CourseIn, Out):
    id: str
    role: CourseRole = Field(description="Yours.")
    sections: list[str] = Field(description="The names of those that you are in.")
    archived: bool
    join_link: str | None = Field(description="For instructors, while it is open.")
    practice: list[str] = Field(description="The private problems that students may practise.")


class SectionIn(BaseModel, extra="forbid"):
    name: Title


class SectionOut(Out):
    id: str
    name: str
    students: int
    assistants: list[str] = Field(description="Their names.")


class MovingIn(BaseModel, extra="forbid"):
    add: list[str] = Field(default=[], max_length=10_000, description="Members' ids.")
    remove: list[str] = Field(default=[], max_length=10_000)


class MemberOut(Out):
    id: str
    role: CourseRole
    is_owner: bool
    name: str
    email: str | None
    identifiers: dict[str, str]
    sections: list[str] = Field(description="Their names.")
    status: Status
    extra_time: float
    mail_outcome: str


class MemberIn(BaseModel, extra="forbid"):
    name: Title
    email: str = Field(max_length=254)
    role: CourseRole = "student"
    sections: SectionKeys = []


class MemberChange(BaseModel, extra="forbid"):
    name: Title | None = None
    email: str | None = Field(default=None, max_length=254)
    extra_time: float | None = Field(
        default=None, ge=1, le=5, description="1.25 is a quarter more."
    )
    role: CourseRole | None = None
    sections: SectionKeys | None = None
    removed: bool | None = Field(default=None, description="Their work is kept either way.")
    is_owner: Literal[True] | None = Field(default=None, description="Hands the course to them.")


class InvitedMember(MemberOut):
    invitation: str = Field(description="A link that claims this place, once. Keep it private.")


class InvitationsIn(BaseModel, extra="forbid"):
    members: list[str] | None = Field(
        default=None, max_length=10_000, description="By default, all students who have not joined."
    )
    email: bool = Field(default=False, description="Also send one, where SMTP is configured.")


class SkippedRow(Out):
    row: int
    message: str


class RosterChanges(BaseModel):
    added: list[InvitedMember] = Field(description="New students.")
    staff: list[MemberOut] = Field(
        description="New assistants and instructors. They can do nothing until you invite each."
    )
    skipped: list[SkippedRow] = Field(description="Guests, and rows that would change a role.")
    updated: list[MemberOut]
    restored: list[MemberOut]
    removed: list[MemberOut]
    unchanged: int
    emailed: int
    look_alikes: list[MemberOut] = Field(
        description="They joined by link with a listed address. Until they use their invitation, "
        "or you vouch for them, their marks are left out of the Canvas and Moodle files."
    )


class VouchIn(BaseModel):
    members: list[str] = Field(max_length=10_000)


class JoinIn(BaseModel):
    link: str = Field(max_length=500, description="A join link or an invitation, or its last part.")
    name: Title | None = Field(default=None, description="By default, your address.")
