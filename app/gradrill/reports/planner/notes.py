"""What the planner keeps of each attempt."""

from collections.abc import Iterator, Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.reports.planner.memory import Outcome, remember
from gradrill.reports.planner.models import Goal, Review, Slip, Standing, default_goal
from gradrill.work.marks.tally import Tally
from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import Grade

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
    touched = set()
    for attempt, found in work.items():
        session.add_all(_records(attempt, found, goals[attempt.account_id]))
        if attempt.kind == "practice" or found.last:
            touched.add((attempt.account_id, attempt.version.slug))
    if touched:
        _update_standings(session, touched)


def _records(attempt: Attempt, found: Tally, goal: Goal) -> Iterator[Review | Slip]:
    untouched = (
        attempt.draft.get(p.id, "").strip() in ("", p.starter.strip())
        for p in attempt.variant.parts
    )
    if (attempt.is_timed and all(untouched)) or (attempt.for_credit and not found.last):
        return  # there may just have been no time for it
    grades: dict[str, Grade] = {}  # by answers, since sending the same again is no second try
    counted = [m for m in found.marked if m.at < (attempt.gave_up_at or now())]
    for marked in counted:
        grades[marked.submission.digest] = marked.grade
        if marked.score == 1:
            break  # the solution is shown from then on
    if not (at := counted[0].at if counted else attempt.gave_up_at):
        return
    scores = [grade.score for grade in grades.values()] or [0]
    outcome = Outcome(scores[0], max(scores), len(grades), attempt.hints_seen)
    whose = {"attempt_id": attempt.id, "account_id": attempt.account_id, "at": at}
    slug = attempt.version.slug
    yield Review(**whose, slug=slug, day=goal.day_of(at), mark=outcome.unaided, outcome=outcome)
    mistakes = {made.id: made.message for grade in grades.values() for made in grade.mistakes}
    for id in mistakes.keys() - _NO_MISTAKE:
        yield Slip(**whose, slug=slug, mistake=id, message=mistakes[id])


def _update_standings(session: Session, touched: set[tuple[str, str]]) -> None:
    accounts, slugs = map(set, zip(*touched, strict=True))
    stored = select(Standing).where(Standing.account_id.in_(accounts), Standing.slug.in_(slugs))
    standings = {(s.account_id, s.slug): s for s in session.scalars(stored)}
    for account_id, slug in touched:
        standing = standings.get((account_id, slug)) or Standing(account_id=account_id, slug=slug)
        own = select(Review.outcome, Review.day).filter_by(account_id=account_id, slug=slug)
        reviews = session.execute(own.order_by(Review.at.desc()).limit(_REMEMBERED)).all()
        older = [standing.best] if len(reviews) == _REMEMBERED and standing.best else []
        standing.best = max([*older, *(outcome.best for outcome, _ in reviews)], default=None)
        memory = None
        for outcome, day in reversed(reviews):
            memory = remember(memory, outcome, day)
        standing.memory = memory
        session.add(standing)
