"""Has work in the background run only in a lull between quick jobs, or else in short turns.

A low priority is not enough: a quick job is many short steps, and each may find its core taken.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gradrill_graders.sandbox.child import Child
from gradrill_graders.sandbox.clock import TICK_SECONDS, give_way
from gradrill_graders.sandbox.cores import keep_apart

LULL_SECONDS = 0.1  # since a job ended, as its verdict is then sent and the next job made ready
PATIENCE_SECONDS = 1.9  # for a lull, after which it has a turn anyway
TURN_SECONDS = 0.1


class Lulls:
    """Safe to share between threads. It is still a lull while only `spare` jobs are under way."""

    def __init__(self, spare: int = 0) -> None:
        self._spare, self._jobs = spare, 0
        self._busy_since, self._last_ended = 0.0, -math.inf
        self._children: set[Child] = set()
        self._is_paused = self._is_watching = False
        self._lock = threading.Lock()

    def job_begins(self) -> None:
        with self._lock:
            if self._is_lull():
                self._busy_since = time.monotonic()
            self._jobs += 1
            self._pause_or_resume()

    def job_ends(self) -> None:
        with self._lock:
            if self._jobs > self._spare:
                self._last_ended = time.monotonic()
            self._jobs -= 1

    @contextmanager
    def only_for(self, child: Child) -> Iterator[None]:
        give_way(child.pid)
        keep_apart(child.pid)
        with self._lock:
            self._pause_or_resume()
            self._children.add(child)
            if self._is_paused:
                child.pause()
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, name="lulls", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._children.remove(child)
                child.resume()

    def _watch(self) -> None:
        """For as long as there is work in the background."""
        while True:
            time.sleep(TICK_SECONDS)
            with self._lock:
                self._pause_or_resume()
                if not self._children:
                    self._is_watching = False
                    return

    def _is_lull(self) -> bool:
        return self._jobs <= self._spare and time.monotonic() - self._last_ended > LULL_SECONDS

    def _pause_or_resume(self) -> None:
        waited = (time.monotonic() - self._busy_since) % (PATIENCE_SECONDS + TURN_SECONDS)
        must_pause = waited < PATIENCE_SECONDS and not self._is_lull()
        if must_pause != self._is_paused:
            self._is_paused = must_pause
            for child in self._children:
                (child.pause if must_pause else child.resume)()
