"""How ready a student is, how their marks are moving, and what they keep getting wrong."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import func, select, tuple_
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.catalogue.models import Version
from gradrill.reports.planner import records
from gradrill.reports.planner.models import Review, Slip
from gradrill.reports.planner.planning import Candidate
from gradrill.reports.planner.records import Student
from gradrill.reports.planner.schemas import Day, Link, Progress, Readiness, RecurringMistake, Topic
from gradrill.work.models.attempts import Attempt, Submission

RECENT = timedelta(56)
_MISTAKES = 8
_LINKS = 4


def progress(database: Database, account: Account) -> Progress:
    student = records.student(database, account)
    with database.reading() as session:
        return Progress(
            day=student.today,
            readiness=readiness(student, student.candidates),
            topics=_topics(student),
            trend=_trend(session, student),
            mistakes=_recurring(session, student),
        )


def readiness(student: Student, among: Sequence[Candidate]) -> Readiness:
    tried = [(c.minutes, student.memories[c.slug]) for c in among if c.slug in student.memories]
    marks = sum(minutes * memory.expected_mark(student.today) for minutes, memory in tried)
    estimate = marks / (sum(candidate.minutes for candidate in among) or 1)
    own = sum(memory.self_marked for _, memory in tried)
    return Readiness(estimate=estimate, tried=len(tried), self_marked=own, problems=len(among))


def _topics(student: Student) -> list[Topic]:
    cells: dict[str, dict[str, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for candidate in student.candidates:
        cells[candidate.topic][candidate.kind].append(candidate)
    return [
        Topic(
            topic=topic,
            readiness=readiness(student, [c for among in kinds.values() for c in among]),
            kinds={kind: readiness(student, among) for kind, among in kinds.items()},
        )
        for topic, kinds in cells.items()
    ]


def _trend(session: Session, student: Student) -> list[Day]:
    self_marked = func.count().filter(Review.self_marked)
    rows = session.execute(
        select(Review.day, func.count(), func.avg(Review.mark), self_marked)
        .filter_by(account_id=student.goal.account_id)
        .where(Review.day > student.today - RECENT)
        .group_by(Review.day)
        .order_by(Review.day)
    )
    return [Day(day=day, problems=n, mark=mark, self_marked=own) for day, n, mark, own in rows]


def _recurring(session: Session, student: Student) -> list[RecurringMistake]:
    """Those made in more than one recent attempt."""
    own, way = Slip.account_id == student.goal.account_id, (Slip.slug, Slip.part, Slip.mistake)
    counts = select(*way, func.max(Slip.at), func.count()).where(own, Slip.at > now() - RECENT)
    counts = counts.group_by(*way).having(func.count() > 1)
    counts = counts.order_by(func.count().desc(), func.max(Slip.at).desc()).limit(_MISTAKES)
    if not (times := {tuple(row[:-1]): row[-1] for row in session.execute(counts)}):
        return []
    last = select(Slip, Attempt, Submission.answers).join(Attempt, Attempt.id == Slip.attempt_id)
    last = last.join(Submission, Submission.id == Slip.submission_id)
    last = last.where(own, Slip.slug.in_([slug for slug, *_ in times]))
    rows = session.execute(last.where(tuple_(*way, Slip.at).in_(list(times))))
    found = {
        (key := (slip.slug, slip.part, slip.mistake, slip.at)): RecurringMistake(
            id=slip.mistake,
            message=slip.message,
            times=times[key],
            problems=_links(student, attempt.version),
            title=attempt.version.info.title,
            attempt=attempt.id,
            statement=attempt.variant.statement,
            part=part,
            answer=answers.get(slip.part, ""),
        )
        for slip, attempt, answers in rows
        for part in attempt.variant.parts
        if part.id == slip.part
    }
    return [found[way] for way in times if way in found]


def _links(student: Student, version: Version) -> list[Link]:
    slugs = [slug for slug in (version.slug, *version.info.related) if slug in student.versions]
    return [Link(slug=slug, title=student.versions[slug].info.title) for slug in slugs[:_LINKS]]
