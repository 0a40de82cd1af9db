"""Do a coding exercise's cases pass its right solutions, and fail its wrong ones?"""

import re
from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property

from gradrill_graders.checking.mutants import Mutant, mutants
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.marking import Cases, draw_cases, mark_code
from gradrill_graders.code.obstacles import CannotRun
from gradrill_graders.code.programs import WELL_INSIDE, Program
from gradrill_graders.code.task import Bug, Code, Group
from gradrill_graders.flaws import Doubt, Flaw
from gradrill_graders.jobs import MAX_SUBMISSION_SECONDS, Reply, Run
from gradrill_graders.reports import PartGrade
from gradrill_graders.sandbox import MEMORY_LIMIT_MIB
from gradrill_graders.sandbox.libraries import is_installed
from gradrill_graders.verdicts import Unreadable, percent

# Takes up half of the memory that a solution is allowed.
_BALLAST = f"\n_ballast = __import__('mmap').mmap(-1, {MEMORY_LIMIT_MIB // 2} * 2**20)\n"

# A mistyped name would ban nothing.
_BAN = """
import pkgutil, {library}
pkgutil.resolve_name({name!r})
"""

_SEEDS_IF_LONG = 10  # on which programs are run, where each may take a quarter of a minute

_endless: set[str] = set()  # wrong solutions that it would only waste time to wait for again


