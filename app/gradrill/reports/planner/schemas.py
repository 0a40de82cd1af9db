from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gradrill.base.fields import Out, TimeZone
from gradrill_graders.reports import Kind, ShownPart

State = Literal["to do", "begun", "to mark", "done"]


class GoalIn(BaseModel, from_attributes=True):
    exam_date: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2100, 1, 1))
    topics: list[Annotated[str, Field(max_length=100)]] = Field(
        default=[], max_length=200, description="None means all."
    )
    minutes: int = Field(default=30, ge=5, le=600, description="A day.")
    time_zone: TimeZone = "UTC"


class Link(Out):
    slug: str
    title: str


class Item(Link):
    topic: str
    kind: Kind
    minutes: int
    why: str
    state: State = Field(description="It is done once each part is right, given up or self-marked.")
    attempt: str | None = Field(description="The one to carry on with, or that was done.")
    reached: float = Field(description="The share of that attempt's marks that has been answered.")
    score: float | None = Field(description="Its best mark, once it is done.")
    self_marked: bool


class Readiness(BaseModel):
    """The mean, by expected minutes, of each problem's last unaided mark times its recall now."""

    estimate: float = Field(description="From 0 to 1. A problem that is untried counts as 0.")
    tried: int
    self_marked: int = Field(description="How many of those rest on marks that you gave yourself.")
    problems: int


class Today(BaseModel):
    day: date
    goal: GoalIn
    has_goal: bool
    days_left: int | None = Field(description="Until the exam, unless it is past or there is none.")
    minutes_to_meet_all: int | None = Field(description="A day, to try everything before it.")
    readiness: Readiness
    items: list[Item]
    has_more: bool = Field(description="Whether any problem is neither planned nor done today.")


class Topic(BaseModel):
    topic: str
    readiness: Readiness
    kinds: dict[str, Readiness]


class Day(BaseModel):
    day: date
    problems: int
    mark: float = Field(description="The mean unaided mark.")
    self_marked: int = Field(description="How many of the problems you marked yourself.")


class RecurringMistake(BaseModel):
    """One mistake in one part of one problem, with the question in which it was last made."""

    id: str
    message: str = Field(description="As it was last put to you. Markdown with LaTeX.")
    times: int
    problems: list[Link] = Field(description="Where you made it, and then related ones.")
    title: str
    attempt: str
    statement: str
    part: ShownPart
    answer: str


class Progress(BaseModel):
    day: date
    readiness: Readiness
    topics: list[Topic]
    trend: list[Day]
    mistakes: list[RecurringMistake]
