"""Has work in the background run only while no quick job is under way.

A low priority is not enough: a quick job is many short steps, and each may find its core taken.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from gradrill_graders.sandbox.child import Child
from gradrill_graders.sandbox.clock import give_way
from gradrill_graders.sandbox.cores import keep_apart

PATIENCE_SECONDS = 0.5  # for a lull, after which it runs anyway
AFTERMATH_SECONDS = 0.03  # in which a job's verdict is stored and sent, and the next one readied


class Lulls:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._jobs = 0
        self._children: set[Child] = set()
        self._paused_at: float | None = None
        self._lock = threading.Lock()
        self._timer = ThreadPoolExecutor(1, "lulls")

    def job_begins(self) -> None:
        with self._lock:
            self._jobs += 1
            if self._jobs == 1:
                self._paused_at = time.monotonic()
                for child in self._children:
                    child.pause()
            elif self._paused_at and time.monotonic() - self._paused_at > PATIENCE_SECONDS:
                self._resume()

    def job_ends(self) -> None:
        self._timer.submit(self._forget_job, time.monotonic() + AFTERMATH_SECONDS)

    @contextmanager
    def only_for(self, child: Child) -> Iterator[None]:
        give_way(child.pid)
        keep_apart(child.pid)
        with self._lock:
            self._children.add(child)
            if self._paused_at:
                child.pause()
        try:
            yield
        finally:
            with self._lock:
                self._children.remove(child)
                child.resume()

    def _forget_job(self, when: float) -> None:
        time.sleep(max(when - time.monotonic(), 0))
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._resume()

    def _resume(self) -> None:
        self._paused_at = None
        for child in self._children:
            child.resume()
