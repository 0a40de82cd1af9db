"""What markers and students send and are sent. Nothing that goes to the desk names a student."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from gradrill.base.fields import Out
from gradrill.work.attempts.schemas import FigureOut, PartId
from gradrill_graders.reports import PartGrade, SchemePoint, ShownPart

MAX_CHARACTERS = 2000
MAX_POINTS = 100


def _tidy(text: str) -> str:
    """A form sends line ends as CRLF, and a database's text cannot hold NUL."""
    return "\n".join(line.rstrip() for line in text.replace("\0", "").strip().splitlines())


def _said(text: str) -> str:
    if not text:
        raise ValueError("it cannot be blank")
    return text


Comment = Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_tidy)]
Words = Annotated[Comment, AfterValidator(_said)]
Ticked = Annotated[list[PartId], Field(max_length=MAX_POINTS, description="Ids of points.")]
Marks = Annotated[float, Field(ge=-1000, le=1000, allow_inf_nan=False)]
Revision = Annotated[
    str, Field(max_length=100, description="The sheet's. If it is not the latest, you get 409.")
]


class SelfMarkIn(BaseModel):
    ticked: Ticked


class MarkIn(BaseModel):
    revision: Revision
    ticked: Ticked = []
    adjustment: Marks = Field(0, description="Marks to add to those of the ticked points.")
    marks: Marks | None = Field(None, description="For a part that has no scheme.")
    comment: Comment = Field("", description="Plain text, which the student sees.")
    alone: bool = Field(False, description="Leave out identical answers, now and from now on.")


class TakingBackIn(BaseModel):
    revision: Revision
    alone: bool = Field(False, description="Leave out identical answers, now and from now on.")


class NextIn(BaseModel):
    after: PartId | None = Field(None, description="The sheet that you are leaving.")


class PointIn(BaseModel):
    id: PartId | None = Field(None, description="Leave it out to add a point.")
    text: Words
    marks: Marks = Field(gt=0)


class SchemeIn(BaseModel):
    revision: Revision
    points: list[PointIn] = Field(min_length=1, max_length=MAX_POINTS)
    confirmation: PartId | None = Field(None, description="From the dry run, to apply it.")


class RewordingIn(BaseModel):
    old: Words
    new: Comment = Field(description="Empty to take it off every answer.")


class QueryIn(BaseModel):
    text: Words


class ReplyIn(BaseModel):
    reply: Words
    mark: MarkIn | None = Field(None, description="A new mark, for this student alone.")


class QueryOut(Out):
    id: str
    text: str
    asked_at: datetime
    reply: str | None
    replied_at: datetime | None


class QueuedQuery(QueryOut):
    sheet: str
    title: str


class OwnQuery(QueryOut):
    attempt_id: str
    part: str
    title: str


class Given(BaseModel):
    """A person's mark, in the part's own marks."""

    marks: float
    ticked: tuple[str, ...]
    adjustment: float
    comment: str


class OwnPart(BaseModel):
    """What a student may know of how one part of their submission is marked by hand."""

    submission: str
    part: str
    out_of: float
    awaiting: bool
    given: Given | None
    model: str | None = Field(description="Markdown with LaTeX, unless solutions are withheld.")
    scheme: tuple[SchemePoint, ...] | None
    may_mark: bool
    may_query: bool
    queries: list[QueryOut]


class PileOut(Out):
    id: str
    assignment_id: str
    place: int
    part: str
    kind: str
    title: str
    answers: int
    marked: int


class SheetSummary(BaseModel):
    id: str
    identical: int = Field(description="How many students gave this answer.")
    score: float | None
    comment: str


class SheetOut(BaseModel):
    id: str
    pile: PileOut
    revision: str
    statement: str
    figures: list[FigureOut]
    parameters: dict[str, object]
    part: ShownPart
    answer: str
    grade: PartGrade | None
    model: str
    scheme: tuple[SchemePoint, ...]
    given: Given | None
    identical: int = Field(description="How many students gave this answer.")
    replaced: bool = Field(description="The student has sent another answer since.")
    may_amend: bool = Field(
        description="The scheme is the whole class's, so you must see them all."
    )
    held_by: str | None = Field(description="The address of another marker who has it.")
    back: str | None = Field(description="The sheet that you had before this one.")
    comments: list[str] = Field(description="Lines of comment that the pile has had most.")
    queries: list[QueryOut]


class Rescored(BaseModel):
    sheet: str
    before: float
    after: float

    @property
    def is_loss(self) -> bool:
        return self.after < self.before


class Rescoring(BaseModel):
    applied: bool
    confirmation: str
    changes: list[Rescored] = Field(description="In the part's marks, the greatest loss first.")


class DeskSummary(BaseModel):
    """What one assignment has waiting."""

    assignment: str
    title: str
    students: int = Field(description="Those whose mark awaits staff.")
    queries: int = Field(description="Those that have no reply.")
