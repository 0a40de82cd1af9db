"""Starts and stops what a server does besides answering requests."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from gradrill.base.benches import background_bench
from gradrill.base.database import Database
from gradrill.base.settings import Settings
from gradrill.base.tasks import Chores
from gradrill.base.throttle import Throttle
from gradrill.base.timers import every
from gradrill.base.workshop import Workshop
from gradrill.catalogue import publishing
from gradrill.catalogue.versions import synchronise
from gradrill.courses import invitations
from gradrill.reports.summaries import catch_up
from gradrill.web.context import Context
from gradrill.work.exams import sittings as exams
from gradrill.work.grading.pool import Pool
from gradrill.work.regrading import outcomes as regrading
from gradrill_graders.judging.grader import Grader
from gradrill_problems import built_in


@contextmanager
def running(settings: Settings, database: Database, grader: Grader) -> Iterator[Context]:
    with database.alone():
        synchronise(database, grader, built_in())
    with ExitStack() as stack:
        pool = stack.enter_context(closing(Pool(database, grader, settings.workers)))
        chores = stack.enter_context(closing(Chores(database, partial(background_bench, settings))))
        workshop = stack.enter_context(closing(Workshop(background_bench(settings))))
        stack.enter_context(every(1, partial(_end_exams, database, pool)))
        stack.enter_context(every(2, partial(catch_up, database)))
        stack.enter_context(every(1, partial(invitations.send_due, database, settings)))
        stack.enter_context(every(30, partial(_resume_chores, database, chores)))
        throttle = Throttle(str(settings.broker_url) if settings.broker_url else None)
        yield Context(settings, database, grader, pool, chores, workshop, throttle)


def _end_exams(database: Database, pool: Pool) -> None:
    if exams.close_due(database):
        pool.grade_pending()


def _resume_chores(database: Database, chores: Chores) -> None:
    """Those that a restart, a dead process or an outage has left unfinished."""
    publishing.resume(database, chores)
    regrading.resume(database, chores)
