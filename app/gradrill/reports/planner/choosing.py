"""Starts work whose problems the planner has a say in."""

import random

from gradrill.accounts.models import Account
from gradrill.base.context import Context
from gradrill.base.errors import Conflict, NotFound
from gradrill.reports.planner import records
from gradrill.reports.planner.planning import topic_strengths
from gradrill.work.attempts import dealing
from gradrill.work.exams import mocks
from gradrill.work.exams.papers import PAPERS, WEAK_MINUTES, WEAK_TOPICS, from_pools
from gradrill.work.exams.schemas import ExamIn

_WEAKEST = 3


def _from_weak_topics(student: records.Student) -> list[str]:
    candidates, memories = student.candidates, student.memories
    strengths = topic_strengths(candidates, memories, student.today)
    tried = {candidate.topic for candidate in candidates if candidate.slug in memories}
    if not tried:
        raise Conflict("Try a few problems first, so that we can tell which topics are weak.")
    weakest = sorted(tried, key=strengths.__getitem__)[:_WEAKEST]
    slugs = []
    for topic in weakest:
        room = WEAK_MINUTES / len(weakest)
        among = [candidate for candidate in candidates if candidate.topic == topic]
        random.shuffle(among)
        fitting = [c for c in among if c.minutes <= room] or [min(among, key=lambda c: c.minutes)]
        for place, candidate in enumerate(fitting):
            if candidate.minutes <= room or not place:
                slugs.append(candidate.slug)
                room -= candidate.minutes
    return slugs


def start_mock(app: Context, account: Account, request: ExamIn, key: str | None) -> str:
    """The exam's id."""
    if request.problems:
        slugs = request.problems
    elif request.paper == WEAK_TOPICS:
        slugs = _from_weak_topics(records.student(app.database, account))
    elif paper := PAPERS.get(request.paper or ""):
        slugs = from_pools(paper)
    else:
        raise NotFound(f"There is no paper of that name. There are {', '.join(PAPERS)}.")
    return mocks.start(app, account, request, slugs, key)


def open_item(app: Context, account: Account, slug: str) -> str:
    """The attempt's id. A review is on a fresh variant, but unfinished work is not left behind."""
    student = records.student(app.database, account)
    work = student.unfinished(slug) or student.finished_today(slug)
    return work.attempt_id if work else dealing.start(app, account, slug).id
