"""Keeps the summaries that the planner and insight read, so that neither reads a whole history.

The ledger clears `summarised` on an attempt that changes. Such attempts are taken in every few
seconds, and before their summary is read, which keeps this work out of grading.
No mark rests on any of it.
"""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from gradrill.base.database import Database
from gradrill.reports.insight import notes as insight
from gradrill.reports.planner import notes as planner
from gradrill.work.grading import claims
from gradrill.work.marks.tally import tallies
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.rules.disclosure import Embargo

_BATCH = 25  # attempts in one transaction, during which, on SQLite, others' writes must wait


def summarise(
    database: Database, account_id: str | None = None, *, course_id: str | None = None
) -> None:
    """For one student, for one course's marked work, or for all."""
    # By problem, since each one that a batch touches has its history gone through.
    waiting = select(Attempt.id, Attempt.account_id).filter_by(summarised=False)
    waiting = waiting.order_by(Attempt.version_id)
    if account_id:
        waiting = waiting.filter_by(account_id=account_id)
    if course_id:
        waiting = waiting.join(Assignment).filter_by(course_id=course_id)
    with database.reading() as session:
        found = session.execute(waiting).all()
    _take_in(database, found)


def keep_up(database: Database) -> None:
    """For all, but not while marking is behind, as that is about to change them again."""
    if not claims.is_behind(database):
        summarise(database)


def summarise_releases(database: Database, account_id: str) -> None:
    """Lets the planner have a student's marks that were withheld, and no longer are."""
    withheld = select(Attempt).filter_by(account_id=account_id, withheld=True)
    with database.reading() as session:
        embargo = Embargo(session, account_id)
        released = [a for a in session.scalars(withheld).all() if not embargo.on(a).no_marks]
    _take_in(database, [(attempt.id, account_id) for attempt in released])


def _take_in(database: Database, attempts: Sequence[tuple[str, str]]) -> None:
    """Each is given by its id and its account's."""
    for start in range(0, len(attempts), _BATCH):
        ids, account_ids = zip(*attempts[start : start + _BATCH], strict=True)
        with database.writing(*account_ids) as session:
            _note(session, ids)


def _note(session: Session, ids: Sequence[str]) -> None:
    changed = select(Attempt).where(Attempt.id.in_(ids), ~Attempt.summarised | Attempt.withheld)
    work = tallies(session, session.scalars(changed).all(), in_full=True)
    # A plan or a badge would give a withheld mark away.
    embargoes = {attempt.account_id: Embargo(session, attempt.account_id) for attempt in work}
    withheld = {a.id for a in work if work[a].last and embargoes[a.account_id].on(a).no_marks}
    planner.note(session, {a: work[a] for a in work if a.id not in withheld})
    if marked := {attempt: work[attempt] for attempt in work if attempt.for_credit}:
        insight.note(session, marked)
    done = update(Attempt).where(Attempt.id.in_([attempt.id for attempt in work]))
    session.execute(
        done.values(summarised=True, withheld=Attempt.id.in_(withheld)),
        execution_options={"synchronize_session": False},
    )
