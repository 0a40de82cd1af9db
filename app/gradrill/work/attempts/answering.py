"""What both the API and the pages do with an attempt. Waiting holds no thread or connection."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from fastapi.concurrency import run_in_threadpool
from limits import RateLimitItemPerMinute

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.base.errors import Conflict, TooOften
from gradrill.web.context import Context
from gradrill.work.attempts import finding as service
from gradrill.work.attempts.homework import chances
from gradrill.work.grading import claims as queue
from gradrill.work.grading.pool import Awaited, wait_for
from gradrill.work.grading.recording import Ticket
from gradrill.work.models.attempts import Answers, Attempt, Submission
from gradrill.work.rules.disclosure import Disclosure, disclosure_of
from gradrill_graders.reports import Grade, Reading, Variant

_LATE_DRAFTS = 5


@dataclass(frozen=True)
class Sent:
    submission: Submission
    disclosure: Disclosure
    awaited: Awaited | None = None  # if it is new, and this process is grading it


def start(app: Context, account: Account, slug: str) -> Attempt:
    _count(app, account, "new attempts")
    return service.start(app.database, app.grader, account, slug)


def save_draft(
    app: Context, account: Account, id: str, answers: Answers, revision: int | None, at: datetime
) -> Attempt:
    """In an exam, all that counts is the time `at` which it was received."""
    with app.database.writing(account.id) as session:
        attempt = service.own_attempt(session, account, id, service.ONLY_THE_DRAFT)
        service.check_draft(attempt, answers)
        if not attempt.exam or at < attempt.exam.ends_at:
            service.save_draft(attempt, answers, revision)
            if attempt.exam and attempt.exam.closed:  # while this was waiting to be written
                service.hand_in(session, [attempt])
            return attempt
        if answers not in (attempt.draft, *attempt.late_drafts):  # each tab may have its own
            attempt.late_drafts = [*attempt.late_drafts[: _LATE_DRAFTS - 1], answers]
    raise Conflict("The exam has ended. This text is kept, but will not be marked.", late=True)


async def submit(
    app: Context, account: Account, attempt_id: str, answers: Answers, key: str | None, at: datetime
) -> Sent:
    """Returns once the submission is on disk."""
    _count(app, account, "submissions")
    return await run_in_threadpool(_store, app, account, attempt_id, answers, key, at)


def _store(
    app: Context, account: Account, attempt_id: str, answers: Answers, key: str | None, at: datetime
) -> Sent:
    with app.database.writing(account.id) as session:
        attempt = service.own_attempt(session, account, attempt_id, service.WITH_SOURCE)
        if attempt.exam_id:
            raise Conflict("An exam's answers are its drafts, which are marked when it ends.")
        disclosure = disclosure_of(session, attempt)
        if earlier := service.sent_before(session, attempt, answers, key):
            return Sent(earlier, disclosure)
        if isinstance(overload := app.pool.refusal(account.id), TooOften):
            raise overload
        if attempt.assignment_id:  # it has a deadline, so others' load never turns it away
            chances(session, attempt, at).admit(service.digest_of(answers))
            attempt.noted = False
        elif disclosure.no_marks:  # or the time that marking takes would tell
            raise Conflict(disclosure.no_marks)
        elif overload:
            raise overload
        seed = partial(app.grader.fresh_seed, attempt.version.source)
        submission = service.submit(session, attempt, answers, key, at, seed)
        if overload:
            return Sent(submission, disclosure)
        # Grading starts while this commits. Its own transaction has to wait for this one.
        submission.claimed_until = now() + queue.CLAIM
        return Sent(submission, disclosure, app.pool.grade(Ticket.for_new(submission, attempt)))


async def find_submission(app: Context, account: Account, id: str) -> Sent:
    def find() -> Sent:
        with app.database.reading() as session:
            submission, attempt = service.own_submission(session, account, id)
            return Sent(submission, disclosure_of(session, attempt))

    return await run_in_threadpool(find)


async def graded(app: Context, account: Account, sent: Sent, wait: float) -> Sent:
    """The submission with its grade, if that comes within `wait` seconds."""
    submission = sent.submission
    if not submission.pending or not wait:
        return sent
    grading = await wait_for(sent.awaited or app.pool.watch(submission.id), wait)
    if not grading or not sent.awaited:
        return await find_submission(app, account, submission.id)
    submission.gradings.append(grading)
    return sent


async def run_examples(app: Context, account: Account, attempt_id: str, answers: Answers) -> Grade:
    _count(app, account, "example runs")
    source, variant = await run_in_threadpool(_as_set, app, account, attempt_id, answers)
    return await app.pool.run(account.id, lambda: app.grader.grade(source, variant, answers, None))


def preview(
    app: Context, account: Account, attempt_id: str, answers: Answers
) -> dict[str, Reading]:
    """Done at once, since it must not queue behind anybody's code."""
    _count(app, account, "previews")
    return app.grader.read(*_as_set(app, account, attempt_id, answers), answers)


def _as_set(
    app: Context, account: Account, attempt_id: str, answers: Answers
) -> tuple[str, Variant]:
    with app.database.reading() as session:
        attempt = service.own_attempt(session, account, attempt_id, service.WITH_SOURCE)
        service.check_parts(attempt.variant, answers)
        return attempt.version.source, attempt.variant


def _count(app: Context, account: Account, what: str) -> None:
    limit = RateLimitItemPerMinute(app.settings.submissions_per_minute)
    app.throttle.count(limit, what, account.id)
