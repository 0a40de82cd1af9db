"""The students and the answers behind a finding."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import NotFound
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.courses.views import view_of
from gradrill.reports.insight.fairness import holds
from gradrill.reports.insight.models import FirstTry, Miss
from gradrill.reports.insight.notes import first_answers
from gradrill.reports.insight.schemas import Answerer, Example, Finding
from gradrill.reports.insight.scope import Scope, reading
from gradrill.work.marks.tally import tallies
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.rules.places import student_at

_SHOWN = 4000  # characters of an answer in a list. Its own page has it all.


@dataclass(frozen=True)
class Source:
    """An attempt that a finding rests on: the submission with a mistake, or a first try's score."""

    attempt: str
    submission: str | None = None
    score: float | None = None


Sources = tuple[Member, list[Source]]


@dataclass(frozen=True)
class Listing:
    total: int
    students: list[Answerer]
    message: str  # that a named mistake gave


def answers_behind(
    database: Database,
    account: Account,
    course_id: str,
    finding: Finding,
    page: Callable[[Sequence[Sources]], Sequence[Sources]],
) -> Listing:
    """By name, with the lowest first tries first. Only the `page`'s answers are read."""
    with reading(database, account, course_id, finding.assignment) as (session, scope):
        is_miss = finding.mistake is not None or finding.unnamed is not None
        found = (_misses if is_miss else _first_tries)(session, scope, finding)
        named = members.by_name(m for id, m in scope.students.items() if id in found)
        everyone = [(member, found[member.account_id]) for member in named]
        everyone.sort(key=lambda row: row[1][0].score or 0)
        return Listing(len(everyone), *_read(session, scope, finding, page(everyone)))


def one_answer(
    session: Session, account: Account, course_id: str, id: str
) -> tuple[Member, Attempt, Submission]:
    view = view_of(session, account, course_id)
    query = select(Attempt, Submission).join(Submission).where(Submission.id == id)
    query = query.join(Attempt.assignment).where(Assignment.course_id == course_id)
    row = session.execute(query).unique().first()
    if not row or not view.covers(student := student_at(session, row[0])):
        raise NotFound("You mark no answer with that id in this course.")
    return student, row[0], row[1]


def example(scope: Scope, attempt: Attempt, submission: Submission, part: str) -> Example:
    marked = submission.grade.parts if submission.grade else ()
    return Example(
        assignment=attempt.assignment_id or "",
        member=scope.students[attempt.account_id].id,
        attempt=attempt.id,
        submission=submission.id,
        part=next(shown for shown in attempt.variant.parts if shown.id == part),
        answer=submission.answers.get(part, "")[:_SHOWN],
        key=attempt.variant.keys.get(part, ""),
        score=next((grade.score for grade in marked if grade.id == part), 0),
    )


def told(submission: Submission, finding: Finding) -> str:
    """What a student was told of the mistake. Another part may use its id for another."""
    parts = submission.grade.parts if submission.grade else ()
    made = (
        mistake for part in parts if finding.part in (None, part.id) for mistake in part.mistakes
    )
    return next((mistake.message for mistake in made if mistake.id == finding.mistake), "")


def _misses(session: Session, scope: Scope, finding: Finding) -> dict[str | None, list[Source]]:
    named = finding.mistake is not None
    query = select(Miss.account_id, Miss.attempt_id, Miss.submission_id)
    query = query.where(Miss.assignment_id.in_(scope.ids)).filter_by(
        named=named,
        slug=finding.problem,
        part=finding.part,
        label=finding.mistake if named else finding.unnamed,
    )
    found: dict[str | None, list[Source]] = defaultdict(list)
    for account_id, attempt_id, submission_id in session.execute(query.order_by(Miss.attempt_id)):
        found[account_id].append(Source(attempt_id, submission_id))
    return found


def _first_tries(
    session: Session, scope: Scope, finding: Finding
) -> dict[str | None, list[Source]]:
    t = FirstTry
    query = select(t.account_id, t.attempt_id, t.place, t.score, t.parts, t.traits)
    query = query.where(t.assignment_id.in_(scope.ids), t.slug == finding.problem)
    found: dict[str | None, list[Source]] = defaultdict(list)
    for row in session.execute(query.order_by(t.attempt_id)):
        score = msgspec.json.decode(row.parts).get(finding.part) if finding.part else row.score
        is_there = finding.place in (None, row.place) and score is not None
        if is_there and holds(finding, msgspec.json.decode(row.traits)):
            found[row.account_id].append(Source(row.attempt_id, score=score))
    return found


def _read(
    session: Session, scope: Scope, finding: Finding, page: Sequence[Sources]
) -> tuple[list[Answerer], str]:
    ids = [source.attempt for _, sources in page for source in sources]
    attempts = {a.id: a for a in session.scalars(select(Attempt).where(Attempt.id.in_(ids)))}
    work = tallies(session, attempts.values(), in_full=True)
    students, message = [], ""
    for member, sources in page:
        answers = []
        for source in sources:
            attempt = attempts[source.attempt]
            if source.submission:
                submission = session.get_one(Submission, source.submission)
                sent, message = {finding.part or "": submission}, told(submission, finding)
            else:
                sent = {id: s for id, (s, _) in first_answers(attempt, work[attempt]).items()}
            parts = (p.id for p in attempt.variant.parts if finding.part in (None, p.id))
            answers += [example(scope, attempt, sent[id], id) for id in parts if id in sent]
        score = sources[0].score
        students.append(Answerer(member=member.id, name=member.name, score=score, answers=answers))
    return students, message
