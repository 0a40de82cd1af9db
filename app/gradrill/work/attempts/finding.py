import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from datetime import datetime

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session, joinedload, lazyload, load_only
from sqlalchemy.orm.attributes import set_committed_value

from gradrill.accounts.models import Account
from gradrill.base.database import Database, new_id, now
from gradrill.base.errors import Conflict, Invalid, NotFound, Unavailable
from gradrill.catalogue.models import Version
from gradrill.catalogue.versions import on_offer
from gradrill.courses.members import courses_taught_by
from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Answers, Attempt, Grading, Submission
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.judges import random_seed
from gradrill_graders.reports import Variant
from gradrill_graders.verdicts import MARKED

_DRAWS = 2

# Built once, since building a statement takes longer than running it.
_OWN = select(Attempt).filter_by(id=bindparam("id"), account_id=bindparam("account"))
WITH_SOURCE = _OWN.options(joinedload(Attempt.version).undefer(Version.source))
ONLY_THE_DRAFT = _OWN.options(
    load_only(Attempt.draft, Attempt.draft_revision), lazyload(Attempt.version)
)
_SEED = (
    select(Submission.seed)
    .limit(1)
    .where(Submission.attempt_id == bindparam("id"), Submission.digest == bindparam("digest"))
)
_KEYS = select(Submission.attempt_id, Submission.idempotency_key).where(
    Submission.attempt_id.in_(bindparam("ids"))
)
_WITH_KEY = select(Submission).filter_by(
    attempt_id=bindparam("id"), idempotency_key=bindparam("key")
)

log = logging.getLogger(__name__)


def start(database: Database, grader: Grader, account: Account, slug: str) -> Attempt:
    with database.reading() as session:
        version = on_offer(session, account, slug)
    variant = draw(grader, version)
    with database.writing(account.id) as session:
        session.add(
            attempt := Attempt(account_id=account.id, version_id=version.id, variant=variant)
        )
    set_committed_value(attempt, "version", version)
    return attempt


def draw(grader: Grader, version: Version) -> Variant:
    """A problem may fail on a rare seed that its check did not try."""
    for _ in range(_DRAWS):
        try:
            return grader.draw(version.source, random_seed())
        except ProblemError as error:
            log.error("%s, version %s, failed: %s", version.slug, version.number, error)
    raise Unavailable("This problem's own code failed, so it cannot be set. Tell its author.")


def attempts_of(account: Account, slug: str | None = None) -> Select[Attempt]:
    own = select(Attempt).filter_by(account_id=account.id).order_by(Attempt.created_at.desc())
    return own.join(Version).where(Version.slug == slug) if slug else own


def practice_at(account: Account, slug: str) -> Select[Attempt]:
    return attempts_of(account, slug).where(Attempt.place.is_(None))


def own_attempt(
    session: Session, account: Account, id: str, query: Select[Attempt] = _OWN
) -> Attempt:
    """Someone else's attempt looks just like one that does not exist."""
    if not (attempt := session.scalar(query, {"id": id, "account": account.id})):
        raise NotFound("You have no attempt with that id.")
    return attempt


def own_or_taught_attempt(session: Session, account: Account, id: str) -> Attempt:
    try:
        return own_attempt(session, account, id)
    except NotFound:
        taught = Assignment.course_id.in_(courses_taught_by(account.id))
        if attempt := session.scalar(
            select(Attempt).filter_by(id=id).join(Assignment).where(taught)
        ):
            return attempt
        raise


def own_submission(session: Session, account: Account, id: str) -> tuple[Submission, Attempt]:
    query = select(Submission, Attempt).join(Attempt).where(Submission.id == id)
    if not (row := session.execute(query.filter_by(account_id=account.id)).unique().first()):
        raise NotFound("You have no submission with that id.")
    return row[0], row[1]


def submissions_to(attempt: Attempt) -> Select[Submission]:
    return (
        select(Submission).filter_by(attempt_id=attempt.id).order_by(Submission.received_at.desc())
    )


def save_draft(attempt: Attempt, answers: Answers, revision: int | None) -> None:
    """`revision` is the one that was edited, if the caller wants to be told of a newer."""
    if answers == attempt.draft:
        return
    if revision not in (None, attempt.draft_revision):
        raise Conflict("The draft has been changed elsewhere since you loaded it.")
    attempt.draft = answers
    attempt.draft_revision += 1


def hand_in(session: Session, attempts: Sequence[Attempt]) -> None:
    """Submits exam questions' drafts, where anything was written that is not in already."""
    ids = [attempt.id for attempt in attempts]
    handed_in = {*session.connection().execute(_KEYS, {"ids": ids})}
    for attempt in attempts:
        attempt.noted, key = False, f"draft {attempt.draft_revision}"
        if attempt.draft and (attempt.id, key) not in handed_in:
            session.add(_submission(attempt, attempt.draft, key, now(), random_seed()))


def sent_before(
    session: Session, attempt: Attempt, answers: Answers, key: str | None
) -> Submission | None:
    if not key:
        return None
    earlier = session.scalars(_WITH_KEY, {"id": attempt.id, "key": key}).unique().one_or_none()
    if earlier and earlier.answers != answers:
        raise Invalid("That Idempotency-Key was already used for different answers.")
    return earlier


def submit(
    session: Session,
    attempt: Attempt,
    answers: Answers,
    key: str | None,
    at: datetime,
    fresh_seed: Callable[[], int] = random_seed,
) -> Submission:
    check_parts(attempt.variant, answers)
    # The same answers meet the same cases again, so that resending is not a second roll.
    seed = session.connection().scalar(_SEED, {"id": attempt.id, "digest": digest_of(answers)})
    submission = _submission(attempt, answers, key, at, fresh_seed() if seed is None else seed)
    session.add(submission)
    return submission


def _submission(
    attempt: Attempt, answers: Answers, key: str | None, at: datetime, seed: int
) -> Submission:
    return Submission(
        id=new_id(),
        attempt_id=attempt.id,
        answers=answers,
        digest=digest_of(answers),
        seed=seed,
        idempotency_key=key,
        received_at=at,
        gradings=[],
    )


def digest_of(answers: Answers) -> str:
    """A stray space or an empty part does not make another answer."""
    trimmed = {id: text.rstrip() if "\n" in text else text.strip() for id, text in answers.items()}
    given = {id: text for id, text in trimmed.items() if text}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()


def check_draft(attempt: Attempt, answers: Answers) -> None:
    if answers.keys() - attempt.draft.keys():  # or else the question need not even be loaded
        check_parts(attempt.variant, answers)


def check_parts(variant: Variant, answers: Answers) -> None:
    parts = [part.id for part in variant.parts]
    if unknown := answers.keys() - parts:
        raise Invalid(f"There is no part {min(unknown)!r}. The parts are: {', '.join(parts)}.")


def tries_used(session: Session, attempt: Attempt) -> int:
    """How many different answers have been given a mark."""
    marked = select(func.count(Submission.digest.distinct())).filter_by(attempt_id=attempt.id)
    return session.scalar(marked.join(Grading).where(Grading.verdict.in_(MARKED))) or 0
