"""The statements that a student's process runs before the tests, and what became of them.

A statement that fails stops nothing. It is held against the answer only if a test then misses what
it should have made, which never depends on whether a result is right: a free try would be a leak.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from gradrill_graders.code.messages import Execute, Failed
from gradrill_graders.code.names import ANY
from gradrill_graders.code.needs import Need, Needs
from gradrill_graders.code.statements import Statement

_SECONDS_IF_IN_DOUBT = 0.4
_SECONDS_IN_PASSING = 0.1  # for a trial, and for a statement that does not seem to be needed


@dataclass(frozen=True)
class Mishap:
    """A statement that failed. It has no report if it has a typo, or ended its process."""

    statement: Statement
    report: Failed | None
    message: str


class Loading:
    """`seconds` has the statements to run, in order, and the time limit of each."""

    def __init__(self, needs: Needs, seconds: dict[Statement, float]) -> None:
        self.seconds = seconds
        self.mishaps: dict[Statement, Mishap] = {}
        self.stopped: set[Statement] = set()  # they ended a process, and are not tried again
        # A library that only the rest imports is not worth the wait for it.
        self.packages = {name for s in needs.statements or seconds for name in s.names.packages}
        self._needs = needs

    @classmethod
    def of_needed(cls, needs: Needs, limit: float) -> "Loading":
        def seconds(statement: Statement) -> float:
            if statement in needs.sure:
                return limit
            return _SECONDS_IN_PASSING if statement in needs.trials else _SECONDS_IF_IN_DOUBT

        return cls(needs, {statement: seconds(statement) for statement in needs.statements})

    @property
    def answer(self) -> list[Statement]:
        """What is needed for sure, but for any definition that a later one replaces."""
        latest = {(s.module, name): s for s in self.seconds for name in s.names.replaces}
        return [
            s
            for s in self.seconds
            if s in self._needs.sure
            and all(latest.get((s.module, n), s) is s for n in s.names.defines)
        ]

    def widened(self, statements: list[Statement], limit: float) -> "Loading":
        """With the rest, but for trials, and with the full time for what was in doubt."""
        seconds = {}
        for statement in statements:
            if statement not in self._needs.trials:
                seconds[statement] = limit if statement in self.seconds else _SECONDS_IN_PASSING
            elif statement in self.seconds:
                seconds[statement] = self.seconds[statement]
        wider = Loading(self._needs, seconds)
        wider.stopped = {s for s in self.stopped if self.seconds[s] == seconds[s]}
        wider.mishaps = {statement: self.mishaps[statement] for statement in wider.stopped}
        return wider

    def requests(self) -> Iterator[tuple[bytes, float]]:
        for statement, seconds in self.seconds.items():
            names = statement.names
            code = "raise" if statement.typo or statement in self.stopped else statement.code
            spares = (names.now.sets & self._needs.called) - names.defines
            spoils = [*self._need(statement).sets]
            request = Execute(code, statement.first, spoils, [*spares], statement.module)
            yield msgspec.json.encode(request), seconds

    def cause_of(self, report: Failed) -> Mishap | None:
        """The first of the statements whose failure led to this one, if any did."""
        cause, missing = None, report.missing
        for statement in reversed(self.seconds):
            if mishap := self.mishaps.get(statement):
                need = self._need(statement)
                if missing:
                    is_to_blame = missing in need.sets | need.touches or (
                        ANY in need.overrides and not cause
                    )
                else:
                    is_to_blame = report.cause == "exception" and bool(need.touches)
                if is_to_blame:
                    cause, missing = mishap, mishap.report.missing if mishap.report else ""
                    if not missing:
                        break
        return cause

    def _need(self, statement: Statement) -> Need:
        return self._needs.statements.get(statement) or Need()
