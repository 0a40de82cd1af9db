from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from gradrill.base.fields import Out
from gradrill.courses.schemas import MemberOut
from gradrill.reports.gradebook import Gradebook
from gradrill.work.assignments.marking import Script
from gradrill.work.assignments.own_work import Adjustment
from gradrill.work.attempts.schemas import OwnAttempt
from gradrill.work.marks.standing import MarkOut
from gradrill.work.marks.tally import PartStanding, tally
from gradrill.work.rules.disclosure import FULL


class OverrideOut(Adjustment):
    by: str | None


class Column(Out):
    id: str
    title: str
    out_of: int


class RowOut(Out):
    member: MemberOut
    marks: list[MarkOut] = Field(description="One for each assignment.")
    total: float | None


class GradebookOut(Out):
    assignments: list[Column]
    students: list[RowOut]

    @classmethod
    def in_pieces(cls, book: Gradebook) -> Iterator[str]:
        """Its JSON, a student at a time."""
        head = cls(assignments=list(map(Column.model_validate, book.assignments)), students=[])
        yield head.model_dump_json().removesuffix("]}")
        for index, row in enumerate(book.rows(book.students)):
            yield "," * bool(index) + RowOut.model_validate(row).model_dump_json()
        yield "]}"


class ScriptQuestion(OwnAttempt):
    mark: MarkOut
    keys: dict[str, str]
    part_scores: dict[str, PartStanding]


class ScriptOut(BaseModel):
    member: MemberOut
    closes_at: datetime = Field(description="For this student.")
    mark: MarkOut
    overrides: list[OverrideOut] = Field(description="Oldest first.")
    questions: list[ScriptQuestion]

    @classmethod
    def of(cls, script: Script) -> "ScriptOut":
        return cls(
            member=MemberOut.model_validate(script.member),
            closes_at=script.terms.closes_at,
            mark=script.marks.whole,
            overrides=[
                OverrideOut(**dict(Adjustment.model_validate(o)), by=o.by.label if o.by else None)
                for o in script.marks.overrides
            ],
            questions=[
                ScriptQuestion(
                    **dict(OwnAttempt.with_history(attempt, submissions, FULL)),
                    mark=script.marks.questions[place],
                    keys=attempt.variant.keys,
                    part_scores=tally(attempt, submissions).parts,
                )
                for place, (attempt, submissions) in enumerate(script.work.items(), 1)
            ],
        )
