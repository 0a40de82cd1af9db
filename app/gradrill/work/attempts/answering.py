"""Handing in an answer, and trying one out for nothing."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from anyio import to_thread
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.database import Database, new_id
from gradrill.base.digests import digest_of
from gradrill.base.errors import Conflict, Invalid, TooOften
from gradrill.catalogue.answers import Answers, check_parts
from gradrill.work.attempts.finding import WITH_SOURCE, own_attempt, own_submission
from gradrill.work.attempts.homework import allowance
from gradrill.work.attempts.parts import as_checked
from gradrill.work.context import WorkContext
from gradrill.work.grading.queue import Awaited
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Owed, Submission
from gradrill.work.rules import room
from gradrill.work.rules.disclosure import Disclosure, disclosure_of
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.judges import random_seed
from gradrill_graders.reports import Grade, OwnRun, Reading

_SEED = select(Submission.seed).filter_by(attempt_id=bindparam("id"), digest=bindparam("digest"))


@dataclass(frozen=True)
class Sent:
    submission: Submission
    disclosure: Disclosure
    for_credit: bool
    awaited: Awaited | None = None  # if it is new, and this process is grading it

    @property
    def owed(self) -> Owed | None:
        return self.disclosure.owed_on(self.submission)


def submit(
    app: WorkContext,
    account: Account,
    id: str,
    answers: Answers,
    key: str | None,
    at: datetime,
    parts: list[str] | None = None,
) -> Sent:
    """Returns once the submission is on disk. The same `key` gives the same submission.

    Given `parts`, only those are checked, and the others keep the answers that they had.
    """
    app.count("submissions", account.id)
    with app.database.writing(account.id) as session:
        attempt = own_attempt(session, account, id, WITH_SOURCE)
        if attempt.is_timed:
            raise Conflict("An exam's answers are its drafts, which are marked when it ends.")
        if earlier := _sent_before(session, attempt, answers, key, parts):
            return Sent(earlier, disclosure_of(session, attempt), attempt.for_credit)
        if isinstance(overload := app.grading.refusal(account.id), TooOften):
            raise overload
        answers, parts, seed = as_checked(session, attempt, answers, parts)
        submission = new_submission(attempt, answers, key, at)
        submission.parts = parts
        if attempt.kind == "homework":  # it has a deadline, so others' load never turns it away
            allowance(session, attempt, at).admit(submission)
        elif overload:
            raise overload
        submission.seed = _seed_for(session, app.grader, attempt, submission.digest, seed)
        room.for_submission(session, attempt, answers)
        ledger.add_submissions(session, [attempt], [submission])
        awaited = None if overload else app.grading.grade_at_once(submission, attempt)
        # Asked while the judge works. A refusal undoes the submission, and no grade is kept.
        disclosure = disclosure_of(session, attempt)
        if disclosure.no_marks and attempt.kind == "practice":  # or the time it takes would tell
            raise Conflict(disclosure.no_marks)
        return Sent(submission, disclosure, attempt.for_credit, awaited)


def find_submission(database: Database, account: Account, id: str) -> Sent:
    with database.reading() as session:
        submission, attempt = own_submission(session, account, id)
        return Sent(submission, disclosure_of(session, attempt), attempt.for_credit)


async def run_examples(app: WorkContext, account: Account, id: str, answers: Answers) -> Grade:
    """It runs the student's code, so it waits its turn in the grading queue."""
    app.count("example runs", account.id)
    attempt = await to_thread.run_sync(_as_set, app, account, id, answers)
    source, variant = attempt.version.source, attempt.variant
    return await app.grading.run(attempt, lambda: app.grader.grade(source, variant, answers, None))


async def run_input(
    app: WorkContext, account: Account, id: str, part: str, code: str, input: str
) -> OwnRun:
    """It says nothing of what is right, so it is allowed wherever the examples are."""
    app.count("example runs", account.id)
    attempt = await to_thread.run_sync(_as_set, app, account, id, {part: code})
    source, variant = attempt.version.source, attempt.variant
    if not any(shown.id == part and shown.kind == "code" for shown in variant.parts):
        raise Invalid("Only code can be run.")
    run = partial(app.grader.run_input, source, variant, part, code, input)
    return await app.grading.run(attempt, run)


def preview(app: Context, account: Account, id: str, answers: Answers) -> dict[str, Reading]:
    """Done at once, since it must not queue behind anybody's code."""
    app.count("previews", account.id)
    attempt = _as_set(app, account, id, answers)
    return app.grader.read(attempt.version.source, attempt.variant, answers)


def new_submission(attempt: Attempt, answers: Answers, key: str | None, at: datetime) -> Submission:
    return Submission(
        id=new_id(),
        attempt_id=attempt.id,
        answers=answers,
        digest=_digest(answers),
        seed=random_seed(),
        idempotency_key=key,
        received_at=at,
        gradings=[],
    )


def _digest(answers: Answers) -> str:
    """A stray space or an empty part does not make another answer."""
    trimmed = {id: text.rstrip() if "\n" in text else text.strip() for id, text in answers.items()}
    given = {id: text for id, text in trimmed.items() if text}
    return digest_of(json.dumps(given, sort_keys=True))


def _seed_for(
    session: Session, grader: Grader, attempt: Attempt, digest: str, kept: int | None
) -> int:
    """The same answers meet the same cases again, so that resending is not a second roll."""
    seed = session.connection().scalar(_SEED, {"id": attempt.id, "digest": digest})
    seed = kept if seed is None else seed
    return grader.fresh_seed(attempt.version.source) if seed is None else seed


def _sent_before(
    session: Session, attempt: Attempt, answers: Answers, key: str | None, parts: list[str] | None
) -> Submission | None:
    if not key:
        return None
    query = select(Submission).filter_by(attempt_id=attempt.id, idempotency_key=key)
    earlier = session.scalars(query).unique().one_or_none()
    sent = parts or {*answers, *(earlier.answers if earlier else ())}
    if earlier and any(earlier.answers.get(part) != answers.get(part) for part in sent):
        raise Invalid("That Idempotency-Key was already used for different answers.")
    return earlier


def _as_set(app: Context, account: Account, id: str, answers: Answers) -> Attempt:
    with app.database.reading() as session:
        attempt = own_attempt(session, account, id, WITH_SOURCE)
        check_parts(attempt.variant, answers)
        return attempt
