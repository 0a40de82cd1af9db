from typing import Annotated
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from gradrill_graders.reports import ShownPart

Query = Annotated[str, Field(description="Asks `insight/answers` for the students behind this.")]


class Finding(BaseModel):
    """Answers with a named `mistake` or an `unnamed` one, or else first tries."""

    problem: str
    assignment: str | None = None
    place: int | None = None
    part: str | None = None
    mistake: str | None = None
    unnamed: str | None = None
    trait: str | None = None  # of the variant, which the next three compare
    equals: str | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def query(self) -> str:
        return urlencode(self.model_dump(exclude_none=True))


class Example(BaseModel):
    assignment: str
    member: str
    attempt: str
    submission: str
    part: ShownPart
    answer: str
    key: str
    score: float


class Answerer(BaseModel):
    """One of the students behind a finding."""

    member: str
    name: str
    score: float | None = Field(description="Of their first try, if that is what was asked for.")
    answers: list[Example]


class CommonError(BaseModel):
    problem: str
    part: str
    label: str = Field(description="A mistake's id or, if it has none, what the answers share.")
    message: str = Field(description="What students were told, in Markdown.")
    students: int
    out_of: int = Field(description="How many have had this problem marked.")
    examples: list[Example]
    query: Query


class Item(BaseModel):
    """One part of one question, judged by first tries."""

    assignment: str
    place: int
    problem: str
    part: str
    students: int
    mean: float | None = Field(description="Low is hard. None if there are too few students.")
    discrimination: float | None = Field(description="Its correlation with their other questions.")
    interval: tuple[float, float] | None = Field(description="Of that, at 95%.")
    suspect: bool = Field(description="Strong students clearly do no better than weak ones.")
    query: Query


class HardVariant(BaseModel):
    assignment: str
    place: int
    problem: str
    condition: str
    students: int
    mean: float
    others: int
    others_mean: float
    query: Query


class Script(BaseModel):
    assignment: str
    share: float | None = Field(description="Of its marks. None if they did not start it.")


class Straggler(BaseModel):
    member: str
    name: str
    share: float = Field(description="Of the marks in the recent work.")
    missed: int
    out_of: int = Field(description="Recent assignments that have closed for them.")
    scripts: list[Script]


class Pace(BaseModel):
    """Over the last few assignments to have closed, or the one that was asked for."""

    assignments: list[str]
    students: int
    not_joined: int
    median: float | None
    histogram: list[int] = Field(description="Students in each tenth of the marks.")
    behind: list[Straggler]


class Insight(BaseModel):
    students: int = Field(description="Who have had something marked.")
    mistakes: list[CommonError]
    unnamed: list[CommonError]
    items: list[Item]
    hard_variants: list[HardVariant]
    conditions_compared: int
    pace: Pace
