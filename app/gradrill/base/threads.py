"""Threads that are shared out between owners, so that one's backlog never holds up another."""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

_MAX_SHARE = 2

Result = TypeVar("Result")


class FairThreads:
    """An owner has up to two threads, and never all. Their other jobs queue as those end."""

    def __init__(self, workers: int) -> None:
        self.admitted = 0  # jobs that are running, or wait only for a thread
        self._threads = ThreadPoolExecutor(workers, "grading")
        self._share = min(max(workers // 2, 1), _MAX_SHARE)
        self._admitted: Counter[str] = Counter()
        self._waiting: dict[str, deque[tuple[Callable[[], Any], Future[Any]]]] = defaultdict(deque)
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, owner: str, job: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        with self._lock:
            self._waiting[owner].append((job, future))
            self._admit(owner)
        return future

    async def run(self, owner: str, job: Callable[[], Result]) -> Result:
        """The job is part of the caller's request, so it shares its context."""
        context = copy_context()
        return await asyncio.wrap_future(self.submit(owner, lambda: context.run(job)))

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
            job, future = self._waiting[owner].popleft()
            self._threads.submit(self._run, owner, job, future)
        if not self._admitted[owner]:
            del self._admitted[owner], self._waiting[owner]

    def _run(self, owner: str, job: Callable[[], Result], future: Future[Result]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
        with self._lock:
            self._admitted[owner] -= 1
            self.admitted -= 1
            self._admit(owner)
