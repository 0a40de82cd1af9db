from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from gradrill.accounts.models import Role
from gradrill.courses.models import Status
from gradrill.reports.planner.schemas import TimeZone
from gradrill.work.exams.schemas import Slug


def _one_line(text: str) -> str:
    if not (line := " ".join(text.split())):
        raise ValueError("it cannot be blank")
    return line


Title = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]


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
    name: str
    email: str | None
    identifiers: dict[str, str]
    status: Status
    extra_time: float
    mail_outcome: str
