"""Runs an author's own programs, to see what a wrong solution gives."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import NoReturn

from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.execution import Execution, HarnessFailed, RunStudent
from gradrill_graders.code.invoking import perform
from gradrill_graders.code.listing import Listing, imports_of
from gradrill_graders.code.modules import namespace_of
from gradrill_graders.code.task import Code
from gradrill_graders.code.values import Plain, plain
from gradrill_graders.sandbox.libraries import LIBRARIES
from gradrill_graders.verdicts import Unreadable

# Right solutions must finish within this share of a limit, so wrong ones get no longer.
WELL_INSIDE = 0.25
_FIRST_FEW = 2
OUT_OF_TIME = Failure("time", "It did not finish.")


class _TooSlow(BaseException):
    pass


class Program:
    """It is run in the judge, which is far quicker, unless it needs a student's process."""

    def __init__(self, code: Code, source: str, run: RunStudent) -> None:
        self._code, self._source, self._run = code, source, run
        self._seconds = code.seconds * WELL_INSIDE

    def results(self, calls: Sequence[Call]) -> Iterator[Plain | Failure]:
        needed = imports_of(self._source).union(*(call.libraries for call in calls))
        if self._code.harness or needed & LIBRARIES.keys() - {"numpy"}:
            # The first few calls usually settle the matter, and the rest are then never run.
            batches = filter(None, [calls[:_FIRST_FEW], calls[_FIRST_FEW:]])
            return chain.from_iterable(map(self._elsewhere, batches))
        return map(self._here, calls)

    def _here(self, call: Call) -> Plain | Failure:
        try:
            with _time_limit(self._seconds):
                return plain(perform(call.invocation, namespace_of(self._source)))
        except _TooSlow:
            return OUT_OF_TIME
        except (Exception, SystemExit) as error:  # it is meant to be wrong
            return Failure("exception", type(error).__name__)

    def _elsewhere(self, calls: Sequence[Call]) -> Iterator[Plain | Failure]:
        try:
            execution = Execution(Listing(self._source), self._code, self._run, self._seconds)
            outcomes = execution.outcomes([calls])
        except (Unreadable, HarnessFailed):
            outcomes = {}
        return (outcomes[call].result if call in outcomes else OUT_OF_TIME for call in calls)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """On processor time, so that a busy host changes nothing."""
    _handle_timer()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@cache
def _handle_timer() -> None:
    def stop(*_: object) -> NoReturn:
        raise _TooSlow

    signal.signal(signal.SIGPROF, stop)
