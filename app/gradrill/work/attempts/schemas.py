"""Attempts and submissions as the API gives them: no key, no seed and no source."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from gradrill.base.fields import MAX_BODY_BYTES, Out
from gradrill.catalogue.answers import Answers
from gradrill.work.marks.tally import Tally, tally
from gradrill.work.models.attempts import Attempt, AttemptKind, Submission
from gradrill.work.rules.disclosure import Disclosure
from gradrill_graders.figures import Figures
from gradrill_graders.reports import PartGrade, ShownPart
from gradrill_graders.verdicts import Diagnosis, Verdict

PartId = Annotated[str, Field(max_length=100)]
Text = Annotated[str, Field(max_length=MAX_BODY_BYTES)]


def _joined(answer: object) -> object:
    if isinstance(answer, list) and all(isinstance(id, str) for id in answer):
        return ",".join(answer)
    return answer


Answer = Annotated[Text, BeforeValidator(_joined, json_schema_input_type=str | list[str])]


class AttemptIn(BaseModel):
    problem: str = Field(max_length=100, examples=["code-pca"])


class AnswersIn(BaseModel):
    answers: dict[PartId, Answer] = Field(
        description="By part id: source code, maths as it was typed, or the ids of options.",
        examples=[{"a": "def pca(X, k):\n    ..."}],
    )


class DraftIn(AnswersIn):
    revision: int | None = Field(
        None,
        description="The revision that was edited. If it is not the latest, the answer is 409.",
    )


class DraftOut(BaseModel):
    revision: int


class AttemptSummary(Out):
    id: str
    problem: str
    version: int
    title: str
    kind: AttemptKind
    created_at: datetime
    exam: str | None
    assignment: str | None

    @classmethod
    def of(cls, attempt: Attempt) -> "AttemptSummary":
        return AttemptSummary.taking(
            attempt,
            problem=attempt.version.slug,
            version=attempt.version.number,
            title=attempt.version.info.title,
            exam=attempt.exam_id,
            assignment=attempt.assignment_id,
        )


class FigureOut(BaseModel):
    alt: str
    url: str

    @classmethod
    def all(cls, figures: Figures, path: str) -> list["FigureOut"]:
        numbered = enumerate(figures, 1)
        return [cls(alt=f.alt, url=f"/api/v1/attempts/{path}/{number}") for number, f in numbered]


class FlagIn(BaseModel):
    flagged: bool


class SolutionOut(Out):
    solution: str = Field(description="Markdown with LaTeX.")
    figures: list[FigureOut]
    keys: Answers
    explanations: dict[str, tuple[str, ...]] = Field(description="Of each option of a choice.")
    hints: tuple[str, ...]

    @classmethod
    def of(cls, attempt: Attempt) -> "SolutionOut":
        variant = attempt.variant
        figures = FigureOut.all(variant.solution_figures, f"{attempt.id}/solution/figures")
        return cls.taking(variant, figures=figures)


class AttemptOut(AttemptSummary):
    statement: str = Field(description="Markdown with LaTeX.")
    figures: list[FigureOut]
    parts: tuple[ShownPart, ...]
    draft: Answers
    draft_revision: int
    tries: int = Field(description="How many tries it has used.")
    hints: tuple[str, ...] = Field(description="Those that have been asked for.")
    hints_left: int
    flagged: bool
    late_drafts: list[Answers] = Field(description="What arrived after its exam had ended.")

    @classmethod
    def in_full(cls, attempt: Attempt, found: Tally) -> "AttemptOut":
        hints, seen = attempt.variant.hints, attempt.hints_seen
        return cls.taking(
            attempt,
            **dict(AttemptSummary.of(attempt)),
            statement=attempt.variant.statement,
            figures=FigureOut.all(attempt.variant.figures, f"{attempt.id}/figures"),
            parts=attempt.variant.parts,
            tries=found.tries,
            hints=hints[:seen],
            hints_left=len(hints) - seen if attempt.kind == "practice" else 0,
        )


class GradingOut(Out):
    verdict: Verdict
    score: float
    graded_at: datetime
    reason: str | None = Field(description="Why it was regraded.")


class SubmissionOut(BaseModel):
    id: str
    attempt: str
    received_at: datetime
    answers: Answers
    status: Literal["pending", "graded"] = "pending"
    verdict: Verdict | None = None
    score: float | None = Field(default=None, description="From 0 to 1, once graded.")
    message: str = Field(default="", description="Why there is no mark, if there is none.")
    withheld: bool = Field(default=False, description="It has a mark that you may not see yet.")
    mistakes: list[Diagnosis] = []
    parts: tuple[PartGrade, ...] = ()
    history: list[GradingOut] = Field(description="Every grade that it has had, oldest first.")

    @classmethod
    def of(cls, submission: Submission, disclosure: Disclosure) -> "SubmissionOut":
        out = cls(
            id=submission.id,
            attempt=submission.attempt_id,
            received_at=submission.received_at,
            answers=submission.answers,
            history=[GradingOut.model_validate(grading) for grading in submission.gradings],
        )
        if disclosure.hides(submission):
            out.status, out.withheld, out.message = "graded", True, disclosure.no_marks
            out.history = []
        elif grade := submission.grade:
            out.status, out.verdict, out.score = "graded", grade.verdict, grade.score
            out.message, out.mistakes, out.parts = grade.message, grade.mistakes, grade.parts
        return out


class OwnAttempt(AttemptOut):
    gave_up_at: datetime | None
    place: int | None
    marks: int | None
    submissions: list[SubmissionOut]

    @classmethod
    def with_history(
        cls, attempt: Attempt, submissions: list[Submission], disclosure: Disclosure
    ) -> "OwnAttempt":
        shown = AttemptOut.in_full(attempt, tally(attempt, submissions))
        sent = [SubmissionOut.of(submission, disclosure) for submission in submissions]
        return OwnAttempt.taking(attempt, **dict(shown), submissions=sent)
