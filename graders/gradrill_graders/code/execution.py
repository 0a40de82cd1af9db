"""The judge's side of running submitted code. It trusts nothing that comes back."""

import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby

import msgspec

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.listing import Listing, imports_of
from gradrill_graders.code.loading import Loading, Mishap
from gradrill_graders.code.loops import loop_in
from gradrill_graders.code.messages import Bind, Failed, Report, Restrict, Returned
from gradrill_graders.code.modules import homes_of, needs_across
from gradrill_graders.code.obstacles import CannotRun, obstacle, unmet_need
from gradrill_graders.code.statements import Statement, top_line
from gradrill_graders.code.task import Code
from gradrill_graders.code.values import Plain, decode_result
from gradrill_graders.jobs import Reply, Run
from gradrill_graders.sandbox import MEMORY_LIMIT_MIB
from gradrill_graders.sandbox.folder import module_texts
from gradrill_graders.sandbox.output import shortened
from gradrill_graders.verdicts import Unreadable

# Also takes work to do while the student's process is busy.
RunStudent = Callable[[Run, Callable[[], object]], list[Reply]]

AT_THE_TIME_LIMIT = "at the time limit"
# Full marks are gone after one timeout, so the student need not wait as long for the next.
_SHARE_AFTER_TIMEOUT = 0.2
_LEAST_SHARE = 1 / 40
_MAX_STOPPED = 8  # statements that end their process, each of which costs a new one
_MAX_REPORT_BYTES = 4 * 2**20
_REPORTS: msgspec.json.Decoder[Report] = msgspec.json.Decoder(Report)


class HarnessFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Looped(HarnessFailed):
    """The answer has a loop, where the exercise allows none."""

    def __init__(self, listing: Listing, line: int | None) -> None:
        where = f" on {listing.place(line)}" if line else ""
        message = f"Your code loops{where}, and this exercise allows no loops. Use whole arrays."
        super().__init__(Failure("exception", message, listing.text(line) if line else "", line))


