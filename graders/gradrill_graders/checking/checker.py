"""Runs the publishing check, in processes of its own that give way to those that grade."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from gradrill_graders.checking.report import MUTANT_SEEDS, Finding, Inspection, Report
from gradrill_graders.jobs import Inspect, ProblemError
from gradrill_graders.judging.backend import LOW_PRIORITY, LocalBackend
from gradrill_graders.judging.grader import Backend, Grader

SEEDS = 100
_MISTAKE_ROUNDS = 3  # every seed shows that a wrong solution fails, and these that it is named
_MAX_WRONG_SOLUTIONS = 1000
_MIN_SEEDS_FOR_VARIETY = 5
_ALWAYS = 15  # redraws, with none kept
_THREADS = min(os.cpu_count() or 1, 4)

# Is told how many steps are done, and of how many. It may raise, to abandon the check.
Progress = Callable[[int, int], object]


class Checker(Grader):
    def __init__(self, backend: Backend | None = None) -> None:
        super().__init__(backend or LocalBackend(niceness=LOW_PRIORITY))

    def check(
        self,
        source: str,
        seeds: int = SEEDS,
        progress: Progress = lambda *_: None,
        seconds: float = math.inf,
    ) -> Report:
        """Tries seeds from 0 up. Raises SandboxError if the host, not the problem, is at fault."""
        deadline = time.monotonic() + seconds
        # The first step also says which of so many seeds only repeat another.
        first = self._inspect(Inspect(source, "variant", 0, seeds))
        if first.fixed:
            seeds = 1
        wrong, mutants = (
            min(n, _MAX_WRONG_SOLUTIONS) for n in (first.wrong_solutions, first.mutants)
        )
        repeats = dict(first.repeats)
        steps = [Inspect(source, "variant", n) for n in range(1, seeds) if n not in repeats]
        steps += [
            Inspect(source, "mistake", (number + turn * max(seeds // 3, 1)) % seeds, number)
            for turn in range(min(_MISTAKE_ROUNDS, -(-seeds // 10)))
            for number in range(wrong)
        ]
        steps += [
            Inspect(source, "mutant", min(seeds, MUTANT_SEEDS) - 1, n) for n in range(mutants)
        ]

        variants, findings = [first], list(first.findings)
        with closing(self._inspect_all(steps)) as inspections:
            for done, step in enumerate(steps, 1):
                progress(done, len(steps) + 1)
                if overdue := time.monotonic() > deadline:
                    message = f"The check took over {seconds / 60:g} minutes. Use smaller cases."
                    findings.append(Finding("error", "runs", message))
                if overdue or _has_errors(variants[-1].findings):
                    wrong = mutants = 0
                    break
                findings += (inspection := next(inspections)).findings
                if step.step == "variant":
                    variants.append(inspection)
        distinct = len({variant.question for variant in variants})
        if not _has_errors(variants[-1].findings):
            by_seed = {variant.seed: variant for variant in variants}
            variants += [by_seed[n] for n in repeats.values() if n in by_seed]
            findings += (*_sameness(variants, distinct), *_lost_forms(variants))
        return Report(
            not _has_errors(findings), len(variants), distinct, wrong, mutants, _once(findings)
        )

    def _inspect_all(self, steps: Sequence[Inspect]) -> Generator[Inspection, None, None]:
        threads = ThreadPoolExecutor(_THREADS, "check")
        try:
            yield from threads.map(self._inspect, steps)
        finally:
            threads.shutdown(cancel_futures=True)

    def _inspect(self, step: Inspect) -> Inspection:
        try:
            return self._do(step, Inspection)
        except ProblemError as error:
            if step.step == "mutant":  # it is meant to be broken, and was caught
                return Inspection(())
            return Inspection((Finding("error", "runs", error.message, step.seed, error.line),))


def _has_errors(findings: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _sameness(variants: Sequence[Inspection], distinct: int) -> Iterator[Finding]:
    seeds, line = len(variants), variants[0].draw_line
    if seeds < _MIN_SEEDS_FOR_VARIETY:
        return
    first: dict[str, Inspection] = {}
    for variant in variants:
        if (twin := first.setdefault(variant.question, variant)).keys != variant.keys:
            message = (
                f"Seeds {twin.seed} and {variant.seed} show the same question but have different "
                "keys. Does the text leave out a value that the answer depends on?"
            )
            yield Finding("error", "varied", message, variant.seed, line)
            return
    if all(variant.written for variant in variants):
        return  # a derivation or an explanation is worth doing again as it is
    answers = {(variant.keys, variant.cases) for variant in variants}
    if not variants[0].drawn:
        return  # it is not meant to vary
    if distinct == len(answers) == 1:
        message = (
            f"All {seeds} seeds give the same question. Draw numbers that it shows, or remove "
            "`draw` to publish it as it is."
        )
        yield Finding("error", "varied", message, line=line)
    elif len(answers) == 1:
        message = f"The question varies, but all {seeds} seeds have the same answers."
        yield Finding("error", "varied", message, line=line)
    elif distinct < min(seeds, SEEDS) / 5:
        advice = " Draw a worked example for `with_examples`." * bool(variants[0].cases)
        message = f"Of {seeds} seeds' questions, only {distinct} read differently.{advice}"
        yield Finding("warning", "varied", message, line=line)


def _lost_forms(variants: Sequence[Inspection]) -> Iterator[Finding]:
    kept = {form for variant in variants for form in variant.forms}
    for form, count in Counter(form for variant in variants for form in variant.redrawn).items():
        if form not in kept and count >= _ALWAYS:
            message = (
                f"No student will get {form}: it was redrawn all {count} times, because a mistake "
                "gave the key or the same as another."
            )
            yield Finding("warning", "varied", message, line=variants[0].draw_line)


def _once(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Errors first, and each only for the first seed that shows it."""
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault((finding.rule, finding.line, finding.message), finding)
    return tuple(sorted(first.values(), key=lambda finding: (finding.severity, finding.line or 0)))
