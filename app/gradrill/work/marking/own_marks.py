"""What a student sees of marking by hand, and how they mark their own practice."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Forbidden, Invalid, NotFound
from gradrill.work.attempts.assistance import is_revealed
from gradrill.work.attempts.finding import own_submission
from gradrill.work.marking import sheets
from gradrill.work.marking.schemas import OwnPart, QueryOut
from gradrill.work.marking.sorting import part_grade
from gradrill.work.marks import ledger
from gradrill.work.marks.by_hand import answer_digest
from gradrill.work.marks.schemes import part_of, scheme_of, score_of
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.marking import Query
from gradrill.work.models.marks import Basis, HandMark
from gradrill.work.rules.disclosure import disclosure_of
from gradrill.work.rules.places import student_at
from gradrill_graders.reports import ByHand, PartGrade

MAX_QUERIES = 3  # about one part


@dataclass(frozen=True)
class Answered:
    """One part of a submission, whose grade its student may see."""

    attempt: Attempt
    submission: Submission
    grade: PartGrade
    no_solutions: str

    @property
    def digest(self) -> str:
        return answer_digest(self.submission.answers.get(self.grade.id, ""))


def answered(session: Session, account: Account, id: str, part: str) -> Answered:
    submission, attempt = own_submission(session, account, id)
    disclosure = disclosure_of(session, attempt)
    if attempt.exam and not attempt.exam.closed:
        raise Forbidden("There are no marks or solutions until the exam has ended.")
    if disclosure.hides(submission):
        raise Forbidden(disclosure.no_marks)
    if not (grade := part_grade(submission, part)):
        raise NotFound("That submission has no graded part with that id.")
    return Answered(attempt, submission, grade, disclosure.no_solutions)


def own_part(session: Session, account: Account, id: str, part: str) -> OwnPart:
    own = answered(session, account, id, part)
    attempt, variant, queries = own.attempt, own.attempt.variant, queries_on(session, own)
    mark = session.get(HandMark, (attempt.id, part, own.digest))
    scheme = scheme_of(variant, part, mark.basis.amendments if mark and mark.basis else ())
    may_mark = not _why_not_to_mark(session, own)
    # In homework, the scheme would be the answer to their next try.
    is_open = may_mark or (part in variant.schemes and is_revealed(session, attempt))
    is_asking = any(query.reply is None for query in queries)
    return OwnPart(
        submission=id,
        part=part,
        out_of=part_of(variant, part).marks,
        awaiting=own.grade.verdict == "awaiting",
        given=sheets.given(variant, own.grade, mark),
        model=variant.keys[part] if is_open else None,
        # Until it is marked, the course may still amend the scheme.
        scheme=scheme if may_mark or (is_open and own.grade.by_hand) else None,
        may_mark=may_mark,
        may_query=not is_asking and not why_not_to_query(session, own, queries),
        queries=list(map(QueryOut.model_validate, queries)),
    )


def mark_own(database: Database, account: Account, id: str, part: str, ticked: list[str]) -> None:
    with database.writing(account.id) as session:
        own = answered(session, account, id, part)
        if refusal := _why_not_to_mark(session, own):
            raise refusal
        variant = own.attempt.variant
        how = ByHand("student", sheets.ticks_in(scheme_of(variant, part), ticked))
        score = score_of(variant, part, how.ticked, Basis())
        which = {"attempt_id": own.attempt.id, "part": part, "digest": own.digest}
        mark = HandMark(**which, score=score, how=how, basis=Basis(), by_id=account.id)
        ledger.add_hand_marks(session, [mark], "You marked it yourself.")


def queries_on(session: Session, own: Answered) -> list[Query]:
    if not own.attempt.for_credit or disclosure_of(session, own.attempt).no_marks:
        return []
    query = select(Query).filter_by(attempt_id=own.attempt.id, part=own.grade.id)
    return list(session.scalars(query.order_by(Query.asked_at)))


def why_not_to_query(session: Session, own: Answered, queries: list[Query]) -> Forbidden | None:
    if not own.attempt.for_credit:
        return Forbidden("Only a mark in work for credit can be queried.")
    if reason := disclosure_of(session, own.attempt).no_marks:
        return Forbidden(reason)
    if own.grade.verdict in ("awaiting", "fault"):
        return Forbidden("This part has no mark yet.")
    if not student_at(session, own.attempt).can("do work"):
        return Forbidden("You are no longer a student in this course.")
    if len(queries) >= MAX_QUERIES:
        return Forbidden(f"A part can be queried {MAX_QUERIES} times. Speak to your instructor.")
    return None


def _why_not_to_mark(session: Session, own: Answered) -> Forbidden | Invalid | None:
    if own.attempt.for_credit:
        return Forbidden("Work for credit is marked by the course's staff.")
    if own.attempt.trial_of and not is_revealed(session, own.attempt):
        return Forbidden("In a trial, you can mark this once its solution is shown.")
    if own.no_solutions:
        return Forbidden(own.no_solutions)
    if own.grade.verdict != "awaiting" and not own.grade.by_hand:
        return Invalid("Only a written answer that you have handed in is yours to mark.")
    return None
