"""When a request arrived, and the `wait` that holds its response until slow work is done.

Waiting holds no thread and no connection.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts.models import Account
from gradrill.base.database import now
from gradrill.web.dependencies import App
from gradrill.web.lanes import SITTINGS
from gradrill.work.attempts.answering import Sent, find_submission
from gradrill.work.exams.sittings import Sitting, sitting_of
from gradrill.work.models.attempts import owed_on

MAX_WAIT_SECONDS = 300
_GRACE_SECONDS = 15  # enough for any one submission
# Whoever is told that code is wrong may read its `mistakes`, even if they did not ask to wait.
_NAMING_SECONDS = 3
_POLL_SECONDS = 0.25  # for a sitting whose end awaits the next heartbeat
_WAIT = Query(ge=0, description=f"Seconds to wait for it. Over {MAX_WAIT_SECONDS} is cut short.")


async def _wait(request: Request, wait: Annotated[float, _WAIT] = 0) -> AsyncIterator[float]:
    """At a shutdown a poll ends at once, as it can be repeated. Work that was sent may finish."""
    async with request.app.state.stopping.leaving(0 if request.method == "GET" else _GRACE_SECONDS):
        yield min(wait, MAX_WAIT_SECONDS)


Wait = Annotated[float, Depends(_wait, scope="function")]
_UNTIL = "What to wait for if code is wrong: the mark alone, its `mistakes`, or its `lines` too."
Until = Annotated[Literal["verdict", "mistakes", "lines"], Query(description=_UNTIL)]


async def _now() -> datetime:
    return now()


# Declare it first: it is then taken once the body has arrived, before any wait for a thread.
Received = Annotated[datetime, Depends(_now)]


State = TypeVar("State")


async def graded(app: App, account: Account, sent: Sent, wait: float) -> Sent:
    """The submission with its grade, if that comes in time."""
    submission = sent.submission
    if not submission.pending or not wait:
        return sent
    grading = await _result(sent.awaited or app.grading.watch(submission.id), wait)
    if not grading or not sent.awaited:
        return await run_in_threadpool(find_submission, app.database, account, submission.id)
    submission.gradings.append(grading)
    submission.owed = owed_on(grading.grade)
    return sent


async def explained(app: App, account: Account, sent: Sent, wait: float, until: Until) -> Sent:
    """The submission with its grade and that much of its explanation, if they come in time."""
    deadline, id = time.monotonic() + wait, sent.submission.id
    sent = await graded(app, account, sent, wait)
    left = deadline - time.monotonic()
    if sent.owed and until == "lines" and sent.disclosure.pointing:
        work = app.explainer.ask(account.id, id, "lines")
    elif sent.owed == "mistakes" and until != "verdict":
        work, left = app.explainer.ask(account.id, id, "mistakes"), max(left, _NAMING_SECONDS)
    else:
        return sent
    if work:
        await _result(work, left)
    return await run_in_threadpool(find_submission, app.database, account, id)


async def finished(app: App, account: Account, exam_id: str, wait: float = 0) -> Sitting:
    """The sitting as it stands once it is marked or interrupted, or the time is up."""
    deadline = time.monotonic() + wait
    while (found := await SITTINGS.run(sitting_of, app, account, exam_id)).status != "finished":
        if (left := deadline - time.monotonic()) <= 0 or found.exam.interrupted:
            break
        if found.pending:
            await _result(app.grading.watch(found.pending[-1].id), left)
        else:
            await asyncio.sleep(min(left, found.exam.seconds_left or _POLL_SECONDS, 2))
    return found


async def finished_and_named(app: App, account: Account, exam_id: str, wait: float) -> Sitting:
    """As `finished`, with the mistakes in any wrong code."""
    deadline, found = time.monotonic() + wait, await finished(app, account, exam_id, wait)
    deadline = max(deadline, time.monotonic() + _NAMING_SECONDS)
    asked = [
        app.explainer.ask(account.id, question.submission.id, "mistakes")
        for question in found.questions
        if question.submission and question.disclosure.owed_on(question.submission) == "mistakes"
    ]
    for work in filter(None, asked):
        await _result(work, deadline - time.monotonic())
    return await SITTINGS.run(sitting_of, app, account, exam_id) if asked else found


async def settled(look: Callable[[], tuple[State, Future[None] | None]], wait: float) -> State:
    """How a check or a regrade stands once its task is done, or the time is up."""
    state, task = await run_in_threadpool(look)
    if not task:
        return state
    await _result(task, wait)
    return (await run_in_threadpool(look))[0]


async def _result(future: Future[State], seconds: float) -> State | None:
    """Raises whatever the work did, if that happens in time."""
    waiting = asyncio.wrap_future(future)
    waiting.add_done_callback(lambda done: done.cancelled() or done.exception())  # it is logged
    done, _ = await asyncio.wait([waiting], timeout=seconds)
    return waiting.result() if done else None
