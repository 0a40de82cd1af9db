"""Marks a coding exercise: draw the cases, run the student's code on them, explain what failed."""

import inspect
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from numpy.random import Generator

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.diagnosis import Evidence, diagnose, same_results
from gradrill_graders.code.display import show_call, show_expected, show_result
from gradrill_graders.code.execution import Execution, LoadFailed, RunStudent
from gradrill_graders.code.script import Script
from gradrill_graders.code.task import Code
from gradrill_graders.reports import CaseDetail, CaseResult, GroupResult, PartGrade
from gradrill_graders.verdicts import Diagnosis, verdict_of

_NOT_RUN = "Not run, because an earlier test stopped your program."
_UNREPEATABLE = Diagnosis(
    "unrepeatable",
    "The same input gives a different result when it is run again on its own. Your code depends on "
    "random numbers, or keeps something from one call to the next.",
)


@dataclass(frozen=True)
class _Cases:
    name: str
    weight: int
    calls: list[Call]


def mark_code(
    id: str, code: Code, answer: str, rng: Generator | None, run: RunStudent
) -> PartGrade:
    """With no `rng`, runs the statement's examples and shows each one in full."""
    script = Script(answer)
    groups = _draw(code, rng)
    signatures = {f.__name__: list(inspect.signature(f).parameters) for f in code.functions}
    execution = Execution(script, signatures, code.libraries, code.seconds, run)
    try:
        grade = _mark(id, code, groups, execution, hidden=rng is not None)
    except LoadFailed as stopped:
        failure = stopped.failure
        message = f"Your file stopped before any test could run. {failure.message}"
        message = f"{message}\n{failure.traceback}".strip()
        grade = replace(_tally(id, groups, {}, {}), message=message, line=failure.line)
    return replace(grade, notices=script.notices(), printed=execution.printed_on_load)


def _mark(
    id: str, code: Code, groups: list[_Cases], execution: Execution, *, hidden: bool
) -> PartGrade:
    outcomes = execution.outcomes([group.calls for group in groups])
    faults = {call: _fault(code, call, outcome) for call, outcome in outcomes.items()}
    failed = sorted((call for call in faults if faults[call]), key=lambda call: call.size)
    details = {call: _detail(call, outcomes[call]) for call in (failed[:1] if hidden else outcomes)}
    if not failed:
        return _tally(id, groups, faults, details)

    smallest, result = failed[0], outcomes[failed[0]].result
    mistakes: tuple[Diagnosis, ...] = ()
    # The mark is settled. Nothing that goes wrong in explaining it may take it away.
    with suppress(Exception):
        if hidden:  # an example or two would fit too many mistakes to name one
            mistakes = _diagnoses(code, outcomes, faults)
        if not mistakes and _is_unrepeatable(code, failed[-1], outcomes[failed[-1]], execution):
            mistakes = (_UNREPEATABLE,)
        elif not isinstance(result, Failure):
            astray = _first_wrong_stage(code, smallest, execution)
            details[smallest] = replace(details[smallest], astray=astray)
    return replace(
        _tally(id, groups, faults, details),
        message=faults[smallest] or "",
        line=result.line if isinstance(result, Failure) else None,
        mistakes=mistakes,
    )


def _draw(code: Code, rng: Generator | None) -> list[_Cases]:
    if rng is None:
        groups = [_Cases(f"Example {n}", 1, [call]) for n, call in enumerate(code.examples, 1)]
    else:
        groups = [
            _Cases(group.name, group.weight, sorted(group.draw(stream), key=lambda call: call.size))
            for group, stream in zip(code.groups, rng.spawn(len(code.groups)), strict=True)
        ]
    if not sum(group.weight for group in groups) or not all(group.calls for group in groups):
        raise ValueError("A coding exercise needs cases that carry marks, and no empty group.")
    return groups


def _fault(code: Code, call: Call, outcome: Outcome) -> str | None:
    if isinstance(outcome.result, Failure):
        return outcome.result.message
    return fault_in(call, outcome.result, code.compare)


def _detail(call: Call, outcome: Outcome) -> CaseDetail:
    detail = CaseDetail(show_call(call), show_expected(call), printed=outcome.printed)
    if isinstance(outcome.result, Failure):
        return replace(detail, traceback=outcome.result.traceback)
    return replace(detail, actual=show_result(call, outcome.result))


def _is_unrepeatable(code: Code, call: Call, outcome: Outcome, execution: Execution) -> bool:
    """Does the call give something else when it is the first in its process?"""
    if stopped_the_program(outcome.result):
        return False
    again = execution.outcomes([[call]]).get(call)
    if not again or isinstance(again.result, Failure):
        return False
    return isinstance(outcome.result, Failure) or not same_results(
        code, call, again.result, outcome.result
    )


def _first_wrong_stage(code: Code, call: Call, execution: Execution) -> str:
    stages = list(code.stages(*call.arguments)) if code.stages else []
    outcomes = execution.outcomes([[stage for _, stage in stages]])
    for name, stage in stages:
        if stage not in outcomes or isinstance(result := outcomes[stage].result, Failure):
            break
        if fault_in(stage, result, code.compare):
            return (
                f"Your run first goes wrong in {name}. After it we expect "
                f"{show_expected(stage)}, and you have {show_result(stage, result)}."
            )
    return ""


def _diagnoses(
    code: Code, outcomes: dict[Call, Outcome], faults: dict[Call, str | None]
) -> tuple[Diagnosis, ...]:
    found = []
    for function in code.functions:
        evidence = [
            Evidence(call, outcome.result, passed=not faults[call])
            for call, outcome in outcomes.items()
            if call.reference is function
        ]
        if not all(case.passed for case in evidence):
            found.append(diagnose(code, evidence))
    return tuple(filter(None, found))


def _tally(
    id: str, groups: list[_Cases], faults: dict[Call, str | None], details: dict[Call, CaseDetail]
) -> PartGrade:
    total = sum(group.weight for group in groups)
    score, summaries, tests = Fraction(0), [], []
    for group in groups:
        results = [
            CaseResult(
                f"{group.name}, case {number}" if len(group.calls) > 1 else group.name,
                group.name,
                "skipped" if call not in faults else "failed" if faults[call] else "passed",
                faults.get(call, _NOT_RUN) or "",
                details.get(call),
            )
            for number, call in enumerate(group.calls, 1)
        ]
        passed = sum(result.status == "passed" for result in results)
        score += Fraction(group.weight, total) * (passed == len(results))
        summaries.append(GroupResult(group.name, group.weight / total, passed, len(results)))
        tests += results
    verdict = verdict_of(float(score))
    return PartGrade(id, verdict, float(score), groups=tuple(summaries), tests=tuple(tests))
