"""The judge's side of running submitted code. It trusts nothing that comes back."""

import signal
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import msgspec

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.messages import Failed, Load, Report, Returned
from gradrill_graders.code.script import Script, imports_of
from gradrill_graders.code.task import Code
from gradrill_graders.code.values import Plain, decode_result
from gradrill_graders.jobs import MAX_SUBMISSION_SECONDS, Reply, Run
from gradrill_graders.sandbox import MEMORY_LIMIT_MIB
from gradrill_graders.verdicts import Unreadable

# Also takes work to do while the student's process is busy.
RunStudent = Callable[[Run, Callable[[], object]], list[Reply]]

# Full marks are gone after one timeout, so the student need not wait as long for the next.
_SHARE_AFTER_TIMEOUT = 0.25
_MAX_REPORT_BYTES = 4 * 2**20
_REPORTS: msgspec.json.Decoder[Report] = msgspec.json.Decoder(Report)


class CannotRun(Exception):
    """This host lacks something that the problem allows. The message is for the student."""


class LoadFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Execution:
    """One submission's calls, in as many fresh processes as it takes."""

    def __init__(self, script: Script, code: Code, run: RunStudent, seconds: float) -> None:
        self.printed_on_load = ""
        self._script = script
        self._code = code
        self._signatures = code.defines
        self._libraries = code.libraries
        self._full_seconds = self._seconds = seconds
        self._seconds_left = MAX_SUBMISSION_SECONDS
        self._run = run

    def outcomes(self, groups: Sequence[Sequence[Call]]) -> dict[Call, Outcome]:
        """A call that passes a limit or ends the process forfeits the rest of its group only."""
        found: dict[Call, Outcome] = {}
        waiting = [(number, call) for number, group in enumerate(groups) for call in group]
        while waiting and self._seconds_left > 0:
            try:
                replies = self._start([call for _, call in waiting])
            except LoadFailed:
                if not found:
                    raise
                break  # it loaded once, so the marks that it has earned stand
            for index, reply in enumerate(replies):
                group, call = waiting[index]
                result = self._read(reply)
                found[call] = Outcome(result, reply.printed)
                if reply.ending == "time":
                    self._seconds = self._full_seconds * _SHARE_AFTER_TIMEOUT
                if stopped_the_program(result):
                    waiting = [entry for entry in waiting if entry[0] > group]
                    break
            else:
                break
        return found

    def _start(self, calls: list[Call]) -> list[Reply]:
        counts = {name: len(parameters) for name, parameters in self._signatures.items()}
        harness, forbidden = self._code.harness, list(self._code.forbidden)
        load = Load(self._script.code, counts, list(self._libraries), harness, forbidden)
        imports = self._script.imports | imports_of(harness)
        wanted: Any = sorted(imports & set(self._libraries) - {"numpy"})
        messages = [msgspec.json.encode(load), *(call.request for call in calls)]
        run = Run(wanted, messages, self._full_seconds, self._seconds, self._seconds_left)
        loaded, *replies = self._run(run, lambda: [call.outputs for call in calls])
        self.printed_on_load = loaded.printed
        if isinstance(failure := self._read(loaded), Failure):
            raise LoadFailed(failure)
        return replies

    def _read(self, reply: Reply) -> Plain | Failure:
        self._seconds_left -= reply.seconds
        try:
            report = _REPORTS.decode(reply.body[:_MAX_REPORT_BYTES])
            if isinstance(report, Returned) and not reply.ending:
                return decode_result(report.value)
        except (ValueError, RecursionError, MemoryError, msgspec.DecodeError):
            report = Returned(None)
        if reply.ending == "time":
            lines = report.lines if isinstance(report, Failed) else []
            return self._explain(Failed("time", lines=lines))
        if isinstance(report, Failed):
            return self._explain(report)
        if reply.ending != "exit":
            return Failure("crash", "Your code interfered with the channel that carries results.")
        if reply.exit_code >= 0:
            return Failure("exit", "Your code exited instead of returning a result.")
        name = signal.strsignal(-reply.exit_code)
        return Failure("crash", f"Your code crashed Python ({name}) before it returned a result.")

    def _explain(self, report: Failed) -> Failure:
        lines, subject = report.lines[-20:], report.subject[:100]
        line = lines[-1] if lines else None
        where = f" on {self._script.place(line)}" if line else ""
        match report.cause:
            case "exception":
                message = f"{subject}{where}: {report.message[:1000]}".removesuffix(": ")
            case "exit":
                message = f"Your code called exit(){where} instead of returning a result."
            case "memory":
                message = f"Your code passed the memory limit of {MEMORY_LIMIT_MIB} MiB{where}."
            case "time":
                message = f"Your code was still running{where} at the time limit of {self._limit}."
            case _:
                raise self._obstacle(report, subject, line, where)
        return Failure(report.cause, message, self._traceback(lines), line)

    @property
    def _limit(self) -> str:
        if self._seconds_left <= 0:
            return f"{MAX_SUBMISSION_SECONDS:g} s for all the tests together"
        return f"{self._seconds:g} s a test"

    def _traceback(self, lines: list[int]) -> str:
        return "\n".join(
            f"{self._script.place(line)}: {self._script.text(line)}" for line, _ in groupby(lines)
        )

    def _obstacle(self, report: Failed, subject: str, line: int | None, where: str) -> Exception:
        """What stops the code from being marked at all."""
        if report.cause == "not-installed" and subject in self._libraries:
            return CannotRun(
                f"{subject} is not installed where the grader runs. "
                f"Add it to that Python environment with `pip install {subject}`."
            )
        if report.cause == "not-preloaded":
            return CannotRun(
                f"The module {subject}, needed{where}, cannot be loaded on this host, which offers "
                "only a fixed list of modules. `gradrill doctor` says why."
            )
        if report.cause in ("undefined", "signature") and subject in self._signatures:
            return self._wrong_definition(subject, defined=report.cause == "signature")
        return Unreadable(
            f"The import of {subject}{where} is not available. This problem allows "
            f"{', '.join(self._libraries)} and Python's standard library.",
            line=line,
        )

    def _wrong_definition(self, name: str, *, defined: bool) -> Unreadable:
        wanted = f"{name}({', '.join(self._signatures[name])})"
        nearest = self._script.definition(name)
        if not nearest or (nearest[0] != name and nearest[0] in self._signatures):
            problem = "cannot be called as" if defined else "does not define"
            return Unreadable(f"Your code {problem} {wanted}.")
        found, line = nearest
        place = self._script.place(line)
        if defined:
            message = f"The function on {place} cannot be called as {wanted}. Check its parameters."
        elif found == name:
            message = f"{wanted} must be defined at the top level, but the one on {place} is not."
        else:
            message = f"Your code does not define {wanted}. The nearest is {found}, on {place}."
        return Unreadable(message, line=line)
