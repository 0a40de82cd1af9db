"""Gives a student fresh variants: one to practise, or a whole paper."""

import logging
from collections.abc import Iterable, Sequence

from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import now
from gradrill.base.errors import Unavailable
from gradrill.catalogue.models import Version
from gradrill.work.attempts.finding import practice_at
from gradrill.work.attempts.stock import STOCK
from gradrill.work.marks import ledger
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt
from gradrill.work.models.exams import Exam
from gradrill.work.rules import room
from gradrill.work.rules.visibility import on_offer
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.judges import random_seed
from gradrill_graders.reports import Variant

_DRAWS = 2

log = logging.getLogger(__name__)


def draw(grader: Grader, version: Version) -> Variant:
    """A problem may fail on a rare seed that its check did not try."""
    for _ in range(_DRAWS):
        try:
            return grader.draw(version.source, random_seed())
        except ProblemError as error:
            log.error("%s, version %s, failed: %s", version.slug, version.number, error)
    raise Unavailable("This problem's own code failed, so it cannot be set. Tell its author.")


def draw_paper(grader: Grader, versions: Sequence[Version]) -> list[Variant]:
    try:
        return grader.draw_all([version.source for version in versions])
    except ProblemError:
        return [draw(grader, version) for version in versions]


def stocked_paper(grader: Grader, versions: Sequence[Version]) -> list[Variant]:
    """For credit alone, so that nobody's practice uses up what was drawn for a class."""
    stocked = [STOCK.take(version.source) for version in versions]
    lacking = [version for version, found in zip(versions, stocked, strict=True) if not found]
    drawn = iter(draw_paper(grader, lacking))
    return [found or next(drawn) for found in stocked]


def start(app: Context, account: Account, slug: str) -> Attempt:
    app.count("new attempts", account.id)
    with app.database.reading() as session:
        version = on_offer(session, account, slug)
    attempt = Attempt(
        account_id=account.id, version_id=version.id, variant=draw(app.grader, version)
    )
    with app.database.writing(account.id) as session:
        room.for_attempts(session, [attempt])
        session.add(attempt)
    set_committed_value(attempt, "version", version)
    return attempt


def carry_on(app: Context, account: Account, slug: str) -> Attempt:
    """The latest attempt if there is one, so that a draft is where it was left."""
    with app.database.reading() as session:
        latest = session.scalar(practice_at(account, slug).limit(1))
    return latest or start(app, account, slug)


def deal_paper(
    session: Session,
    account: Account,
    versions: Sequence[Version],
    variants: Sequence[Variant],
    marks: Iterable[int],
    exam: Exam | None,
    assignment: Assignment | None = None,
    *,
    is_trial: bool = False,
) -> list[Attempt]:
    whose = {"trial_of" if is_trial else "assignment_id": assignment.id} if assignment else {}
    dealt_at = now()
    paper = [
        Attempt(
            account_id=account.id,
            kind=assignment.kind if assignment else "mock",
            version_id=version.id,
            variant=variant,
            exam=exam,
            created_at=dealt_at,
            **whose,
            place=place,
            marks=worth,
            summarised=bool(exam) or is_trial,  # a sitting is taken in once it ends
        )
        for place, (version, variant, worth) in enumerate(
            zip(versions, variants, marks, strict=True), 1
        )
    ]
    room.for_attempts(session, paper)
    ledger.add_paper(session, paper)
    return paper
