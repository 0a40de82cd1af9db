from typing import Literal

from pydantic import BaseModel, Field

from gradrill.accounts.permissions import CourseRole
from gradrill.base.fields import Out, Slug, TimeZone, Title
from gradrill.courses.models import Status


class CourseIn(BaseModel):
    title: Title
    time_zone: TimeZone = Field(examples=["Europe/London"])


class CourseChange(BaseModel, extra="forbid"):
    title: Title | None = None
    time_zone: TimeZone | None = Field(default=None, description="No deadline moves with it.")
    join_link: Literal["closed", "new"] | None = None
    practice: list[Slug] | None = Field(default=None, max_length=500)


class CourseOut(CourseIn, Out):
    id: str
    role: CourseRole = Field(description="Yours.")
    archived: bool
    join_link: str | None = Field(description="For instructors, while it is open.")
    practice: list[str] = Field(description="The private problems that students may practise.")


class MemberOut(Out):
    id: str
    role: CourseRole
    is_owner: bool
    name: str
    email: str | None
    identifiers: dict[str, str]
    status: Status
    extra_time: float
    mail_outcome: str


class MemberIn(BaseModel, extra="forbid"):
    name: Title
    email: str = Field(max_length=254)
    role: CourseRole = "student"


class MemberChange(BaseModel, extra="forbid"):
    name: Title | None = None
    email: str | None = Field(default=None, max_length=254)
    extra_time: float | None = Field(
        default=None, ge=1, le=5, description="1.25 is a quarter more."
    )
    role: CourseRole | None = None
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