class Execution:
    """One submission's calls, in as many fresh processes as it takes."""

    def __init__(
        self,
        listing: Listing,
        code: Code,
        run: RunStudent,
        seconds: float,
        loading: Loading | None = None,
    ) -> None:
        """Unless told otherwise, it loads what the answer needs."""
        self.listing, self._code, self._run = listing, code, run
        self._homes = homes_of(code.defines, listing.statements, code.homes)
        self.loading = loading or Loading.of_needed(
            needs_across(self._homes, listing.statements), seconds
        )
        self.printed_on_load = ""
        self.seconds_left = code.seconds_in_all
        self._full_seconds = self._seconds = seconds

    def outcomes(self, groups: Sequence[Sequence[Call]]) -> dict[Call, Outcome]:
        """A call that passes a limit or ends the process forfeits the rest of its group only."""
        if not self._code.loops:
            self._refuse_loops()
        found: dict[Call, Outcome] = {}
        waiting = [(number, call) for number, group in enumerate(groups) for call in group]
        while waiting and self.seconds_left > 0:
            try:
                replies = self._start([call for _, call in waiting])
            except (HarnessFailed, Unreadable):
                if not found:
                    raise
                break  # it loaded once, so the marks that it has earned stand
            for index, reply in enumerate(replies):
                group, call = waiting[index]
                result = self._result(reply)
                found[call] = Outcome(result, reply.printed)
                if reply.ending == "time":
                    least = self._full_seconds * _LEAST_SHARE
                    self._seconds = max(self._seconds * _SHARE_AFTER_TIMEOUT, least)
                if stopped_the_program(result):
                    waiting = [entry for entry in waiting if entry[0] > group]
                    break
            else:
                break
        return found

    def load_only(self) -> None:
        """Runs the statements for what they print. No answer is called, so nothing is banned."""
        with suppress(Unreadable):
            self._load([], set(), [], lambda: None)

    def _refuse_loops(self) -> None:
        written = [(found, found.tree) for found in self.loading.answer if found.tree]
        if loop := loop_in([tree for _, tree in written]):
            statement, tree = written[loop[0]]
            raise Looped(self.listing, statement.first + loop[1] - top_line(tree))

    def _start(self, calls: list[Call]) -> list[Reply]:
        counts = {name: len(parameters) for name, parameters in self._code.defines.items()}
        homes = {name: home for name, home in self._homes.items() if home}
        bind = msgspec.json.encode(Bind(counts, self._code.harness, homes)), self._full_seconds
        made_with = {library for call in calls for library in call.libraries}
        requests = [bind, *((call.request, self._seconds) for call in calls)]
        bound, *replies = self._load(
            self._code.forbidden, made_with, requests, lambda: [call.outputs for call in calls]
        )
        if isinstance(failure := self._result(bound), Failure):
            raise HarnessFailed(failure)
        return replies

    def _load(
        self,
        forbidden: Sequence[str],
        made_with: set[str],
        then: list[tuple[bytes, float]],
        meanwhile: Callable[[], object],
    ) -> list[Reply]:
        """Gives the replies to `then`, from the first process that gets through the statements."""
        loading, libraries = self.loading, list(self._code.libraries)
        restrict = (
            msgspec.json.encode(
                Restrict(libraries, list(forbidden), self._code.loops, self.listing.modules)
            ),
            self._code.seconds_in_all,
        )
        imports = loading.packages.union(*map(imports_of, [self._code.harness, *module_texts()]))
        wanted = sorted(imports & set(libraries) - {"numpy"} | made_with)
        while True:
            run = Run(wanted, [restrict, *loading.requests(), *then], self.seconds_left)
            ready, *replies = self._run(run, meanwhile)
            if ready.ending:
                raise CannotRun("The libraries could not be made ready. Please submit again.")
            count = len(loading.seconds)
            self.printed_on_load = shortened("".join(reply.printed for reply in replies[:count]))
            last = None
            for statement, reply in zip(loading.seconds, replies, strict=False):
                last = self._note(statement, reply)
            if not last or not replies[:count][-1].ending:
                return replies[count:]
            loading.stopped.add(last.statement)
            if self.seconds_left <= 0 or len(loading.stopped) > _MAX_STOPPED:
                raise unmet_need(last, self.listing, self._code)

    def _note(self, statement: Statement, reply: Reply) -> Mishap | None:
        mishaps, report = self.loading.mishaps, self._read(reply)
        if statement.typo:
            mishaps[statement] = Mishap(statement, None, self.listing.typo(statement.typo))
        elif statement in self.loading.stopped:
            pass
        elif isinstance(report, Failure):
            mishaps[statement] = Mishap(statement, None, report.message)
        elif isinstance(report, Failed):
            failure = self._failure(report, f"{self.loading.seconds[statement]:g} s")
            message = (
                failure.message if failure else str(obstacle(report, self.listing, self._code))
            )
            mishaps[statement] = Mishap(statement, report, message)
        else:
            mishaps.pop(statement, None)
        return mishaps.get(statement)

    def _result(self, reply: Reply) -> Plain | Failure:
        """Raises if the code cannot be marked at all."""
        if not isinstance(report := self._read(reply), Failed):
            return report
        if report.cause == "loop":
            raise Looped(self.listing, next(iter(report.lines), None))
        if cause := self.loading.cause_of(report):
            raise unmet_need(cause, self.listing, self._code)
        if failure := self._failure(report, f"{self._seconds:g} s a test"):
            return failure
        raise obstacle(report, self.listing, self._code)

    def _read(self, reply: Reply) -> Plain | Failed | Failure:
        self.seconds_left -= reply.seconds
        try:
            report = _REPORTS.decode(reply.body[:_MAX_REPORT_BYTES])
            if isinstance(report, Returned) and not reply.ending:
                return decode_result(report.value)
        except (ValueError, RecursionError, MemoryError, msgspec.DecodeError):
            report = Returned(None)
        if reply.ending == "time":
            return Failed("time", lines=report.lines if isinstance(report, Failed) else [])
        if isinstance(report, Failed):
            return report
        if reply.ending != "exit":
            return Failure("crash", "Your code interfered with the channel that carries results.")
        if reply.exit_code >= 0:
            return Failure("exit", "Your code exited instead of returning a result.")
        name = signal.strsignal(-reply.exit_code)
        return Failure("crash", f"Your code crashed Python ({name}) before it returned a result.")

    def _failure(self, report: Failed, limit: str) -> Failure | None:
        """None for what is no failure of a test, but an obstacle to marking."""
        lines = report.lines[-20:]
        line = lines[-1] if lines else None
        where = f" on {self.listing.place(line)}" if line else ""
        if self.seconds_left <= 0:
            limit = f"{self._code.seconds_in_all:g} s for all the tests together"
        match report.cause:
            case "exception":
                message = f"{report.subject[:100]}{where}: {report.message[:1000]}"
            case "exit":
                message = f"Your code called exit(){where} instead of returning a result."
            case "memory":
                message = f"Your code passed the memory limit of {MEMORY_LIMIT_MIB} MiB{where}."
            case "time":
                message = f"Your code was still running{where} {AT_THE_TIME_LIMIT} of {limit}."
            case _:
                return None
        traceback = "\n".join(
            f"{self.listing.place(line)}: {self.listing.text(line)}" for line, _ in groupby(lines)
        )
        return Failure(report.cause, message.removesuffix(": "), traceback, line)
