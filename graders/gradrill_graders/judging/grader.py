"""The one way to have a problem's code run: plain data in, plain data out, all of it confined."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol, Self, TypeVar, runtime_checkable

import msgspec

from gradrill_graders.jobs import (
    MAX_VARIANT_BYTES,
    Describe,
    Draw,
    Explain,
    Job,
    MarkAnswers,
    ProblemError,
    Read,
    Restate,
    RunInput,
)
from gradrill_graders.judging.backend import LocalBackend
from gradrill_graders.judging.judges import random_seed
from gradrill_graders.reports import Explanation, Grade, OwnRun, ProblemInfo, Reading, Variant
from gradrill_graders.sandbox import SandboxError

Result = TypeVar("Result")
ToMark = tuple[str, Variant, Mapping[str, str], int | None, bool]  # the arguments of `verdict`
log = logging.getLogger(__name__)


class Backend(Protocol):
    """Where the judges sit: on this host, or on others."""

    def start(self, libraries: Iterable[str] = ()) -> None:
        """Gets ready now. Raises SandboxError if nothing can be graded."""

    def do(self, job: Job) -> bytes:
        """The judge's result, as unchecked JSON. Raises ProblemError or SandboxError."""

    def close(self) -> None: ...


@runtime_checkable
class _Prepares(Protocol):
    def prepared_seed(self, source: str) -> int | None:
        """At once, a secret seed whose cases are already drawn, if there is one."""


@runtime_checkable
class _Bundles(Protocol):
    bundle_size: int

    def do_all(self, jobs: Sequence[Job]) -> list[bytes]:
        """As `do` for each, in less time than one by one."""


class Grader:
    """Safe to share between threads. Closing it closes its backend."""

    def __init__(self, backend: Backend | None = None) -> None:
        self.backend: Backend = backend or LocalBackend()
        self._preparer = self.backend if isinstance(self.backend, _Prepares) else None
        self._bundler = self.backend if isinstance(self.backend, _Bundles) else None
        # How many quick jobs are worth asking for together.
        self.bundle_size = self._bundler.bundle_size if self._bundler else 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, libraries: Iterable[str] = ()) -> None:
        self.backend.start(libraries)

    def close(self) -> None:
        self.backend.close()

    def fresh_seed(self, source: str) -> int:
        """A secret seed for one submission's hidden cases, never given out again."""
        seed = self._preparer.prepared_seed(source) if self._preparer else None
        return random_seed() if seed is None else seed

    def describe(self, source: str) -> ProblemInfo:
        return self._do(Describe(source), ProblemInfo)

    def draw(self, source: str, seed: int) -> Variant:
        return self._do(Draw(source, seed), Variant)

    def draw_all(self, sources: Sequence[str]) -> list[Variant]:
        """A fresh variant of each."""
        return self._do_all([Draw(source, random_seed()) for source in sources], Variant)

    def restate(self, source: str, variant: Variant) -> Variant:
        """Raises ProblemError if the question, as it was set, does not fit this source."""
        return self._do(Restate(source, variant), Variant)

    def read(self, source: str, variant: Variant, answers: Mapping[str, str]) -> dict[str, Reading]:
        return self._do(Read(source, _bare(variant), dict(answers)), dict[str, Reading])

    def run_input(self, source: str, variant: Variant, part: str, code: str, input: str) -> OwnRun:
        """For a student, as `grade` is."""
        try:
            return self._do(RunInput(source, variant, part, code, input), OwnRun)
        except (ProblemError, SandboxError):
            log.exception("An input could not be run")
            return OwnRun(input, error="We could not run this, through no fault of yours.")

    def verdict(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int | None,
        final: bool = False,
    ) -> Grade:
        """Marks on the hidden cases of `seed`, or with no seed, on the statement's examples.

        Code that fails a hidden case is shown that case, and is not explained.
        """
        return self._do(_marking(source, variant, answers, seed, final), Grade)

    def verdicts(self, each: Sequence[ToMark]) -> list[Grade]:
        """The `verdict` of each. Raises if any would."""
        return self._do_all([_marking(*arguments) for arguments in each], Grade)

    def explain(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int,
        grade: Grade,
        *,
        pointing: bool = True,
        background: bool = True,
    ) -> dict[str, Explanation]:
        """For `grade.explained`, given the `verdict` of the same arguments. Raises as that does."""
        if not grade.can_be_explained:
            return {}
        job = Explain(source, variant, dict(answers), seed, grade, pointing, background)
        return self._do(job, dict[str, Explanation])

    def mark(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int | None,
        final: bool = False,
        *,
        pointing: bool = False,
    ) -> Grade:
        """The verdict and its explanation, for a caller who waits for both."""
        grade = self.verdict(source, variant, answers, seed, final)
        if seed is None:
            return grade
        try:
            why = self.explain(
                source, variant, answers, seed, grade, pointing=pointing, background=False
            )
        except (ProblemError, SandboxError):  # the mark is settled, and nothing may take it away
            log.exception("An answer could not be explained")
            return grade
        return grade.explained(why)

    def grade(
        self,
        source: str,
        variant: Variant,
        answers: Mapping[str, str],
        seed: int | None,
        final: bool = False,
        *,
        pointing: bool = True,
    ) -> Grade:
        """As `mark`, but for a student: a failure of ours is a verdict, and quotes no source."""
        try:
            return self.mark(source, variant, answers, seed, final, pointing=pointing)
        except (ProblemError, SandboxError) as error:
            return fault_for(error)

    def _do(self, job: Job, result: type[Result]) -> Result:
        return _checked(self.backend.do(job), result)

    def _do_all(self, jobs: Sequence[Job], result: type[Result]) -> list[Result]:
        results = self._bundler.do_all(jobs) if self._bundler else map(self.backend.do, jobs)
        return [_checked(raw, result) for raw in results]


def _marking(
    source: str, variant: Variant, answers: Mapping[str, str], seed: int | None, final: bool
) -> MarkAnswers:
    return MarkAnswers(source, _bare(variant), dict(answers), seed, final)


def _checked(raw: bytes, result: type[Result]) -> Result:
    if result is Variant and len(raw) > MAX_VARIANT_BYTES:
        raise ProblemError(f"A variant is over the limit of {MAX_VARIANT_BYTES:,} bytes.")
    try:
        return msgspec.json.decode(raw, type=result)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProblemError(f"The problem gave an invalid result: {error}") from None


def _bare(variant: Variant) -> Variant:
    """Its figures can be most of its size, and no answer is read or marked by them."""
    return replace(variant, figures=(), solution_figures=())


def fault_for(error: ProblemError | SandboxError) -> Grade:
    is_problem = isinstance(error, ProblemError)
    log.error(
        "%s failed while marking", "A problem" if is_problem else "The sandbox", exc_info=error
    )
    cause = "This problem's own code failed." if is_problem else error
    return Grade("fault", message=f"We could not mark this, through no fault of yours. {cause}")
