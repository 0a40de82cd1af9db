from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field, model_validator

from gradrill.base.fields import Out, Slug
from gradrill.work.attempts.schemas import AttemptOut, SubmissionOut
from gradrill.work.exams.sittings import Question, Sitting, Status

MAX_QUESTIONS = 50
MAX_SECONDS = 12 * 3600


class ExamIn(BaseModel):
    paper: Slug | None = Field(default=None, examples=["cs189-midterm"])
    problems: list[Slug] | None = Field(default=None, min_length=1, max_length=MAX_QUESTIONS)
    time_limit_seconds: int | None = Field(
        default=None, ge=1, le=MAX_SECONDS, description="By default, its problems' expected time."
    )
    on_paper: bool = Field(default=False, description="To print. It has no clock and no marks.")

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.paper is None) == (self.problems is None):
            raise ValueError("give either `paper` or `problems`")
        return self


class PaperOut(BaseModel):
    name: str
    title: str
    about: str


class ExamSummary(Out):
    id: str
    title: str
    status: Status
    started_at: datetime
    ends_at: datetime
    time_limit_seconds: int
    seconds_left: float = Field(description="By the server's clock, which is the one that counts.")
    on_paper: bool
    assignment: str | None = Field(description="None for a mock.")
    interrupted: bool = Field(description="By an outage. It is `grading` until staff decide.")
    awaits_marking: bool = Field(description="By a person: staff, or in a mock, you.")
    score: float | None = Field(
        description="From 0 to 1, once it is finished, unless it is withheld or awaits staff. "
        "A mock's leaves out the parts that you have yet to mark."
    )

    @classmethod
    def of(cls, sitting: Sitting) -> "ExamSummary":
        return ExamSummary.taking(
            sitting.exam,
            status=sitting.status,
            assignment=sitting.exam.assignment_id,
            awaits_marking=sitting.awaits,
            score=sitting.score,
        )


class QuestionOut(AttemptOut):
    marks: int | None = Field(description="What it is worth in this exam.")
    submission: SubmissionOut | None = Field(description="Once the exam has ended.")

    @classmethod
    def at(cls, question: Question) -> "QuestionOut":
        sent = question.submission
        return cls(
            **dict(AttemptOut.in_full(question.attempt, question.tally)),
            marks=question.attempt.marks,
            submission=SubmissionOut.of(sent, question.disclosure) if sent else None,
        )


class ExamOut(ExamSummary):
    attempts: list[QuestionOut]

    @classmethod
    def in_full(cls, sitting: Sitting) -> "ExamOut":
        attempts = list(map(QuestionOut.at, sitting.questions))
        return cls(**dict(ExamSummary.of(sitting)), attempts=attempts)
