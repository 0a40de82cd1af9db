"""Marks a coding exercise: draw the cases and run the student's code on them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gradrill_graders.code.calls import Call, Failure, Outcome
from gradrill_graders.code.choosing import clearest_failure
from gradrill_graders.code.display import show_call, show_expected, show_result
from gradrill_graders.code.execution import HarnessFailed, RunStudent
from gradrill_graders.code.explaining import named_mistakes, remarks
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.notices import notices
from gradrill_graders.code.task import Code, Group
from gradrill_graders.code.trying import Results, run_everything, try_answer
from gradrill_graders.flaws import Flaw
from gradrill_graders.reports import CaseDetail, CaseResult, GroupResult, PartGrade
from gradrill_graders.verdicts import verdict_of

_NOT_RUN = "Not run, because an earlier test stopped your program."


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
    naming: bool = False,
) -> PartGrade:
    """Cases that are not `hidden` are each shown in full.

    `naming` is for the publishing check: mistakes are named at once, and a faulty hook raises.
    """
    listing = Listing(answer)
    try:
        results = try_answer(listing, code, [group.calls for group in groups], run)
    except HarnessFailed as stopped:
        failure = stopped.failure
        message = f"Your code stopped before any test could run. {failure.message}"
        message = f"{message}\n{failure.traceback}".strip()
        return replace(_tally(id, groups, {}, {}, {}), message=message, line=failure.line)
    grade = _mark(id, groups, results, hidden=hidden)
    if results.faults and naming:
        mistakes = named_mistakes(code, results, run)
        why = remarks(code, results, _shown(results), named=bool(mistakes))
        grade = replace(grade, mistakes=mistakes or why.mistakes)
    elif results.faults and not hidden:
        with suppress(Exception):  # nothing that goes wrong in explaining may take a result away
            grade = _with_remarks(grade, code, groups, results)
    loaded = results.execution
    if not hidden and len(loaded.loading.seconds) < len(listing.statements):
        loaded = run_everything(listing, code, run)
    told = tuple(notices(listing, loaded.loading))
    return replace(grade, notices=told, printed=loaded.printed_on_load)


def _mark(id: str, groups: list[Cases], results: Results, *, hidden: bool) -> PartGrade:
    outcomes, faults = results.outcomes, results.faults
    details = {} if hidden else {call: _detail(call, outcomes[call]) for call in outcomes}
    if not faults:
        return _tally(id, groups, outcomes, faults, details)
    shown = _shown(results)
    result = outcomes[shown].result
    details[shown] = _detail(shown, outcomes[shown])
    return replace(
        _tally(id, groups, outcomes, faults, details),
        message=faults[shown],
        line=result.line if isinstance(result, Failure) else None,
    )


def _shown(results: Results) -> Call:
    return clearest_failure({call: results.outcomes[call].result for call in results.faults})


def _with_remarks(grade: PartGrade, code: Code, groups: list[Cases], results: Results) -> PartGrade:
    """An example or two would fit too many mistakes to name one."""
    why = remarks(code, results, shown := _shown(results))
    calls = (call for group in groups for call in group.calls)
    tests = zip(calls, grade.tests, grade.explained(why).tests, strict=True)
    return replace(
        grade,
        mistakes=why.mistakes,
        tests=tuple(told if call is shown else plain for call, plain, told in tests),
    )


def _detail(call: Call, outcome: Outcome) -> CaseDetail:
    detail = CaseDetail(show_call(call), show_expected(call), printed=outcome.printed)
    if isinstance(outcome.result, Failure):
        return replace(detail, traceback=outcome.result.traceback)
    return replace(detail, actual=show_result(call, outcome.result))


def _tally(
    id: str,
    groups: list[Cases],
    outcomes: dict[Call, Outcome],
    faults: dict[Call, str],
    details: dict[Call, CaseDetail],
) -> PartGrade:
    total = sum(group.weight for group in groups)
    earned, summaries, tests = 0, [], []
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
        earned += group.weight * (passed == len(results))
        summaries.append(GroupResult(group.name, group.weight / total, passed, len(results)))
        tests += results
    score = earned / total
    return PartGrade(id, verdict_of(score), score, groups=tuple(summaries), tests=tuple(tests))
