"""Runs an answer on its cases, with no more of its file than it takes.

Python can change things in ways that no reading shows: a library's setting, an alias, `setattr`. So
an answer that fails with only what it seems to need is given one failing case again, with the rest
of its file run briefly. If that makes a difference, it is tried in full that way too.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.diagnosis import same_results
from gradrill_graders.code.execution import Execution, HarnessFailed, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.loading import Loading
from gradrill_graders.code.needs import Needs
from gradrill_graders.code.obstacles import CannotRun
from gradrill_graders.code.task import Code
from gradrill_graders.verdicts import Unreadable

_SECONDS_FOR_THE_REST = 0.5  # in all, of what the answer does not seem to need
_SECONDS_TO_PRINT = 0.5  # for each statement, when the examples are run
_OBSTACLES = (Unreadable, HarnessFailed, CannotRun)


@dataclass(frozen=True)
class Results:
    execution: Execution
    outcomes: dict[Call, Outcome]
    faults: dict[Call, str]  # why each call that failed did, smallest first
    seconds: float = 0  # that the calls took

    def only(self, keep: Callable[[Call], bool]) -> "Results":
        outcomes = {call: found for call, found in self.outcomes.items() if keep(call)}
        faults = {call: fault for call, fault in self.faults.items() if keep(call)}
        return Results(self.execution, outcomes, faults, self.seconds)

    @property
    def merit(self) -> tuple[int, int]:
        """How many calls passed, and how many returned."""
        returned = sum(not isinstance(found.result, Failure) for found in self.outcomes.values())
        return len(self.outcomes) - len(self.faults), returned


def try_answer(
    listing: Listing,
    code: Code,
    groups: Sequence[Sequence[Call]],
    run: RunStudent,
    seconds_in_all: float = math.inf,
) -> Results:
    lean = Execution(listing, code, run, code.seconds)
    lean.seconds_left = min(seconds_in_all, code.seconds_in_all)
    try:
        results = results_of(lean, code, groups)
    except (Unreadable, HarnessFailed):
        if wide := _with_the_rest(lean, code, groups, run, groups[0][0], None):
            return wide
        raise
    # A second run of a scored case would be a second chance at its score.
    faulty = (c for c in results.faults if not c.scale or _has_failed(results.outcomes[c]))
    call = next(faulty, None)
    if not call or stopped_the_program(results.outcomes[call].result):
        return results
    wide = _with_the_rest(lean, code, groups, run, call, results.outcomes[call])
    return wide if wide and wide.merit > results.merit else results


def run_everything(listing: Listing, code: Code, run: RunStudent) -> Execution:
    """For what the file prints, in a process of its own so that it cannot touch a result."""
    seconds = dict.fromkeys(listing.statements, _SECONDS_TO_PRINT)
    execution = Execution(listing, code, run, code.seconds, Loading(Needs(), seconds))
    execution.seconds_left = code.seconds
    execution.load_only()
    return execution


def _with_the_rest(
    lean: Execution,
    code: Code,
    groups: Sequence[Sequence[Call]],
    run: RunStudent,
    call: Call,
    before: Outcome | None,
) -> Results | None:
    loading = lean.loading.widened(lean.listing.statements, code.seconds)
    more_time = code.seconds * bool(lean.loading.stopped - loading.stopped)
    if len(loading.seconds) == len(lean.loading.seconds) and not more_time:
        return None
    wide = Execution(lean.listing, code, run, code.seconds, loading)
    used = code.seconds_in_all - lean.seconds_left
    wide.seconds_left = min(used + more_time + _SECONDS_FOR_THE_REST, code.seconds_in_all)
    with suppress(*_OBSTACLES):
        after = wide.outcomes([[call]]).get(call)
        if after and (not before or _differs(code, call, before, after)):
            wide.seconds_left = code.seconds_in_all
            return results_of(wide, code, groups)
    return None


def _has_failed(outcome: Outcome) -> bool:
    return isinstance(outcome.result, Failure)


def _differs(code: Code, call: Call, before: Outcome, after: Outcome) -> bool:
    if isinstance(after.result, Failure):
        return False
    if isinstance(before.result, Failure) or not fault_in(call, after.result, code.compare):
        return True
    if not call.is_exact:
        return False
    with suppress(Exception):  # an author's `canonical` may fail on a wrong result
        return not same_results(code, call, before.result, after.result)
    return False


def results_of(execution: Execution, code: Code, groups: Sequence[Sequence[Call]]) -> Results:
    had = execution.seconds_left
    outcomes, faults = execution.outcomes(groups), {}
    for call, outcome in outcomes.items():
        result = outcome.result
        fault = (
            result.message if isinstance(result, Failure) else fault_in(call, result, code.compare)
        )
        if fault:
            faults[call] = fault
    faults = dict(sorted(faults.items(), key=lambda fault: fault[0].size))
    return Results(execution, outcomes, faults, had - execution.seconds_left)
