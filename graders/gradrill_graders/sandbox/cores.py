"""Keeps a server's threads together on one core, and lets the processes that it starts use any.

Only one thread can run Python at a time. Spread over several cores, they hand the interpreter over
at every system call and each finds its cache cold, which costs a busy server a third of its time.
"""

import os
import random
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_ALLOWED = os.sched_getaffinity(0) if sys.platform == "linux" else set()
_LOOK_SECONDS = 0.5
_WORTH_MOVING = 0.25  # of a core

_roaming: set[int] = set()  # threads


@contextmanager
def on_one_core() -> Iterator[None]:
    """For the whole process. It moves whenever another core has more room."""
    done = threading.Event()
    mover = threading.Thread(target=_keep_together, args=[done], name="cores", daemon=True)
    mover.start()
    try:
        yield
    finally:
        done.set()
        mover.join()


@contextmanager
def on_any_core() -> Iterator[None]:
    """For one thread: while it does work that needs no interpreter, or starts a process."""
    own = os.sched_getaffinity(0) if _ALLOWED else _ALLOWED
    _roaming.add(thread := threading.get_native_id())
    _keep_to(_ALLOWED, thread)
    try:
        yield
    finally:
        _keep_to(own, thread)
        _roaming.discard(thread)


def keep_apart(pid: int) -> None:
    """Keeps a process off the one core that our threads are on, if there is one."""
    _keep_to(_ALLOWED - os.sched_getaffinity(0) or _ALLOWED, pid)


def best_core(current: int, loads: Mapping[int, float]) -> int:
    """`loads` has the share of each core that other processes use."""
    idlest = min(random.sample(list(loads), len(loads)), key=loads.__getitem__)
    return idlest if loads[idlest] + _WORTH_MOVING < loads[current] else current


def _keep_together(done: threading.Event) -> None:
    if len(_ALLOWED) < 2:
        return
    core = random.choice(list(_ALLOWED))
    try:
        with suppress(OSError):  # a host that hides its load is left to place the threads
            busy, own = _busy_seconds(), time.process_time()
            while not done.wait(_LOOK_SECONDS):
                before, busy, used, own = busy, _busy_seconds(), own, time.process_time()
                before[core] += own - used
                # Not every time, or two processes that share a core would leave it together.
                if random.random() < 0.5:
                    loads = {n: (busy[n] - before[n]) / _LOOK_SECONDS for n in _ALLOWED}
                    core = best_core(core, loads)
                _keep_all_to({core})
    finally:
        _keep_all_to(_ALLOWED)


def _busy_seconds() -> dict[int, float]:
    """By core. Niced work gives way to ours, so it is left out."""
    seconds = dict.fromkeys(_ALLOWED, 0.0)
    for name, *ticks in map(str.split, Path("/proc/stat").read_text().splitlines()):
        if name[3:].isdecimal():
            seconds[int(name[3:])] = (int(ticks[0]) + int(ticks[2])) / os.sysconf("SC_CLK_TCK")
    return seconds


def _keep_all_to(cores: set[int]) -> None:
    for thread in threading.enumerate():
        if thread.native_id and thread.native_id not in _roaming:
            _keep_to(cores, thread.native_id)


def _keep_to(cores: set[int], thread: int) -> None:
    if cores:
        with suppress(OSError):  # it has ended, or the host has taken those cores away
            os.sched_setaffinity(thread, cores)
