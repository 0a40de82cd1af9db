"""Runs the cases that are scored on held-out data, and keeps that data out of the feedback.

The truth never leaves the judge. But one submission's training rows may be the next one's test
rows, and code can put what it is given into its output, an error or even a shape. So these cases
have a process of their own, and nothing that it says is shown. If it fails, the call is made again
on scrambled data, and it is that failure which the student sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gradrill_graders.code.calls import Call, Failure, Outcome, stopped_the_program
from gradrill_graders.code.comparison import Malformed, score_of
from gradrill_graders.code.execution import HarnessFailed, RunStudent
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.obstacles import CannotRun
from gradrill_graders.code.tables import is_from_pandas
from gradrill_graders.code.task import Code
from gradrill_graders.code.trying import try_answer
from gradrill_graders.code.values import Tensor
from gradrill_graders.verdicts import Unreadable

_UNTOLD = "This test's data is held out, so no more can be shown."


@dataclass(frozen=True)
class Scored:
    """All that may be shown of one case. `outcome` is from the scrambled data."""

    share: float
    message: str
    outcome: Outcome | None = None


def scores(
    listing: Listing, code: Code, groups: Sequence[Sequence[Call]], run: RunStudent, seconds: float
) -> dict[Call, Scored]:
    """Raises as `try_answer` does, but only for what happens on scrambled data too."""
    try:
        outcomes = try_answer(listing, code, groups, run, seconds).outcomes
    except (Unreadable, HarnessFailed, CannotRun):
        outcomes = {groups[0][0]: Outcome(Failure("exception", ""))}
    found, has_rerun = {}, False
    for call, outcome in outcomes.items():
        found[call] = scored = _scored(call, outcome)
        if _UNTOLD in scored.message and not has_rerun and not stopped_the_program(outcome.result):
            found[call], has_rerun = _on_scrambled(listing, code, call, run) or scored, True
    return found


def _scored(call: Call, outcome: Outcome) -> Scored:
    assert call.scale
    if isinstance(result := outcome.result, Failure):
        if result.cause in ("time", "memory"):  # these are in our own words
            return Scored(0, result.message)
        return Scored(0, f"Your code failed before it gave a result. {_UNTOLD}")
    try:
        return Scored(*call.scale.mark(score_of(call, result)))
    except Malformed:
        shape = np.shape(call.expected)
        return Scored(0, f"Expected a result of shape {shape}, with no NaN in it. {_UNTOLD}")


def _on_scrambled(listing: Listing, code: Code, call: Call, run: RunStudent) -> Scored | None:
    rng = np.random.default_rng()
    arguments = [_scrambled(argument, rng) for argument in call.arguments]
    decoy = call.with_arguments(arguments, truth=_scrambled(call.truth, rng))
    if not (outcome := try_answer(listing, code, [[decoy]], run).outcomes.get(decoy)):
        return None
    if isinstance(result := outcome.result, Failure):
        return Scored(0, result.message, outcome)
    try:
        score_of(decoy, result)
    except Malformed as error:
        return Scored(0, str(error), outcome)
    return None


def _scrambled(value: Any, rng: np.random.Generator) -> Any:
    """Each column is shuffled on its own, so no row is left, and no row's label."""
    match value:
        case np.ndarray() if value.ndim:
            return rng.permuted(value, axis=0)
        case Tensor():
            return Tensor(_scrambled(value.array, rng))
        case list():
            return [_scrambled(value[place], rng) for place in rng.permutation(len(value))]
        case tuple():
            return tuple(_scrambled(item, rng) for item in value)
        case dict():
            return {name: _scrambled(item, rng) for name, item in value.items()}
    if not is_from_pandas(value):
        return value
    if value.ndim == 1:
        return value.sample(frac=1, random_state=rng).set_axis(value.index)
    frame = value.copy()
    for place in range(frame.shape[1]):
        frame.isetitem(place, _scrambled(frame.iloc[:, place], rng).array)
    return frame