class Exercise:
    """A part that takes code, with the cases of one seed."""

    def __init__(self, id: str, code: Code, seed: int, place: int) -> None:
        self._id, self._code = id, code
        self._groups = draw_cases(code, seed, place)
        self._examples = draw_cases(code, None, place)
        self._is_run = seed < _SEEDS_IF_LONG or code.seconds_in_all < MAX_SUBMISSION_SECONDS
        self.wrong_solutions = [(bug, source) for bug in code.bugs for source in bug.sources]

    @cached_property
    def mutants(self) -> list[Mutant]:
        if any(call.scale for call in self._calls):
            return []  # another step size, say, is no mistake where only a score is asked for
        try:
            return mutants(self._code.solution)
        except SyntaxError:  # which `flaws` reports
            return []

    @property
    def cases(self) -> list[object]:
        return [call.encoded for call in self._calls]

    def groups_unlike(self, other: "Exercise") -> Iterator[Group]:
        for group, *drawn in zip(self._code.groups, self._groups, other._groups, strict=True):
            ours, theirs = ([call.encoded for call in cases.calls] for cases in drawn)
            if ours != theirs:
                yield group

    def flaws(self, run: RunStudent) -> Iterator[Flaw]:
        if not self._is_run:
            return
        code = self._code
        yield from self._failing("The solution", code.solution, "solution=", run)
        for style, source in code.alternatives.items():
            yield from self._failing(f"The alternative “{style}”", source, style, run)
        starter = self._mark(code.starter, self._groups, run)
        if starter.score:
            message = f"The starter code earns {percent(starter.score)}."
            yield Flaw("starter", message, code.line, "starter=")
        elif starter.verdict == "unreadable" and re.search(r"^(def|class) ", code.starter, re.M):
            message = f"The starter code cannot be marked. {starter.message}"
            yield Flaw("starter", message, code.line, "starter=")
        for bug, source in self.wrong_solutions:
            if self._passes(source, run):
                message = f"{self._name(bug, source)} passes every case."
                yield Flaw("wrong-solution", message, bug.line)

    def recognition(self, bug: Bug, source: str, run: RunStudent) -> Iterator[Flaw]:
        grade, name = self._mark(source, self._groups, run), self._name(bug, source)
        if grade.verdict == "unreadable":
            yield Flaw("wrong-solution", f"{name} cannot be marked. {grade.message}", bug.line)
        elif grade.verdict == "correct":
            yield Flaw("wrong-solution", f"{name} passes every case.", bug.line)
        elif bug.diagnosis not in grade.mistakes:
            taken = " and ".join(found.id for found in grade.mistakes)
            outcome = f"is taken for {taken}." if taken else f"is not named. {grade.message}"
            yield Flaw("mistake", f"{name} {outcome}", bug.line)

    def survival(self, mutant: Mutant, run: RunStudent) -> Iterator[Flaw]:
        declared = (
            text in mutant.after and text not in mutant.before for text in self._code.equivalents
        )
        if not any(declared) and self._passes(mutant.source, run):
            message = f"The solution still passes with this line changed to: {mutant.after}"
            yield Doubt("mutant", message, self._code.line, mutant.before)

    def _failing(self, name: str, source: str, quote: str, run: RunStudent) -> Iterator[Flaw]:
        seconds: list[float] = []
        measured = [0.0]

        def timed(request: Run, meanwhile: Callable[[], object]) -> list[Reply]:
            replies = run(request, meanwhile)
            seconds.extend(reply.seconds for reply in replies if not request.timed)
            measured.extend(reply.processor for reply in replies[-1:])
            return replies

        code = copy(self._code)
        code.harness += _BALLAST
        for banned in code.forbidden:
            if (library := banned.partition(".")[0]) in ("numpy", *code.libraries) and is_installed(
                library
            ):
                code.harness += _BAN.format(library=library, name=banned)
        grade = self._mark(source, self._examples + self._groups, timed, code)
        if grade.verdict != "correct":
            where = next((f" “{test.name}”" for test in grade.tests if test.detail), "")
            memory = " It must fit in half of that." * ("memory limit" in grade.message)
            lines = source.split("\n")[(grade.line or len(source)) - 1 :][:1]
            cause = re.sub(r" on line \d+", "", grade.message)  # which is not the file's line
            message = f"{name} fails{where}. {cause}{memory}"
            yield Flaw("solution", message, code.line, *lines, quote)
        elif max(seconds) > code.seconds * WELL_INSIDE or sum(seconds) > code.seconds_in_all / 2:
            message = (
                f"{name} is too near the time limit: {max(seconds):.2f} s for one case and "
                f"{sum(seconds):.1f} s in all, where {code.seconds * WELL_INSIDE:g} s and "
                f"{code.seconds_in_all / 2:g} s are safe. Use smaller cases, or raise `seconds`."
            )
            yield Flaw("solution", message, code.line, quote)
        elif source == code.solution and max(measured) * self._within > code.seconds:
            message = (
                f"An answer that takes {self._within:g} times as long as the solution would pass "
                "the time limit. Use smaller timed cases, or raise `seconds`."
            )
            yield Flaw("solution", message, code.line, quote)

    @property
    def _within(self) -> float:
        return max(group.within or 0 for group in self._groups)

    def _mark(
        self, source: str, groups: list[Cases], run: RunStudent, code: Code | None = None
    ) -> PartGrade:
        try:
            return mark_code(self._id, code or self._code, source, groups, run, naming=True)
        except Unreadable as error:
            return PartGrade(self._id, "unreadable", message=error.message, line=error.line)
        except CannotRun as error:
            raise Flaw("solution", str(error), self._code.line) from None

    def _passes(self, source: str, run: RunStudent) -> bool:
        if source in _endless:
            return False
        results = Program(self._code, source, run).results(self._calls)
        for call, result in zip(self._calls, results, strict=True):
            if isinstance(result, Failure):
                if result.cause == "time":
                    _endless.add(source)
                return False
            if fault_in(call, result, self._code.compare):
                return False
        return True

    @cached_property
    def _calls(self) -> list[Call]:
        marked = (call for group in self._groups if group.weight for call in group.calls)
        return sorted(marked, key=lambda call: call.size)

    @staticmethod
    def _name(bug: Bug, source: str) -> str:
        which = f" {bug.sources.index(source) + 1}" * (len(bug.sources) > 1)
        return f"Wrong solution{which} of the mistake {bug.diagnosis.id}"
