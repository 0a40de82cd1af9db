"""Adds to a stored grade why its code is wrong. No mark waits for this, or depends on it.

An explanation that somebody has asked for goes straight to these threads, which are not grading's.
The rest, such as a whole exam's, wait in the backlog and are taken only when threads are idle.
"""

import logging
import threading
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial

from sqlalchemy import select

from gradrill.base.database import Database
from gradrill.base.threads import FairThreads
from gradrill.base.timers import every
from gradrill.work.grading import backlog
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Owed, Submission, with_source
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError

MAX_ASKING = 200  # accounts, for each of the two
MAX_ASKED = {"mistakes": 200, "lines": 3}  # by one account, beyond those that are running

log = logging.getLogger(__name__)


class Explainer:
    """It may be lost at any moment, since the database says what is owed."""

    def __init__(self, database: Database, grader: Grader, workers: int) -> None:
        self._database, self._grader = database, grader
        threads = max(workers // 4, 2)
        self._room_for_backlog = threads // 2
        self._under_way: dict[tuple[str, Owed, bool], Future[None]] = {}
        self._changed, self._closed = threading.Condition(), False
        backlog.release_claims(database)
        self._stack = stack = ExitStack()
        self._foreground = stack.enter_context(closing(FairThreads(threads)))
        self._background = stack.enter_context(closing(FairThreads(threads)))
        stack.enter_context(every(1, self._take_backlog))
        stack.enter_context(every(10, partial(backlog.trim, database)))

    def ask(self, account_id: str, id: str, what: Owed) -> Future[None] | None:
        """Goes ahead of the backlog, unless there is no room. Lines come with the mistakes.

        Mistakes alone are quick to name, so they do not queue behind a search for lines.
        """
        background = what == "lines"
        threads = self._background if background else self._foreground
        with self._changed:
            if threads.backlog(account_id) >= MAX_ASKED[what] or threads.admitted >= MAX_ASKING:
                return self._under_way.get((id, what, background))
            return self._start(account_id, id, what, background=background)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._stack.close()

    def _take_backlog(self) -> None:
        while self._wait_for_room() and (batch := backlog.claim(self._database)):
            for account_id, id, owed in batch:
                if owed and self._wait_for_room():
                    self._start(account_id, id, owed, background=True)

    def _wait_for_room(self) -> bool:
        with self._changed:
            while len(self._under_way) >= self._room_for_backlog and not self._closed:
                self._changed.wait()
            return not self._closed

    def _start(self, account_id: str, id: str, what: Owed, *, background: bool) -> Future[None]:
        key, threads = (id, what, background), self._background if background else self._foreground

        def job() -> None:
            try:
                explain_submission(self._database, self._grader, id, what, background=background)
            except Exception:
                log.exception("Submission %s is still owed an explanation", id)
            finally:
                with self._changed:
                    del self._under_way[key]
                    self._changed.notify_all()

        with self._changed:
            if key not in self._under_way:
                self._under_way[key] = threads.submit(account_id, job)
            return self._under_way[key]


def explain_submission(
    database: Database, grader: Grader, id: str, what: Owed, *, background: bool = True
) -> None:
    """Finds its mistakes, or its lines too. It is safe to do twice at once, and to be killed."""
    query = select(Submission, Attempt).join(Attempt).where(Submission.id == id)
    query = query.where(Submission.owed.in_(["mistakes", what]))
    with database.reading() as session:
        row = session.execute(query.options(with_source())).unique().first()
    if not row:
        return
    submission, attempt = row
    marked = attempt.version.source, attempt.variant, submission.answers, submission.seed
    grade = submission.gradings[-1].grade
    try:
        why = grader.explain(*marked, grade, pointing=what == "lines", background=background)
    except ProblemError:
        log.exception("A problem failed while explaining submission %s", id)
        why, what = {}, "lines"  # it would fail again
    except SandboxError as error:
        log.warning("Submission %s is still owed an explanation. %s", id, error)
        backlog.put_back(database, attempt.account_id, id)
        return
    with database.writing(attempt.account_id) as session:
        ledger.add_explanation(session, attempt, id, what, why)
