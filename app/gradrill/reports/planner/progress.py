"""How ready a student is, how their marks are moving, and what they keep getting wrong."""

from collections import Counter, defaultdict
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
    return Readiness(estimate=estimate, tried=len(tried), problems=len(among))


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
    rows = session.execute(
        select(Review.day, func.count(), func.avg(Review.mark))
        .filter_by(account_id=student.goal.account_id)
        .where(Review.day > student.today - RECENT)
        .group_by(Review.day)
        .order_by(Review.day)
    )
    return [Day(day=day, problems=count, mark=mark) for day, count, mark in rows]


def _recurring(session: Session, student: Student) -> list[RecurringMistake]:
    """Those made in more than one recent attempt."""
    own = Slip.account_id == student.goal.account_id
    counts = session.execute(
        select(Slip.mistake, Slip.slug, func.count(), func.max(Slip.at))
        .where(own, Slip.at > now() - RECENT)
        .group_by(Slip.mistake, Slip.slug)
        .order_by(func.max(Slip.at).desc())
    )
    times: Counter[str] = Counter()
    places, latest = defaultdict(list), {}
    for mistake, slug, count, at in counts:
        times[mistake] += count
        places[mistake].append(slug)
        if mistake not in latest:
            latest[mistake] = slug, at
    if not (ids := [id for id, count in times.most_common(_MISTAKES) if count > 1]):
        return []
    keys = tuple_(Slip.mistake, Slip.slug, Slip.at)
    last = own & Slip.mistake.in_(ids) & keys.in_([(id, *latest[id]) for id in ids])
    messages = dict(session.execute(select(Slip.mistake, Slip.message).where(last)).all())
    named_in = _problems_naming(session, student, ids)
    return [
        RecurringMistake(
            id=id,
            message=messages[id],
            times=times[id],
            problems=_links(student, places[id], named_in[id]),
        )
        for id in ids
    ]


def _problems_naming(session: Session, student: Student, ids: list[str]) -> dict[str, list[str]]:
    """A mistake's id is in the source, in quotes, of each problem that tests for it."""
    current = Version.id.in_([version.id for version in student.versions.values()])
    tests = (Version.source.contains(f'"{id}"', autoescape=True) for id in ids)
    rows = session.execute(select(Version.slug, *tests).where(current)).all()
    return {id: [row[0] for row in rows if row[place]] for place, id in enumerate(ids, 1)}


def _links(student: Student, made_in: list[str], named_in: list[str]) -> list[Link]:
    made = [student.versions[slug] for slug in made_in if slug in student.versions]
    # Far from where it was made, the same id may well name another slip.
    near = [
        other
        for other in map(student.versions.__getitem__, named_in)
        if any(other.info.topic == v.info.topic or other.slug in v.info.related for v in made)
    ]
    versions = list(dict.fromkeys([*made, *near]))[:_LINKS]
    return [Link(slug=version.slug, title=version.info.title) for version in versions]
