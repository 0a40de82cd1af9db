"""Is an answer fast enough? It is measured against the model solution, and not against the clock.

Each is run in a fresh process of the same kind, one straight after the other. Only processor time
counts, as the kernel reports it, so waiting for a core does not. A busy host can still slow a core
a little, so a close result is measured again, and each program is judged by its quickest run.
"""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from gradrill_graders.code.calls import Call
from gradrill_graders.code.execution import Execution, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.loading import Loading
from gradrill_graders.code.task import Code
from gradrill_graders.code.trying import results_of
from gradrill_graders.flaws import Flaw
from gradrill_graders.jobs import Reply, Run

TOO_SLOW = "The results are right, but they took too long."

_ROUNDS = 4
_CLEAR = 3  # a result that is this many times inside or outside the limit needs no second look


def slowness(
    code: Code, answer: Execution, calls: Sequence[Call], within: float, run: RunStudent
) -> str | None:
    """Why the answer is too slow, if it is. `answer` has passed these calls."""
    ours = theirs = math.inf
    for turn in range(_ROUNDS):
        ours = min(ours, seconds_for(code, Listing(code.solution), calls, run))
        theirs = min(theirs, seconds_for(code, answer.listing, calls, run, answer.loading))
        if ours == math.inf:
            raise Flaw("solution", "The solution fails a timed case.", code.line, "solution=")
        if theirs < ours * within / _CLEAR or (turn and theirs > ours * within * _CLEAR):
            break
    if theirs <= ours * within:
        return None
    if theirs == math.inf:
        return "The results were right at first, but not when they were timed."
    return (
        f"{TOO_SLOW} Your code needs {theirs / ours:.0f} times the processor time of ours, "
        f"and the most allowed is {within:g} times."
    )


def seconds_for(
    code: Code,
    listing: Listing,
    calls: Sequence[Call],
    run: RunStudent,
    loading: Loading | None = None,
) -> float:
    """The processor time of the calls alone. It is infinite unless all of them pass."""
    replies: list[Reply] = []

    def timed(request: Run, _: Callable[[], object]) -> list[Reply]:
        replies[:] = run(replace(request, timed=True), lambda: None)
        return replies

    results = results_of(Execution(listing, code, timed, code.seconds, loading), code, [calls])
    if results.faults or len(results.outcomes) < len(calls):
        return math.inf
    return max(sum(reply.processor for reply in replies[-len(calls) :]), 1e-6)
