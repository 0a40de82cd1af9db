"""Explains an answer to an exercise that may have cases with no one right result.

Scored cases are never explained, as an explanation is worked out from what was expected. Random
results name a mistake if their spread cannot be told apart from that of its wrong solution's.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gradrill_graders.code.bench import Budget
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import TOLERANCE, fault_in
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.explaining import explain_code
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.programs import Program
from gradrill_graders.code.sampling import CHANCE, PILOT_DRAWS, unlike
from gradrill_graders.code.task import Code
from gradrill_graders.code.timing import TOO_SLOW
from gradrill_graders.code.trying import Results, try_answer
from gradrill_graders.code.values import Plain
from gradrill_graders.reports import Explanation, PartGrade
from gradrill_graders.verdicts import Diagnosis

_MANY = 500


def explain_answer(
    code: Code,
    answer: str,
    groups: Sequence[Sequence[Call]],
    grade: PartGrade,
    run: RunStudent,
    fresh: Callable[[], list[Call]] | None,
) -> Explanation:
    """As `explain_code`, which is given the exact cases. Lines are looked for in one file only."""
    tests = dict(zip((call for group in groups for call in group), grade.tests, strict=False))
    wrong = [c for c, t in tests.items() if t.status == "failed" and TOO_SLOW not in t.message]
    why = Explanation()
    with suppress(Exception):  # the budget may run out
        listing = Listing(answer)
        if any(call.is_exact for call in wrong):
            exact = [group for group in groups if group[0].is_exact]
            marked = replace(grade, tests=tuple(t for call, t in tests.items() if call.is_exact))
            why = explain_code(code, answer, exact, marked, run, None if listing.modules else fresh)
        unscored = [call for call in wrong if not call.scale]
        if code.bugs and not why.mistakes and _may_be_chance(code, unscored):
            run = Budget(run).run
            results = try_answer(listing, code, [g for g in groups if not g[0].scale], run)
            why = replace(why, mistakes=mistakes_of_chance(code, results, run))
    return why


def mistakes_of_chance(code: Code, results: Results, run: RunStudent) -> tuple[Diagnosis, ...]:
    calls = sorted(results.outcomes, key=lambda call: call not in results.faults)
    for bug in code.bugs if _may_be_chance(code, results.faults) else ():
        for program in (Program(code, source, run) for source in bug.sources):
            pairs = zip(calls, program.results(calls), strict=True)
            if all(_alike(code, program, call, results, ours) for call, ours in pairs):
                return (bug.diagnosis,)
    return ()


def _may_be_chance(code: Code, failed: Collection[Call]) -> bool:
    """An author's own `compare` can test a random result too, if it has entries enough."""
    compares = code.compare and not code.canonical
    return bool(failed) and all(
        call.draws or (compares and not call.has_fields and np.size(call.expected) >= _MANY)
        for call in failed
    )


def _alike(
    code: Code, program: Program, call: Call, results: Results, ours: Plain | Failure
) -> bool:
    theirs = results.outcomes[call].result
    if not call.draws:
        if isinstance(ours, Failure) or fault_in(call, ours, code.compare) != results.faults.get(
            call
        ):
            return False
        if call not in results.faults:
            return True
    if not isinstance(theirs, np.ndarray) or not isinstance(ours, np.ndarray):
        return False
    if theirs.shape != ours.shape or not np.isfinite([theirs, ours]).all():
        return False
    if not call.draws:  # then its entries are the sample, as long as it is random at all
        if not isinstance(again := next(program.results([call])), np.ndarray):
            return False
        pilot, theirs, ours = again.ravel(), theirs.ravel(), ours.ravel()
        return not np.array_equal(pilot, ours) and not unlike(
            theirs, ours, pilot, CHANCE, TOLERANCE
        )
    rest = slice(PILOT_DRAWS, None)
    return not unlike(theirs[rest], ours[rest], ours[:PILOT_DRAWS], CHANCE, TOLERANCE)
