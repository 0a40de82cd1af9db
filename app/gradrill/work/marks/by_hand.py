"""Lays people's marks over a grade, so that grading an answer again never takes them away."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradrill.base.digests import digest_of
from gradrill.work.marks.schemes import score_of
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import Grade, PartGrade, Variant
from gradrill_graders.verdicts import TAKEN, verdict_of

_MARKS = select(HandMark).filter_by(attempt_id=bindparam("id"))


def answer_digest(text: str) -> str:
    """Other spacing makes another answer: it may be just what mends some code or a working."""
    lines = [line.rstrip() for line in text.rstrip().splitlines()]
    return digest_of("\n".join(lines) if len(lines) > 1 else text.strip())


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
    parts = [_marked(p, given[p.id], variant) if p.id in given else p for p in grade.parts]
    return Grade.of(parts, [part.marks for part in variant.parts])


def _marked(part: PartGrade, mark: HandMark, variant: Variant) -> PartGrade:
    score = mark.score
    if mark.basis and part.id in variant.schemes:
        score = score_of(variant, part.id, mark.how.ticked, mark.basis)
    return replace(part, verdict=verdict_of(score), score=score, message="", by_hand=mark.how)
