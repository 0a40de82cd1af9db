"""The time that counts against a child: what it spends running, or asleep by its own choice.

Time spent waiting for a core or a disk, stopped or frozen is the host's doing and does not count.
A child that gets next to no time at all is given up on, as a failure of ours.
"""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gradrill_graders.sandbox import LOW_PRIORITY, SandboxError

# How often the kernel is asked. Most replies come sooner, and it is then never asked at all.
TICK_SECONDS = 0.02
STARVED_SECONDS = 10
_LEAST_SHARE = 0.01  # of that time
# After a longer gap between ticks it was we who were held up, and the child may have waited for us.
_LATE_SECONDS = 0.25


class _Sample(NamedTuple):
    at: float
    state: str
    ran: float
    queued: float
    sleeps: int  # how often it has given up its core
    mib: float


class Usage(NamedTuple):
    pid: int
    seconds: float
    grown_mib: float  # since it was first looked at


# It says whether it kept the child paused for a while, which counts for nothing.
Watch = Callable[[Usage], bool]


class Clock:
    """At each tick, `watch` is told what the child has used."""

    def __init__(self, pid: int | None, watch: Watch | None = None) -> None:
        self._pid, self._watch = pid, watch
        self._first_mib: float | None = None
        self._ran = self._slept = 0.0
        self._last: _Sample | None = None
        self._ticked = time.monotonic()
        self._progress = (self._ticked, 0.0)
        self._is_excused = False

    def read(self) -> float:
        """Seconds used so far. Raises SandboxError if the child is being starved."""
        now = time.monotonic()
        if now - self._ticked >= TICK_SECONDS:
            self._tick(now)
        return self._used

    def excuse(self) -> None:
        """We have paused it since the last tick, which is neither sleep nor starvation."""
        self._is_excused, self._progress = True, (time.monotonic(), self._used)

    @property
    def _used(self) -> float:
        return self._ran + self._slept

    def _tick(self, now: float) -> None:
        if self._pid:
            sample, held_up = _sample(self._pid), now - self._ticked > _LATE_SECONDS
            held_up, self._is_excused = held_up or self._is_excused, False
            self._charge(sample, held_up=held_up)
            self._first_mib = self._first_mib or sample.mib
            grown = sample.mib - self._first_mib
            if self._watch and self._watch(Usage(self._pid, self._used, grown)):
                now, self._last = time.monotonic(), None
                self._progress = (now, self._used)
        self._ticked = now
        since, used = self._progress
        if self._used - used >= _LEAST_SHARE * STARVED_SECONDS:
            self._progress = (now, self._used)
        elif now - since > STARVED_SECONDS:
            raise SandboxError("This host is too busy, or a grading process was stopped.")

    def _charge(self, sample: _Sample, *, held_up: bool) -> None:
        last = self._last or sample
        ran = max(sample.ran - last.ran, 0)
        if self._last and sample.state == "R" and not ran:
            return  # it is in the queue, and the kernel adds up a wait only once it is over
        slept = sample.at - last.at - ran - (sample.queued - last.queued)
        states = {last.state, sample.state}
        # A hypervisor or a CPU quota can take time from a process that never slept.
        has_slept = "S" in states or sample.sleeps != last.sleeps
        by_choice = has_slept and states <= {"R", "S"} and not held_up
        self._ran += ran
        self._slept = max(self._slept + (slept if by_choice else min(slept, 0)), 0)
        self._last = sample


def give_way(pid: int, niceness: int = LOW_PRIORITY) -> None:
    with suppress(OSError):  # it has gone
        if os.getpriority(os.PRIO_PROCESS, pid) < niceness:
            os.setpriority(os.PRIO_PROCESS, pid, niceness)


def pause(pid: int) -> None:
    tell(pid, signal.SIGSTOP)


def resume(pid: int) -> None:
    tell(pid, signal.SIGCONT)


def tell(pid: int, which: signal.Signals) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, which)


def has_ended(pid: int) -> bool:
    return _stat(pid)[:1] in ([], ["Z"])


def _sample(pid: int) -> _Sample:
    # Where /proc hides a process, the wall clock is all that there is to go by.
    stat = _stat(pid) or ["S", *"0" * 12]
    ran, queued, *_ = [int(field) / 1e9 for field in _read(pid, "schedstat").split()] or [0, 0]
    ran = ran or (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
    status = _read(pid, "status")
    sleeps, kib = _field(status, "voluntary_ctxt_switches"), _field(status, "RssAnon")
    return _Sample(time.monotonic(), stat[0], ran, queued, sleeps, kib / 1024)


def _field(status: str, name: str) -> int:
    return int((status.partition(f"\n{name}:")[2] or "0").split(maxsplit=1)[0])


def _stat(pid: int) -> list[str]:
    """The fields that follow the process's name."""
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:  # the process has gone, or this kernel keeps no such file
        return ""
