from typing import Literal

from pydantic import BaseModel, Field

from gradrill.accounts.permissions import Role
from gradrill.base.fields import Slug, TimeZone, Title
from gradrill.courses.models import Status


class CourseIn(BaseModel):
    title: Title
    time_zone: TimeZone = Field(examples=["Europe/London"])


class CourseChange(BaseModel, extra="forbid"):
    title: Title | None = None
    time_zone: TimeZone | None = Field(default=None, description="No deadline moves with it.")
    join_link: Literal["closed", "new"] | None = None
    practice: list[Slug] | None = Field(default=None, max_length=500)


class CourseOut(CourseIn):
    id: str
    role: Role = Field(description="Yours.")
    join_link: str | None = Field(description="For instructors, while it is open.")
    practice: list[str] = Field(description="The private problems that students may practise.")


class MemberOut(BaseModel, from_attributes=True):
    id: str
    role: Role
    is_owner: bool
    name: str
    email: str | None
    identifiers: dict[str, str]
    status: Status
    extra_time: float
    mail_outcome: str
