"""Shares this host between submissions, so that a slow or greedy one never holds up a quick one.

A job starts in one of a few places. If its student's process runs for longer than a right answer
usually does, it gives that place up and carries on beside them, at a priority that keeps falling.
If such processes have together taken too much memory, the large ones pause until there is room.
Neither waiting nor pausing counts against a time limit, so none of this changes a mark.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from gradrill_graders.judging.lulls import Lulls
from gradrill_graders.sandbox.clock import Usage, Watch, give_way, pause, resume

MAX_SLOW = 64  # jobs that a caller should allow for, beyond the places
QUICK_SECONDS = 0.015
SMALL_MIB = 32
MIB_PER_PLACE = 128
# One for each doubling of its time. Lower still, and a busy host would starve it.
_NICENESS = (7, 9, 11, 13)
# Explanations take half of the cores at most, and a quick job keeps about two busy.
_SPARE_JOBS = (os.cpu_count() or 1) // 4


@dataclass(eq=False)
class _Job:
    seconds: dict[int, float] = field(default_factory=dict)  # of each process that it has had


class Places:
    """Safe to share between threads. `on_slow` is called whenever a job turns out slow."""

    def __init__(self, count: int, on_slow: Callable[[], object] = lambda: None) -> None:
        self._count, self._on_slow = count, on_slow
        self._slow: set[_Job] = set()
        self._free = threading.Semaphore(count)
        self._budget = count * MIB_PER_PLACE
        self._large: dict[_Job, float] = {}  # their sizes, in the order in which they grew
        self._room = threading.Condition()
        self.lulls = Lulls(_SPARE_JOBS)

    @contextmanager
    def place(self) -> Iterator[Watch]:
        """Waits for one, and gives what must watch the job's processes."""
        self._free.acquire()
        self.lulls.job_begins()
        job = _Job()
        try:
            yield partial(self._watch, job)
        finally:
            if job in self._slow:
                self._slow.remove(job)
            else:
                self._leave_place()
            with self._room:
                if self._large.pop(job, None):
                    self._room.notify_all()

    @property
    def capacity(self) -> int:
        """How many jobs can be under way just now, counting the slow ones."""
        return self._count + len(self._slow)

    def _watch(self, job: _Job, usage: Usage) -> bool:
        job.seconds[usage.pid] = usage.seconds
        if (seconds := sum(job.seconds.values())) > QUICK_SECONDS:
            self._step_aside(job)
            doublings = int(math.log2(seconds / QUICK_SECONDS))
            give_way(usage.pid, _NICENESS[min(doublings, len(_NICENESS) - 1)])
        return usage.grown_mib > SMALL_MIB and self._make_room(job, usage)

    def _step_aside(self, job: _Job) -> None:
        if job not in self._slow:
            self._slow.add(job)
            self._leave_place()
            self._on_slow()

    def _leave_place(self) -> None:
        self._free.release()
        self.lulls.job_ends()

    def _make_room(self, job: _Job, usage: Usage) -> bool:
        """Whether it had to pause. The first to grow never does, so all finish in the end."""

        def fits() -> bool:
            return next(iter(self._large)) is job or sum(self._large.values()) <= self._budget

        self._step_aside(job)
        with self._room:
            self._large[job] = usage.grown_mib
            if fits():
                return False
            pause(usage.pid)
            self._room.wait_for(fits)
            resume(usage.pid)
            return True
