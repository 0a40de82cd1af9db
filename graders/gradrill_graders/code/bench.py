"""The judge's side of trying many programs in one student's process, within a budget.

That process is told programs and inputs. What it returns is compared here, and is not trusted.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.listing import imports_of
from gradrill_graders.code.messages import Restrict, SetUp, Sort, Trial, Tried
from gradrill_graders.code.task import Code
from gradrill_graders.code.values import Plain, Value, decode_result
from gradrill_graders.jobs import Reply, Run

BUDGET_SECONDS = 4.0
_MAX_RUNS = 90  # the supervisor allows a few more
_SECONDS_A_RUN = 0.02  # which a process's clock misses
_GRACE_SECONDS = 0.15  # for a trial that its own process cannot stop
_WARMING_SECONDS = 0.1
_MAX_TRIALS_A_RUN = 1000
_MAX_CHARACTERS_A_RUN = 1_000_000
_TRIED = msgspec.json.Decoder(Tried)
_VALUES: msgspec.json.Decoder[Value] = msgspec.json.Decoder(Value)

RAISED = Failure("exception", "")
Edited = dict[int, str]  # new text, by the statement's place


class Spent(Exception):
    pass


class Budget:
    """Counts processor time, the judge's and the students', so a busy host changes no finding."""

    def __init__(self, run: RunStudent) -> None:
        self._run = run
        self._started = time.process_time()
        self._elsewhere = 0.0
        self._runs = 0

    def run(self, request: Run, meanwhile: Callable[[], object]) -> list[Reply]:
        """Raises Spent, sooner than give replies that the budget has cut short."""
        if not (left := self.left_of(1)):
            raise Spent
        replies = self._run(
            replace(request, seconds_in_all=min(request.seconds_in_all, left)), meanwhile
        )
        self._elsewhere += _SECONDS_A_RUN + sum(reply.seconds for reply in replies)
        self._runs += 1
        if left < request.seconds_in_all and not self.left_of(1):
            raise Spent
        return replies

    def left_of(self, share: float) -> float:
        """The seconds until this share of the budget has been spent."""
        left = max(min(share, 1) - self.spent, 0) * BUDGET_SECONDS
        return left if self._runs < _MAX_RUNS else 0

    @property
    def spent(self) -> float:
        """As a share of the budget."""
        return (time.process_time() - self._started + self._elsewhere) / BUDGET_SECONDS


@dataclass
class Finding:
    """What one program gave. `results` are still encoded, and lack the calls never reached."""

    results: dict[Call, bytes] = field(default_factory=dict)
    seconds: float = 0
    too_slow: bool = False
    lines: set[int] = field(default_factory=set)
    sorts: dict[str, Sort] = field(default_factory=dict)


def decoded(result: bytes | None) -> Plain | Failure:
    with suppress(ValueError, RecursionError, MemoryError, msgspec.DecodeError):
        if result and (value := decode_result(_VALUES.decode(result))) is not None:
            return value
    return RAISED


class Bench:
    """`statements` are a program's, each with its first line, and import these `packages`."""

    def __init__(
        self, code: Code, statements: list[tuple[str, int]], packages: set[str], budget: Budget
    ) -> None:
        self.statements = statements
        self._code, self._budget = code, budget
        self._libraries = (packages | imports_of(code.harness)) & set(code.libraries) - {"numpy"}

    def run(
        self,
        programs: Sequence[Edited],
        calls: Sequence[Call],
        seconds: float,
        until: float,
        *,
        traced: bool = False,
    ) -> Iterator[Finding]:
        """Gives each `seconds` for all the calls, and stops at the share `until` of the budget.

        If `traced`, the first is.
        """
        code, places, encode = self._code, list(range(len(calls))), msgspec.json.encode
        invoked = [call.invocation for call in calls]
        libraries = sorted(self._libraries.union(*(call.libraries for call in calls)))
        preparing = [
            encode(Restrict(list(code.libraries), list(code.forbidden))),
            encode(SetUp(self.statements, list(code.defines), code.harness, invoked)),
            encode(Trial({}, places[:1], _WARMING_SECONDS)),  # a first call is far slower
        ]
        longest = max((len(text) for edited in programs for text in edited.values()), default=1)
        count = min(_MAX_TRIALS_A_RUN, _MAX_CHARACTERS_A_RUN // longest + 1)
        done, seconds = 0, min(seconds, BUDGET_SECONDS)
        while done < len(programs) and (left := self._budget.left_of(until)):
            batch = programs[done : done + count]
            messages = [(message, left) for message in preparing] + [
                (
                    encode(Trial(edited, places, seconds, traced and not place)),
                    seconds + _GRACE_SECONDS,
                )
                for place, edited in enumerate(batch, done)
            ]
            try:
                replies = self._budget.run(Run(libraries, messages, left), lambda: None)
            except Spent:
                return
            if not (replies := replies[len(preparing) :]):
                return
            yield from (_finding(reply, calls) for reply in replies)
            done += len(replies)


def _finding(reply: Reply, calls: Sequence[Call]) -> Finding:
    try:
        tried = _TRIED.decode(b"" if reply.ending else reply.body)
    except (RecursionError, msgspec.DecodeError):
        return Finding(too_slow=reply.ending == "time")
    results = dict(zip(calls, map(bytes, tried.results), strict=False))
    return Finding(results, max(tried.seconds, 0), tried.too_slow, tried.lines, tried.sorts)
