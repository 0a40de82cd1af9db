"""Marks a coding exercise: draw the cases, run the student's code on them, explain what failed."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.choosing import clearest_failure
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.diagnosis import Evidence, diagnose, same_results
from gradrill_graders.code.display import show_call, show_expected, show_result
from gradrill_graders.code.execution import Execution, HarnessFailed, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.notices import notices
from gradrill_graders.code.task import Code, Group
from gradrill_graders.code.trying import Results, run_everything, try_answer
from gradrill_graders.flaws import Flaw
from gradrill_graders.reports import CaseDetail, CaseResult, GroupResult, PartGrade
from gradrill_graders.verdicts import Diagnosis, verdict_of

_NOT_RUN = "Not run, because an earlier test stopped your program."
_UNREPEATABLE = Diagnosis(
    "unrepeatable",
    "The same input gives a different result when it is run again on its own. Your code depends on "
    "random numbers, or keeps something from one call to the next.",
)


@dataclass(frozen=True)
class Cases:
    name: str
    weight: int
    calls: list[Call]


def draw_cases(code: Code, seed: int | None, place: int) -> list[Cases]:
    """With no seed, the statement's examples. `place` is that of the part in its question."""
    if seed is None:
        return [Cases(f"Example {n}", 1, [call]) for n, call in enumerate(code.examples, 1)]
    # The place also keeps these cases apart from a variant drawn with this seed.
    streams = np.random.default_rng([seed, place + 1]).spawn(len(code.groups))
    groups = list(map(_drawn, code.groups, streams))
    if not sum(group.weight for group in groups) or not all(group.calls for group in groups):
        message = "A coding exercise needs cases that carry marks, and no empty group."
        raise Flaw("runs", message, code.line)
    return groups


def _drawn(group: Group, rng: np.random.Generator) -> Cases:
    drawn: object = group.draw(rng)
    calls = list(drawn) if isinstance(drawn, Iterable) else None
    if calls is None or not all(isinstance(call, Call) for call in calls):
        raise Flaw("runs", f"“{group.name}” must `yield` a Call for each case.", group.line)
    return Cases(group.name, group.weight, sorted(calls, key=lambda call: call.size))


def mark_code(
    id: str,
    code: Code,
    answer: str,
    groups: list[Cases],
    run: RunStudent,
    *,
    hidden: bool = True,
    strict: bool = False,
) -> PartGrade:
    """Cases that are not `hidden` are each shown in full. If `strict`, a faulty hook raises."""
    listing = Listing(answer)
    try:
        results = try_answer(listing, code, [group.calls for group in groups], run)
    except HarnessFailed as stopped:
        failure = stopped.failure
        message = f"Your code stopped before any test could run. {failure.message}"
        message = f"{message}\n{failure.traceback}".strip()
        return replace(_tally(id, groups, {}, {}, {}), message=message, line=failure.line)
    grade = _mark(id, code, groups, results, run, hidden=hidden, strict=strict)
    loaded = results.execution
    if not hidden and len(loaded.loading.seconds) < len(listing.statements):
        loaded = run_everything(listing, code, run)
    told = tuple(notices(listing, loaded.loading))
    return replace(grade, notices=told, printed=loaded.printed_on_load)


def _mark(
    id: str,
    code: Code,
    groups: list[Cases],
    results: Results,
    run: RunStudent,
    *,
    hidden: bool,
    strict: bool,
) -> PartGrade:
    execution, outcomes, faults = results.execution, results.outcomes, results.faults
    details = {} if hidden else {call: _detail(call, outcomes[call]) for call in outcomes}
    if not faults:
        return _tally(id, groups, outcomes, faults, details)

    shown = clearest_failure({call: outcomes[call].result for call in faults})
    result, largest = outcomes[shown].result, list(faults)[-1]
    details[shown] = _detail(shown, outcomes[shown])
    mistakes: tuple[Diagnosis, ...] = ()
    # The mark is settled. Nothing that goes wrong in explaining it may take it away.
    with nullcontext() if strict else suppress(Exception):
        if hidden:  # an example or two would fit too many mistakes to name one
            mistakes = _diagnoses(code, outcomes, faults, run)
        if not mistakes and _is_unrepeatable(code, largest, outcomes[largest], execution):
            mistakes = (_UNREPEATABLE,)
        elif not isinstance(result, Failure):
            astray = _first_wrong_stage(code, shown, execution)
            details[shown] = replace(details[shown], astray=astray)
    return replace(
        _tally(id, groups, outcomes, faults, details),
        message=faults[shown],
        line=result.line if isinstance(result, Failure) else None,
        mistakes=mistakes,
    )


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
    if isinstance(outcome.result, Failure):
        return True
    if code.compare and not code.canonical:
        return False  # right answers may differ from run to run too, for all that we can tell
    return not same_results(code, call, again.result, outcome.result)


def _first_wrong_stage(code: Code, call: Call, execution: Execution) -> str:
    stages = list(code.stages(*call.arguments)) if code.stages else []
    outcomes = execution.outcomes([[stage for _, stage in stages]])
    for name, stage in stages:
        if stage not in outcomes or isinstance(result := outcomes[stage].result, Failure):
            break
        if fault_in(stage, result, code.compare):
            expected, actual = show_expected(stage), show_result(stage, result)
            lead = f"Your run first goes wrong in {name}. After it we expect"
            if "\n" in expected + actual:
                return f"{lead}\n{expected}\nand you have\n{actual}"
            return f"{lead} {expected}, and you have {actual}."
    return ""


def _diagnoses(
    code: Code, outcomes: dict[Call, Outcome], faults: dict[Call, str], run: RunStudent
) -> tuple[Diagnosis, ...]:
    found = []
    for function in code.functions:
        evidence = [
            Evidence(call, outcome.result, passed=call not in faults)
            for call, outcome in outcomes.items()
            if call.reference is function
        ]
        if not all(case.passed for case in evidence):
            found.append(diagnose(code, evidence, run))
    return tuple(dict.fromkeys(filter(None, found)))


def _tally(
    id: str,
    groups: list[Cases],
    outcomes: dict[Call, Outcome],
    faults: dict[Call, str],
    details: dict[Call, CaseDetail],
) -> PartGrade:
    total = sum(group.weight for group in groups)
    score, summaries, tests = Fraction(0), [], []
    for group in groups:
        results = [
            CaseResult(
                f"{group.name}, case {number}" if len(group.calls) > 1 else group.name,
                group.name,
                "skipped" if call not in outcomes else "failed" if call in faults else "passed",
                faults.get(call, "" if call in outcomes else _NOT_RUN),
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
