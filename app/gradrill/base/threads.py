"""Threads that are shared out between owners, so that one's backlog never holds up another."""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, NamedTuple, TypeVar

_MAX_SHARE = 2

Result = TypeVar("Result")


class _Job(NamedTuple):
    owner: str
    work: Callable[[], Any]
    future: Future[Any]
    urgent: bool


class _Queue:
    def __init__(self) -> None:
        self._urgent: deque[_Job] = deque()
        self._others: deque[_Job] = deque()

    def __len__(self) -> int:
        return len(self._urgent) + len(self._others)

    def put(self, job: _Job) -> None:
        (self._urgent if job.urgent else self._others).append(job)

    def take(self) -> _Job:
        return (self._urgent or self._others).popleft()


class FairThreads:
    """An owner has up to two threads, and never all. Their other jobs queue as those end.

    A free thread takes an `urgent` job before any other.
    """

    def __init__(self, workers: int) -> None:
        self.admitted = 0  # jobs that are running, or wait only for a thread
        self._threads = ThreadPoolExecutor(workers, "grading")
        self._share = min(max(workers // 2, 1), _MAX_SHARE)
        self._admitted: Counter[str] = Counter()
        self._waiting: dict[str, _Queue] = defaultdict(_Queue)  # behind their owner's own
        self._ready = _Queue()
        self._lock = threading.Lock()
        self._closed = False

    def submit(
        self, owner: str, work: Callable[[], Result], *, urgent: bool = False
    ) -> Future[Result]:
        future: Future[Result] = Future()
        with self._lock:
            self._waiting[owner].put(_Job(owner, work, future, urgent))
            self._admit(owner)
        return future

    async def run(self, owner: str, work: Callable[[], Result], *, urgent: bool = False) -> Result:
        """The job is part of the caller's request, so it shares its context."""
        context = copy_context()
        future = self.submit(owner, lambda: context.run(work), urgent=urgent)
        return await asyncio.wrap_future(future)

    def backlog(self, owner: str) -> int:
        """How many of their jobs wait behind their own."""
        return len(self._waiting.get(owner, ()))

    def close(self) -> None:
        """Finishes what is running, and drops the rest."""
        with self._lock:
            self._closed = True
        self._threads.shutdown(cancel_futures=True)

    def _admit(self, owner: str) -> None:
        if self._waiting[owner] and self._admitted[owner] < self._share and not self._closed:
            self._admitted[owner] += 1
            self.admitted += 1
            self._ready.put(self._waiting[owner].take())
            self._threads.submit(self._run_next)
        if not self._admitted[owner]:
            del self._admitted[owner], self._waiting[owner]

    def _run_next(self) -> None:
        with self._lock:
            owner, work, future, _ = self._ready.take()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
        with self._lock:
            self._admitted[owner] -= 1
            self.admitted -= 1
            self._admit(owner)
