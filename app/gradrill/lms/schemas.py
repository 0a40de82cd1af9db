from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from gradrill.base import outbound
from gradrill.base.fields import Out, TimeZone, Title

Name = Annotated[str, Field(min_length=1, max_length=255)]  # the most that LTI allows an id
State = Literal["arrived", "waiting", "refused", "withheld", "unsettled", "unseated", "unlinked"]

_WORDS = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)


def _origins(addresses: list[str]) -> list[str]:
    return list(dict.fromkeys(map(outbound.origin, addresses)))


class PlatformIn(BaseModel, extra="forbid"):
    name: Title
    addresses: Annotated[list[outbound.Address], _WORDS, AfterValidator(_origins)] = Field(
        min_length=1,
        max_length=20,
        description="The only ones that Gradrill will contact, or be framed by, for it.",
        examples=[["https://moodle.example.edu"]],
    )
    appoints: bool = Field(
        default=False, description="Whether its instructors become the site's, and write problems."
    )


class RegistrationIn(BaseModel, extra="forbid"):
    issuer: Name
    client_id: Name
    authorisation_url: outbound.Address
    token_url: outbound.Address
    keys_url: outbound.Address
    deployments: Annotated[list[Name], _WORDS] = Field(
        default=[], max_length=500, description="With none, any of this client's is accepted."
    )


class RegistrationOut(Out):
    id: str
    issuer: str
    client_id: str
    authorisation_url: str
    token_url: str
    keys_url: str
    deployments: list[str]
    trouble: str = Field(description="Why it is taking no marks, if it is not.")


class PlatformOut(Out):
    id: str
    name: str
    addresses: list[str]
    appoints: bool
    registrations: list[RegistrationOut]


class RegistrationLink(BaseModel):
    url: str = Field(description="For the platform's dynamic registration. It works once.")


class ConnectionIn(BaseModel, extra="forbid"):
    """One of their courses, or else a new one."""

    course: Name | None = None
    title: Title | None = None
    time_zone: TimeZone | None = None


class Missing(BaseModel):
    member: str
    name: str
    state: State
    why: str


class ColumnOut(BaseModel):
    id: str | None = Field(description="None if the platform has no column for the assignment.")
    assignment: str
    title: str
    arrived: int
    missing: list[Missing] = Field(description="Those who have a mark here that is not there.")
    warning: str


class ConnectionOut(BaseModel):
    platform: str
    title: str = Field(description="Of the course, on the platform.")
    has_roster: bool = Field(description="Whether the platform offers it.")
    is_reading: bool
    read_at: datetime | None
    read_outcome: str
    columns: list[ColumnOut]


class Resending(BaseModel, extra="forbid"):
    everything: bool = Field(default=False, description="Even the marks that have arrived.")


class SentMark(BaseModel):
    platform: str
    assignment: str
    points: float | None
    out_of: int
    sent_at: datetime
