"""Marks a coding exercise: draw the cases and run the student's code on them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from gradrill_graders.code.calls import Call, Failure, Outcome
from gradrill_graders.code.choosing import clearest_failure
from gradrill_graders.code.display import show_call, show_expected, show_result
from gradrill_graders.code.execution import Execution, HarnessFailed, Looped, RunStudent
from gradrill_graders.code.explaining import named_mistakes, remarks
from gradrill_graders.code.held_out import Scored, scores
from gradrill_graders.code.inexact import mistakes_of_chance
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.notices import notices
from gradrill_graders.code.task import Code, Group
from gradrill_graders.code.timing import slowness
from gradrill_graders.code.trying import Results, run_everything, try_answer
from gradrill_graders.flaws import Flaw
from gradrill_graders.reports import CaseDetail, CaseResult, GroupResult, PartGrade
from gradrill_graders.verdicts import verdict_of

_NOT_RUN = "Not run, because an earlier test stopped your program."
_SCRAMBLED = "# The real input is held out. What follows is from a run on a scrambled copy of it."


@dataclass(frozen=True)
class Cases:
    name: str
    weight: int
    calls: list[Call]
    within: float | None = None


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
    return Cases(group.name, group.weight, sorted(calls, key=lambda call: call.size), group.within)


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
        results, scored = _run_all(listing, code, groups, run)
    except HarnessFailed as stopped:
        failure = stopped.failure
        lead = "Your code stopped before any test could run. " * (not isinstance(stopped, Looped))
        message = f"{lead}{failure.message}\n{failure.traceback}".strip()
        return replace(_tally(id, groups, {}, {}, {}), message=message, line=failure.line)
    slow = dict(_too_slow(code, groups, results, run))
    grade = _mark(id, groups, results, slow, scored, hidden=hidden)
    exact = results.only(lambda call: call.is_exact)
    if exact.faults and naming:
        mistakes = named_mistakes(code, exact, run)
        why = remarks(code, exact, _shown(exact), named=bool(mistakes))
        grade = replace(grade, mistakes=mistakes or why.mistakes)
    elif exact.faults and not hidden:
        with suppress(Exception):  # nothing that goes wrong in explaining may take a result away
            grade = _with_remarks(grade, code, groups, exact)
    if naming and not grade.mistakes:
        grade = replace(grade, mistakes=mistakes_of_chance(code, results, run))
    loaded = results.execution
    if not hidden and len(loaded.loading.seconds) < len(listing.statements):
        loaded = run_everything(listing, code, run)
    told = (*grade.notices, *notices(listing, loaded.loading))
    return replace(grade, notices=told, printed=loaded.printed_on_load)


def _run_all(
    listing: Listing, code: Code, groups: list[Cases], run: RunStudent
) -> tuple[Results, dict[Call, Scored]]:
    held = [group.calls for group in groups if group.calls[0].scale]
    if others := [group.calls for group in groups if not group.calls[0].scale]:
        results = try_answer(listing, code, others, run)
    else:
        results = Results(Execution(listing, code, run, code.seconds), {}, {})
    return results, scores(listing, code, held, run, results.execution.seconds_left) if held else {}


def _too_slow(
    code: Code, groups: list[Cases], results: Results, run: RunStudent
) -> Iterator[tuple[Call, str]]:
    for group in groups:
        passed = (call in results.outcomes and call not in results.faults for call in group.calls)
        if group.within and all(passed):
            why = slowness(code, results.execution, group.calls, group.within, run)
            yield from [(group.calls[-1], why)] if why else []


def _mark(
    id: str,
    groups: list[Cases],
    results: Results,
    slow: dict[Call, str],
    scored: dict[Call, Scored],
    *,
    hidden: bool,
) -> PartGrade:
    """The failure that is shown is of the plainest kind that there is."""
    outcomes, short = results.outcomes, {c: s.message for c, s in scored.items() if s.share < 1}
    faults = results.faults | slow | short
    shares = {call: float(call not in faults) for call in outcomes}
    shares |= {call: found.share for call, found in scored.items()}
    details = {} if hidden else {call: _detail(call, outcomes[call]) for call in outcomes}
    shown, outcome = next(iter(faults), None), None
    if results.faults:
        exact = results.only(lambda call: call.is_exact)
        outcome = outcomes[shown := _shown(exact if exact.faults else results)]
        details[shown] = _detail(shown, outcome)
    elif shown in scored and (outcome := scored[shown].outcome):
        traceback = outcome.result.traceback if isinstance(outcome.result, Failure) else ""
        details[shown] = CaseDetail(_SCRAMBLED, "", traceback=traceback, printed=outcome.printed)
    others = (
        f"{group.name}: {message}"
        for group in groups
        for call in group.calls
        if call is not shown
        and (message := scored[call].message if call in scored else slow.get(call))
    )
    return replace(
        _tally(id, groups, shares, faults, details),
        message=faults[shown] if shown else "",
        line=outcome.result.line if outcome and isinstance(outcome.result, Failure) else None,
        notices=tuple(others),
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
    shares: dict[Call, float],
    faults: dict[Call, str],
    details: dict[Call, CaseDetail],
) -> PartGrade:
    """`shares` has each case that was run, and how much of its marks it earned."""
    total = sum(group.weight for group in groups)
    earned, summaries, tests = 0.0, [], []
    for group in groups:
        results = [
            CaseResult(
                f"{group.name}, case {number}" if len(group.calls) > 1 else group.name,
                group.name,
                "skipped" if call not in shares else "failed" if call in faults else "passed",
                faults.get(call, "" if call in shares else _NOT_RUN),
                details.get(call),
            )
            for number, call in enumerate(group.calls, 1)
        ]
        passed = sum(result.status == "passed" for result in results)
        own = [shares.get(call, 0) for call in group.calls]
        earned += group.weight * (sum(own) / len(own) if group.calls[0].scale else min(own))
        summaries.append(GroupResult(group.name, group.weight / total, passed, len(results)))
        tests += results
    score = earned / total
    return PartGrade(id, verdict_of(score), score, groups=tuple(summaries), tests=tuple(tests))
