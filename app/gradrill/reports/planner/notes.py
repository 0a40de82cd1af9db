"""What the planner keeps of each attempt."""

from collections.abc import Iterator, Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.reports.planner.attempts import Reading, Work
from gradrill.reports.planner.memory import remember
from gradrill.reports.planner.models import Goal, Review, Slip, Standing, default_goal
from gradrill.work.marks.tally import Tally
from gradrill.work.models.attempts import Attempt

# These say that something is unfinished, and not what was misunderstood.
_NO_MISTAKE = {"no-return", "statement-missed", "steps-missing", "step-too-early"}
_REMEMBERED = 50  # attempts at one problem, so that a long history costs no more than this


def note(session: Session, work: Mapping[Attempt, Tally]) -> None:
    for table in (Review, Slip):
        session.execute(delete(table).where(table.attempt_id.in_([attempt.id for attempt in work])))
    accounts = {attempt.account_id for attempt in work}
    goals = {id: default_goal(id) for id in accounts}
    chosen = session.scalars(select(Goal).where(Goal.account_id.in_(accounts)))
    goals |= {goal.account_id: goal for goal in chosen}
    touched: dict[tuple[str, str], list[Reading]] = {}
    for attempt, found in work.items():
        if attempt.kind != "practice" and not found.last:
            continue
        readings = touched.setdefault((attempt.account_id, attempt.version.slug), [])
        if not (attempt.is_timed and _is_blank(attempt)):  # there may have been no time for it
            readings.append(reading := Reading(attempt, found))
            session.add_all(_records(reading, goals[attempt.account_id]))
    if touched:
        _update_standings(session, touched)


def _is_blank(attempt: Attempt) -> bool:
    parts = attempt.variant.parts
    return all(attempt.draft.get(p.id, "").strip() in ("", p.starter.strip()) for p in parts)


def _records(reading: Reading, goal: Goal) -> Iterator[Review | Slip]:
    attempt, outcome = reading.attempt, reading.outcome
    if not outcome or not reading.times:
        return
    whose = {"attempt_id": attempt.id, "account_id": attempt.account_id}
    whose["slug"], at = attempt.version.slug, reading.times[0]
    marks = {"mark": outcome.unaided, "self_marked": outcome.self_marked, "outcome": outcome}
    yield Review(**whose, **marks, at=at, day=goal.day_of(at))
    for part, answers in reading.answers.items():
        made = {m.id: (m.message, marked) for marked, grade in answers for m in grade.mistakes}
        for id in made.keys() - _NO_MISTAKE:
            message, marked = made[id]
            told = {"message": message, "submission_id": marked.submission.id}
            yield Slip(**whose, **told, part=part, mistake=id, at=marked.at)


def _update_standings(session: Session, touched: Mapping[tuple[str, str], list[Reading]]) -> None:
    accounts, slugs = map(set, zip(*touched, strict=True))
    stored = select(Standing).where(Standing.account_id.in_(accounts), Standing.slug.in_(slugs))
    standings = {(s.account_id, s.slug): s for s in session.scalars(stored)}
    for (account_id, slug), readings in touched.items():
        standing = standings.get((account_id, slug)) or Standing(account_id=account_id, slug=slug)
        own = select(Review.outcome, Review.day).filter_by(account_id=account_id, slug=slug)
        reviews = session.execute(own.order_by(Review.at.desc()).limit(_REMEMBERED)).all()
        older = [standing.best] if len(reviews) == _REMEMBERED and standing.best else []
        standing.best = max([*older, *(outcome.best for outcome, _ in reviews)], default=None)
        memory = None
        for outcome, day in reversed(reviews):
            memory = remember(memory, outcome, day)
        standing.memory = memory
        for reading in readings:
            _follow(standing, reading)
        session.add(standing)


def _follow(standing: Standing, reading: Reading) -> None:
    work = reading.work

    def replaces(other: Work | None) -> bool:
        return not other or other.attempt_id == work.attempt_id or other.at <= work.at

    if reading.attempt.kind == "practice" and replaces(standing.latest):
        standing.latest = work
    if work.finished and replaces(standing.finished):
        standing.finished = work
    elif standing.finished and standing.finished.attempt_id == work.attempt_id:  # by a regrade
        standing.finished = None
