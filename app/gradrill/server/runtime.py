"""Starts and stops what a server does besides answering requests."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from functools import partial

from gradrill.base.backends import backend_for
from gradrill.base.database import Database
from gradrill.base.settings import Settings
from gradrill.base.tasks import LongTasks
from gradrill.base.threads import FairThreads
from gradrill.base.throttle import Throttle
from gradrill.base.timers import every
from gradrill.catalogue import files, publishing
from gradrill.catalogue.versions import synchronise
from gradrill.courses import invitations
from gradrill.lms.rounds import Rounds
from gradrill.reports import summaries
from gradrill.work.assignments import watching
from gradrill.work.attempts.stock import STOCK
from gradrill.work.context import WorkContext
from gradrill.work.exams import sittings
from gradrill.work.grading.explaining import Explainer
from gradrill.work.grading.queue import GradingQueue
from gradrill.work.marking.sorting import Sweep
from gradrill.work.marks import ledger
from gradrill.work.regrading import requests
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.judging.grader import Grader
from gradrill_problems import built_in

_PREVIEW_THREADS = 4
# At an exam's end every browser asks for its next page, and marking would slow those answers.
_RUSH = timedelta(seconds=2)


@contextmanager
def running(settings: Settings, database: Database, grader: Grader) -> Iterator[WorkContext]:
    with database.alone():
        synchronise(database, grader, built_in())
        ledger.recount_unsummarised(database)
    background = partial(backend_for, settings, background=True)
    with ExitStack() as stack:
        stack.enter_context(SHELF.supplied_by(partial(files.pieces, database)))
        grading = stack.enter_context(closing(GradingQueue(database, grader, settings.workers)))
        explainer = stack.enter_context(closing(Explainer(database, grader, settings.workers)))
        tasks = stack.enter_context(closing(LongTasks(database, background)))
        preview_grader = stack.enter_context(Grader(background()))
        preview_threads = stack.enter_context(closing(FairThreads(_PREVIEW_THREADS)))
        watch = stack.enter_context(closing(watching.Watch(database)))
        watch.beat()  # so that an outage is known before the first request
        stack.enter_context(every(watching.BEAT_SECONDS, watch.beat))
        stack.enter_context(every(1, partial(_end_exams, database, grading)))
        stack.enter_context(every(2, partial(summaries.keep_up, database)))
        behind = threading.Event()
        stack.enter_context(every(5, partial(_stock_up, database, preview_grader, behind), behind))
        stack.enter_context(every(2, Sweep(database)))
        stack.enter_context(every(1, partial(invitations.send_due, database, settings)))
        stack.enter_context(every(1, Rounds(database)))
        stack.enter_context(every(30, partial(_resume_tasks, database, tasks)))
        throttle = Throttle(str(settings.broker_url) if settings.broker_url else None)
        yield WorkContext(
            settings,
            database,
            throttle,
            grader,
            preview_grader,
            preview_threads,
            tasks,
            grading,
            explainer,
        )


def _end_exams(database: Database, grading: GradingQueue) -> None:
    if sittings.close_due(database, after=_RUSH):
        grading.grade_pending()


def _stock_up(database: Database, grader: Grader, behind: threading.Event) -> None:
    if STOCK.fill(database, grader):
        behind.set()


def _resume_tasks(database: Database, tasks: LongTasks) -> None:
    """Those that a restart, a dead process or an outage has left unfinished."""
    publishing.resume(database, tasks)
    requests.resume(database, tasks)
