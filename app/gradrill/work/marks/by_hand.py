"""Lays people's marks over a grade, so that grading an answer again never takes them away."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradrill.base.digests import digest_of
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import Grade, PartGrade, Variant
from gradrill_graders.verdicts import TAKEN, verdict_of

_MARKS = select(HandMark).filter_by(attempt_id=bindparam("id"))


def answer_digest(text: str) -> str:
    """Answers that differ only in their spacing are the same answer."""
    return digest_of(" ".join(text.split()))


def hand_marks(session: Session, attempt: Attempt) -> Sequence[HandMark]:
    return session.scalars(_MARKS, {"id": attempt.id}).all()


def with_hand_marks(
    grade: Grade, variant: Variant, submission: Submission, marks: Sequence[HandMark]
) -> Grade:
    given = {
        mark.part: mark
        for mark in marks
        if mark.digest == answer_digest(submission.answers.get(mark.part, ""))
    }
    if not given or grade.verdict not in TAKEN:
        return grade
    parts = [_marked(part, given[part.id]) if part.id in given else part for part in grade.parts]
    return Grade.of(parts, [part.marks for part in variant.parts])


def _marked(part: PartGrade, mark: HandMark) -> PartGrade:
    verdict = verdict_of(mark.score)
    return replace(part, verdict=verdict, score=mark.score, message="", by_hand=mark.how)
