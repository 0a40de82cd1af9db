"""The embedded pool: threads that each supervise one job's confined processes."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from gradrill.attempts.grading import grade_submission, pending_submissions
from gradrill.database import Database
from gradrill.jobs.turns import Turns
from gradrill_graders.grader import Grader

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Pool:
    """Its queue may be lost at any moment, since the database says what is pending."""

    def __init__(self, database: Database, grader: Grader, workers: int) -> None:
        self._database = database
        self._grader = grader
        self._threads = Turns(workers)
        self._under_way: dict[str, Future[None]] = {}
        self._lock = threading.Lock()

    def grade(self, account_id: str, submission_id: str) -> Future[None]:
        """Have a submission graded, unless that is under way already."""
        with self._lock:
            if submission_id not in self._under_way:
                job = partial(self._grade, submission_id)
                self._under_way[submission_id] = self._threads.submit(account_id, job)
            return self._under_way[submission_id]

    async def wait_for(self, account_id: str, submission_id: str, seconds: float) -> None:
        graded = asyncio.wrap_future(self.grade(account_id, submission_id))
        await asyncio.wait([graded], timeout=seconds)

    async def run(self, account_id: str, job: Callable[[], Result]) -> Result:
        """Do something that runs a user's code, in this account's turn."""
        return await asyncio.wrap_future(self._threads.submit(account_id, job))

    def grade_pending(self) -> None:
        """Picks up exams' answers, what an earlier process left, and what was not recorded."""
        for account_id, submission_id in pending_submissions(self._database):
            self.grade(account_id, submission_id)

    def close(self) -> None:
        self._threads.close()

    def _grade(self, submission_id: str) -> None:
        try:
            grade_submission(self._database, self._grader, submission_id)
        except Exception:
            log.exception("Submission %s stays pending, and will be tried again", submission_id)
        finally:
            with self._lock:
                del self._under_way[submission_id]
