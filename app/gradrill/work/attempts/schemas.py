"""Attempts and submissions as the API gives them: no key, no seed and no source."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from gradrill.base.fields import MAX_BODY_BYTES, Out
from gradrill.catalogue.answers import Answers
from gradrill.work.marks.tally import Tally, tally
from gradrill.work.models.attempts import Attempt, AttemptKind, Grading, Submission
from gradrill.work.rules.disclosure import Disclosure
from gradrill_graders.figures import Figures
from gradrill_graders.reports import GivenFile, PartGrade, PartHelp, ShownPart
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


class SubmissionIn(AnswersIn):
    parts: list[PartId] | None = Field(
        None,
        min_length=1,
        max_length=1000,
        description="Check only these. The other parts keep the answers that were last sent.",
    )


class RunIn(BaseModel):
    code: Text
    input: str = Field(
        "",
        max_length=50_000,
        description="Python that calls the code. The value of its last line is printed. "
        "By default, the statement's example.",
        examples=["X = np.array([[1.0, 2.0], [3.0, 5.0]])\npca(X, 1)"],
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
    help: dict[str, PartHelp] = Field(description="Each part's own hints and solution.")

    @classmethod
    def of(cls, attempt: Attempt) -> "SolutionOut":
        variant = attempt.variant
        figures = FigureOut.all(variant.solution_figures, f"{attempt.id}/solution/figures")
        return cls.taking(variant, figures=figures)


class PartSolutionOut(BaseModel):
    key: str
    solution: str = Field(description="Markdown with LaTeX. It is empty if the part has none.")
    hints: tuple[str, ...]

    @classmethod
    def of(cls, attempt: Attempt, part: str) -> "PartSolutionOut":
        own = attempt.variant.help.get(part, PartHelp())
        return cls(key=attempt.variant.keys.get(part, ""), solution=own.solution, hints=own.hints)


class HintsOut(BaseModel):
    hints: tuple[str, ...] = Field(description="Those that have been asked for.")
    hints_left: int

    @classmethod
    def taken(cls, attempt: Attempt, part: str | None) -> "HintsOut":
        hints, seen = attempt.hints(part)
        left = len(hints[seen:]) if attempt.kind == "practice" else 0
        return HintsOut(hints=hints[:seen], hints_left=left)


class AttemptOut(HintsOut, AttemptSummary):
    statement: str = Field(description="Markdown with LaTeX.")
    figures: list[FigureOut]
    files: tuple[GivenFile, ...] = Field(description="Each is at `/files/{digest}`.")
    parts: tuple[ShownPart, ...]
    draft: Answers
    draft_revision: int
    tries: int = Field(description="How many tries it has used.")
    part_hints: dict[str, HintsOut] = Field(description="For the parts that have their own.")
    flagged: bool
    late_drafts: list[Answers] = Field(description="What arrived after its exam had ended.")

    @classmethod
    def in_full(cls, attempt: Attempt, found: Tally) -> "AttemptOut":
        return cls.taking(
            attempt,
            **dict(AttemptSummary.of(attempt)),
            statement=attempt.variant.statement,
            figures=FigureOut.all(attempt.variant.figures, f"{attempt.id}/figures"),
            files=attempt.variant.files,
            parts=attempt.variant.parts,
            tries=found.tries,
            **dict(HintsOut.taken(attempt, None)),
            part_hints={part: HintsOut.taken(attempt, part) for part in attempt.variant.help},
        )


class GradingOut(Out):
    verdict: Verdict
    score: float | None
    graded_at: datetime
    reason: str | None = Field(description="Why it was regraded.")

    @classmethod
    def of(cls, grading: Grading) -> "GradingOut":
        return cls.taking(grading, score=None if grading.verdict == "awaiting" else grading.score)


@dataclass(frozen=True)
class PartOut(PartGrade):
    """Its score is null while it awaits a person."""

    score: float | None = None  # type: ignore[assignment]

    @classmethod
    def of(cls, part: PartGrade) -> "PartOut":
        whole = cls(**vars(part))
        return replace(whole, score=None) if part.verdict == "awaiting" else whole


class SubmissionOut(BaseModel):
    id: str
    attempt: str
    received_at: datetime
    answers: Answers
    checked: list[str] | None = Field(description="The parts that it was a try at, unless all.")
    status: Literal["pending", "graded"] = "pending"
    verdict: Verdict | None = None
    score: float | None = Field(default=None, description="From 0 to 1, once all is marked.")
    message: str = Field(default="", description="Why there is no mark, if there is none.")
    withheld: bool = Field(default=False, description="It has a mark that you may not see yet.")
    mistakes: list[Diagnosis] = []
    lines: list[int] = Field(default=[], description="Up to three lines of the code to look at.")
    explaining: bool = Field(default=False, description="More about why it is wrong is to come.")
    parts: tuple[PartOut, ...] = ()
    history: list[GradingOut] = Field(description="Every grade that it has had, oldest first.")

    @classmethod
    def of(cls, submission: Submission, disclosure: Disclosure) -> "SubmissionOut":
        out = cls(
            id=submission.id,
            attempt=submission.attempt_id,
            received_at=submission.received_at,
            answers=submission.answers,
            checked=submission.parts,
            history=[GradingOut.of(grading) for grading in submission.history],
        )
        if disclosure.hides(submission):
            out.status, out.withheld, out.message = "graded", True, disclosure.no_marks
            out.history = []
        elif grade := disclosure.grade_of(submission):
            out.status, out.verdict = "graded", grade.verdict
            out.score = None if grade.verdict == "awaiting" else grade.score
            out.message, out.mistakes = grade.message, grade.mistakes
            out.parts = tuple(map(PartOut.of, grade.parts))
            out.lines, out.explaining = grade.pointed_lines, bool(disclosure.owed_on(submission))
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
