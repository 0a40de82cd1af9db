"""Has a judge draw the next submission's hidden cases while nobody is waiting.

Drawing cases and running the reference on them is over a quarter of the time to a verdict
(docs/benchmarks.md). So after a coding problem is marked, a spare judge does both for a new secret
seed. The next submission is given that seed, and its job goes to that judge. No seed is given out
twice, and the grade is the one that any other judge would give.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from gradrill_graders.judging.judges import Judge, random_seed
from gradrill_graders.sandbox.supervisor import SETTLE_SECONDS

_MAX_READY = 8  # problems that each have a judge waiting
_MAX_BOOKED = 4  # more are given out and unused only when submissions are queueing for a core

# It ends with no judge if the problem has no cases that serve every variant, or if it failed.
_Drawing = Future[Judge | None]


class CasesAhead:
    """`draw` gets a judge to draw a seed's cases. `release` takes one that is no longer wanted."""

    def __init__(
        self, draw: Callable[[str, int], Judge | None], release: Callable[[Judge], None]
    ) -> None:
        self._draw, self._release = draw, release
        self._thread = ThreadPoolExecutor(1, "ahead")
        self._ready: dict[str, tuple[int, _Drawing]] = {}  # by source, oldest first
        self._booked: dict[int, _Drawing] = {}  # by seed, oldest first
        self._asked_for = ""
        self._lock = threading.Lock()

    def seed_for(self, source: str) -> int | None:
        """At once, a seed whose cases are drawn or being drawn, if there is one."""
        with self._lock:
            self._asked_for = source
            seed, drawing = self._ready.get(source, (0, None))
            # One that came to nothing stays, so that it is not tried for every submission.
            if not drawing or (drawing.done() and not drawing.result()):
                return None
            self._booked[seed] = self._ready.pop(source)[1]
            if len(self._booked) > _MAX_BOOKED:
                self._give_up(self._booked.pop(next(iter(self._booked))))
            return seed

    def judge_for(self, seed: int) -> Judge | None:
        """It has a start on any other judge, so it is worth waiting for, once it has begun."""
        with self._lock:
            drawing = self._booked.pop(seed, None)
        return drawing.result() if drawing and not drawing.cancel() else None

    def draw_next(self, source: str) -> None:
        """Only for a problem whose seeds come from here, unlike a regrade's or a command's."""
        with self._lock:
            if source == self._asked_for and source not in self._ready:
                self._ready[source] = (
                    (seed := random_seed()),
                    self._thread.submit(self._later, source, seed),
                )
                if len(self._ready) > _MAX_READY:
                    self._give_up(self._ready.pop(next(iter(self._ready)))[1])

    def close(self) -> None:
        self._thread.shutdown()
        while self._ready:
            self._give_up(self._ready.popitem()[1][1])
        while self._booked:
            self._give_up(self._booked.popitem()[1])

    def _later(self, source: str, seed: int) -> Judge | None:
        time.sleep(SETTLE_SECONDS)
        return self._draw(source, seed)

    def _give_up(self, drawing: _Drawing) -> None:
        drawing.add_done_callback(lambda done: (judge := done.result()) and self._release(judge))
