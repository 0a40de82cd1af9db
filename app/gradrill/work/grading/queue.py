"""One process's grading threads.

A submission that a student is waiting on goes straight to them, ahead of practice if it is for
credit. The rest, such as a whole exam's, wait in the database and are taken a few at a time, so
they never make a long queue in its way. Their grades are recorded a batch at a time.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from gradrill.base import metrics
from gradrill.base.batches import Batches
from gradrill.base.database import Database, now
from gradrill.base.errors import TooOften, Unavailable
from gradrill.base.threads import FairThreads
from gradrill.base.timers import every
from gradrill.work.grading import claims, recording
from gradrill.work.grading.recording import Work, grade_submission
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.places import MAX_SLOW
from gradrill_graders.sandbox import SandboxError

MAX_QUEUED = 2000
MAX_BACKLOG = 200  # of one account
_BATCH = 48
_RECORD_SECONDS = 0.1
_HEAD_START_SECONDS = 0.0001
_RENEW_SECONDS = 5
_RETRY_AFTER = {"Retry-After": "5"}

Result = TypeVar("Result")
# It is done once the submission is graded, with the grading if this process recorded it.
Awaited = Future[Grading | None]

log = logging.getLogger(__name__)


class GradingQueue:
    """It may be lost at any moment, since the database says what is pending."""

    def __init__(self, database: Database, grader: Grader, workers: int) -> None:
        self._database, self._grader = database, grader
        self._enough = workers + _BATCH // 2
        self._lines = max(workers // 8, 1)
        self._under_way: dict[str, float] = {}  # and since when
        self._taken = 0  # from the database, and yet to be marked
        self._awaited: dict[str, Awaited] = {}
        self._lock = threading.RLock()
        self._has_backlog, self._wake = False, threading.Event()
        claims.release_claims(database)
        self._stack = stack = ExitStack()
        self._records = stack.enter_context(closing(Batches(recording.record, _RECORD_SECONDS)))
        self._threads = stack.enter_context(closing(FairThreads(workers + MAX_SLOW)))
        stack.enter_context(every(1, self._take_pending, self._wake))
        stack.enter_context(every(0.25, self._learn_of_others))
        stack.enter_context(every(_RENEW_SECONDS, self._renew_claims))
        stack.enter_context(every(5, lambda: metrics.PENDING.set(claims.length(database))))

    def refusal(self, account_id: str) -> Unavailable | TooOften | None:
        """Why no more of this account's work can be queued just now."""
        if self._threads.backlog(account_id) >= MAX_BACKLOG:
            message = f"You have {MAX_BACKLOG} answers waiting to be graded. Let those finish."
            return TooOften(message, _RETRY_AFTER)
        if self._threads.admitted >= MAX_QUEUED:
            return Unavailable("The graders are very busy. Please try again.", _RETRY_AFTER)
        return None

    def grade_at_once(self, submission: Submission, attempt: Attempt) -> Awaited:
        """Claims a new submission and starts on it, while its own transaction is still to commit.

        That saves a student the wait for the disk, which is a fifth of the time to a verdict. It is
        safe, as the transaction that records the grade must wait for this one, and then finds
        nothing to do if this one failed.
        """
        submission.claimed_until = now() + claims.CLAIM
        with self._lock:
            self._under_way[submission.id] = time.monotonic()
            job = partial(self._grade, (submission, attempt))
            self._threads.submit(attempt.account_id, job, urgent=attempt.for_credit)
            awaited = self.watch(submission.id)
        # Or the grading thread would wait for the interpreter while this one writes the row.
        time.sleep(_HEAD_START_SECONDS)
        return awaited

    def grade_pending(self) -> None:
        """Says that there is something new in the database."""
        self._wake.set()

    def watch(self, submission_id: str) -> Awaited:
        with self._lock:
            return self._awaited.setdefault(submission_id, Future())

    async def run(self, attempt: Attempt, job: Callable[[], Result]) -> Result:
        """Do something that runs a user's code, in their turn."""
        if refusal := self.refusal(attempt.account_id):
            raise refusal
        return await self._threads.run(attempt.account_id, job, urgent=attempt.for_credit)

    def close(self) -> None:
        self._stack.close()

    def _take_pending(self) -> None:
        while self._taken < self._enough:
            batch = claims.claim(self._database, _BATCH)
            self._take(batch)
            self._has_backlog = len(batch) == _BATCH
            if not self._has_backlog:
                return
        self._has_backlog = True

    def _learn_of_others(self) -> None:
        """Learns, in one query for all who wait, what other processes have graded."""
        with self._lock:
            ids = self._awaited.keys() - self._under_way.keys()
        for id in ids - claims.still_pending(self._database, ids) if ids else ():
            self._announce(id, None)

    def _renew_claims(self) -> None:
        """Or other processes would each start on a submission that trains for a minute."""
        with self._lock:
            before = time.monotonic() - _RENEW_SECONDS
            slow = [id for id, since in self._under_way.items() if since < before]
        claims.renew(self._database, slow)

    def _grade(self, work: Work) -> None:
        with self._ending(id := work[0].id):
            self._announce(id, grade_submission(self._database, self._grader, id, work))

    def _take(self, ids: Sequence[str]) -> None:
        # Typed answers wait in a few lines for each problem, so that a few warm judges do them all.
        lines, size = defaultdict(list), self._grader.bundle_size
        for work in filter(self._begin, recording.pending(self._database, ids) if ids else ()):
            submission, attempt = work
            if any(part.kind == "code" for part in attempt.variant.parts):
                self._threads.submit(attempt.account_id, partial(self._mark, [work]))
            else:
                lines[f"{attempt.version_id} {hash(submission.id) % self._lines}"].append(work)
        for line, typed in lines.items():
            for start in range(0, len(typed), size):
                self._threads.submit(line, partial(self._mark, typed[start : start + size]))

    def _begin(self, work: Work) -> bool:
        """False if this process is already grading it."""
        with self._lock:
            if is_new := work[0].id not in self._under_way:
                self._under_way[work[0].id] = time.monotonic()
                self._taken += 1
        return is_new

    def _mark(self, bundle: Sequence[Work]) -> None:
        together = recording.graded_together(self._grader, bundle) if len(bundle) > 1 else []
        for work, graded in zip_longest(bundle, together):
            try:
                graded = graded or recording.graded(self._database, self._grader, work)
                recorded = self._records.submit(self._database, graded)
            except Exception:
                with self._ending(work[0].id):
                    raise
            else:
                recorded.add_done_callback(partial(self._conclude, work[0].id))
        with self._lock:
            self._taken -= len(bundle)
        if self._has_backlog and self._taken < self._enough:
            self._wake.set()

    def _conclude(self, id: str, recorded: Future[Grading | None]) -> None:
        with self._ending(id):
            if grading := recorded.result():
                self._announce(id, grading)
        if not recorded.exception() and not recorded.result():  # a regrade may have overtaken it
            self._take([id])

    @contextmanager
    def _ending(self, id: str) -> Iterator[None]:
        """This process's last step with a submission."""
        try:
            yield
        except SandboxError as error:
            log.warning("Submission %s stays pending, and will be tried again. %s", id, error)
        except Exception:
            log.exception("Submission %s stays pending, and will be tried again", id)
        finally:
            with self._lock:
                del self._under_way[id]

    def _announce(self, id: str, grading: Grading | None) -> None:
        with self._lock:
            awaited = self._awaited.pop(id, None)
        if awaited:
            awaited.set_result(grading)
