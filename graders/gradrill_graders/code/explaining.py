"""Explains code that has been marked wrong. It is a job of its own, which no mark waits for."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from gradrill_graders.code.bench import Budget
from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.choosing import clearest_failure
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.diagnosis import Evidence, diagnose, same_results
from gradrill_graders.code.display import show_expected, show_result
from gradrill_graders.code.edits import COMMON, PLAUSIBLE, RARE
from gradrill_graders.code.execution import AT_THE_TIME_LIMIT, Execution, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.lookalikes import Lookalikes
from gradrill_graders.code.patterns import pattern_in
from gradrill_graders.code.repair import Repair
from gradrill_graders.code.slices import lines_of_wrong_results
from gradrill_graders.code.task import Code
from gradrill_graders.code.trying import Results, try_answer
from gradrill_graders.reports import CaseResult, Explanation, PartGrade, Pointer
from gradrill_graders.verdicts import Diagnosis

_SECONDS_TO_REPEAT = 2.0
_UNREPEATABLE = Diagnosis(
    "unrepeatable",
    "The same input gives a different result when it is run again on its own. Your code depends on "
    "random numbers, or keeps something from one call to the next.",
)


def explain_code(
    code: Code,
    answer: str,
    groups: Sequence[Sequence[Call]],
    grade: PartGrade,
    run: RunStudent,
    fresh: Callable[[], list[Call]] | None,
) -> Explanation:
    """`grade` is what the answer got on these cases. Pointing to a line takes `fresh` ones too."""
    why, budget = Explanation(), Budget(run)
    with suppress(Exception):  # the budget may run out, or an author's hook fail on a wrong result
        tests = dict(zip((call for group in groups for call in group), grade.tests, strict=True))
        results = _repeated(Listing(answer), code, groups, tests, budget.run)
        why = replace(why, mistakes=named_mistakes(code, results, budget.run))
        shown = next(call for call, test in tests.items() if test.detail)
        told = remarks(code, results, shown, named=bool(why.mistakes))
        why = replace(why, mistakes=why.mistakes or told.mistakes, astray=told.astray)
        patterns = (pattern_in(code, evidence) for evidence in _by_function(code, results))
        why = replace(why, pattern=" ".join(filter(None, patterns)))
        evidence = next(_by_function(code, results))  # later functions tend to build on the first
        failed = sorted((case for case in evidence if not case.passed), key=lambda c: c.call.size)
        probe = clearest_failure({case.call: case.result for case in failed})
        alike = Lookalikes(code, evidence, probe, budget)
        why = replace(why, mistakes=why.mistakes or alike.free(0.15))
        is_one_slip = bool(why.mistakes)
        why = replace(why, mistakes=why.mistakes or alike.in_part(0.25))
        repair = Repair(code, results, probe, budget, fresh) if fresh else None
        if repair and (pointers := _likely_pointers(repair)):
            return replace(why, pointers=tuple(pointers))
        why = replace(why, mistakes=why.mistakes or alike.pair(budget.spent + 0.15))
        if not why.mistakes and (slip := alike.far_fetched(0.75)):
            why, is_one_slip = replace(why, mistakes=slip), True
        if repair:
            known = partial(alike.known, () if is_one_slip else why.mistakes)
            pointers = _other_pointers(repair, known, is_one_slip=is_one_slip)
            why = replace(why, pointers=tuple(pointers or lines_of_wrong_results(code, results)))
    return why


def _likely_pointers(repair: Repair) -> list[Pointer]:
    return repair.with_one_edit(COMMON, 0.5) or repair.with_one_edit(PLAUSIBLE, 0.55)


def _other_pointers(
    repair: Repair, known: Callable[[float], Mapping[Hashable, float]], *, is_one_slip: bool
) -> list[Pointer]:
    """The likeliest searches come first, and each stops at its own share of the budget."""
    return (
        (is_one_slip and repair.with_one_edit(RARE, 0.75))
        or repair.with_two_edits(known(0.8), 0.8, thoroughly=False)
        or repair.with_one_edit(RARE, 0.85)
        or repair.with_two_edits(known(0.85), 0.9, thoroughly=True)
        or repair.in_part(1)
    )


def _repeated(
    listing: Listing,
    code: Code,
    groups: Sequence[Sequence[Call]],
    tests: dict[Call, CaseResult],
    run: RunStudent,
) -> Results:
    """The results that were marked. A case that ran out of time is not waited for again."""
    late = {call: t.message for call, t in tests.items() if AT_THE_TIME_LIMIT in t.message}
    ran = [[c for c in group if tests[c].status != "skipped" and c not in late] for group in groups]
    results = try_answer(listing, code, list(filter(None, ran)), run, _SECONDS_TO_REPEAT)
    # What runs out of time now was cut short by our own limit, and shows nothing.
    cut = {call for call, fault in results.faults.items() if AT_THE_TIME_LIMIT in fault}
    outcomes = {call: found for call, found in results.outcomes.items() if call not in cut}
    outcomes |= {call: Outcome(Failure("time", text)) for call, text in late.items()}
    faults = [fault for fault in (results.faults | late).items() if fault[0] in outcomes]
    faults.sort(key=lambda fault: fault[0].size)
    return Results(results.execution, outcomes, dict(faults), results.seconds)


def remarks(code: Code, results: Results, shown: Call, *, named: bool = False) -> Explanation:
    """What can be said from running one or two calls again."""
    largest = list(results.faults)[-1]
    if not named and _is_unrepeatable(code, largest, results.outcomes[largest], results.execution):
        return Explanation((_UNREPEATABLE,))
    if isinstance(results.outcomes[shown].result, Failure):
        return Explanation()
    return Explanation(astray=_first_wrong_stage(code, shown, results.execution))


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


def named_mistakes(code: Code, results: Results, run: RunStudent) -> tuple[Diagnosis, ...]:
    found = (diagnose(code, evidence, run) for evidence in _by_function(code, results))
    return tuple(dict.fromkeys(filter(None, found)))


def _by_function(code: Code, results: Results) -> Iterator[list[Evidence]]:
    """The cases of each function that failed any."""
    for function in code.functions:
        evidence = [
            Evidence(call, outcome.result, passed=call not in results.faults)
            for call, outcome in results.outcomes.items()
            if call.reference is function
        ]
        if not all(case.passed for case in evidence):
            yield evidence
