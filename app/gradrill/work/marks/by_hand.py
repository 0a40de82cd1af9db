"""Lays people's marks over a grade, so that grading an answer again never takes them away."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradrill.base.digests import digest_of
from gradrill.work.marks.schemes import score_of
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marks import HandMark
from gradrill_graders.reports import Beneath, Grade, PartGrade, Variant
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
    """The grade with these marks and no others, whichever it had before."""
    given = {
        mark.part: mark
        for mark in marks
        if mark.digest == answer_digest(submission.answers.get(mark.part, ""))
    }
    if grade.verdict not in TAKEN or not (given or any(part.by_hand for part in grade.parts)):
        return grade
    bare = map(_unmarked, grade.parts)
    parts = [_marked(p, given[p.id], variant) if p.id in given else p for p in bare]
    return Grade.of(parts, [part.marks for part in variant.parts])


def _marked(part: PartGrade, mark: HandMark, variant: Variant) -> PartGrade:
    score, how = mark.score, mark.how
    if mark.basis and part.id in variant.schemes:
        score = score_of(variant, part.id, how.ticked, mark.basis)
    if part.verdict != "awaiting":
        how = replace(how, beneath=Beneath(part.verdict, part.score, part.message))
    return replace(part, verdict=verdict_of(score), score=score, message="", by_hand=how)


def _unmarked(part: PartGrade) -> PartGrade:
    if not part.by_hand:
        return part
    was = part.by_hand.beneath or Beneath("awaiting")
    return replace(part, verdict=was.verdict, score=was.score, message=was.message, by_hand=None)
