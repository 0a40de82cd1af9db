from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from gradrill.courses.schemas import MemberOut
from gradrill.work.assignments.folders import Folder
from gradrill.work.assignments.own_work import Adjustment
from gradrill.work.attempts.schemas import OwnAttempt
from gradrill.work.marks.scripts import Gradebook, Mark
from gradrill.work.rules.disclosure import FULL


class OverrideIn(BaseModel, extra="forbid"):
    place: int | None = Field(
        default=None, description="A question's number. By default, the whole."
    )
    points: float | None = Field(description="None goes back to the mark that was earned.")
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class OverrideOut(Adjustment):
    by: str | None


class Column(BaseModel, from_attributes=True):
    id: str
    title: str
    out_of: int


class RowOut(BaseModel, from_attributes=True):
    member: MemberOut
    marks: list[Mark] = Field(description="One for each assignment.")
    total: float | None


class GradebookOut(BaseModel):
    assignments: list[Column]
    students: list[RowOut]

    @classmethod
    def of(cls, book: Gradebook) -> "GradebookOut":
        return cls(
            assignments=list(map(Column.model_validate, book.assignments)),
            students=list(map(RowOut.model_validate, book.rows)),
        )


class ScriptQuestion(OwnAttempt):
    mark: Mark
    keys: dict[str, str]


class ScriptOut(BaseModel):
    member: MemberOut
    closes_at: datetime = Field(description="For this student.")
    mark: Mark
    overrides: list[OverrideOut] = Field(description="Oldest first.")
    questions: list[ScriptQuestion]

    @classmethod
    def of(cls, folder: Folder) -> "ScriptOut":
        return cls(
            member=MemberOut.model_validate(folder.member),
            closes_at=folder.terms.closes_at,
            mark=folder.marks.whole,
            overrides=[
                OverrideOut(**dict(Adjustment.model_validate(o)), by=o.by.email if o.by else None)
                for o in folder.marks.overrides
            ],
            questions=[
                ScriptQuestion(
                    **dict(OwnAttempt.with_history(attempt, submissions, FULL)),
                    mark=folder.marks.questions[place],
                    keys=attempt.variant.keys,
                )
                for place, (attempt, submissions) in enumerate(folder.work.items(), 1)
            ],
        )
