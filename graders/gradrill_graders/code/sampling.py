"""Are two functions' random results drawn from the same distribution?

Each is called equally often. For a statistic of one result, and a threshold, we count the results
on either side of it. If the distributions are the same, the two counts are hypergeometric given
their sum, which is Fisher's exact test. The chance of failing a right answer is shared among all
such tests, so the bound holds for any distribution, discrete or not.

The statistics are each entry, mixtures of the entries, and the step from one result to the next.
They and the thresholds are fixed from a separate pilot sample, as the test requires.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

CHANCE = 1e-6  # that a right answer fails any of an exercise's random cases
PILOT_DRAWS = 200

_QUANTILES = np.linspace(0, 1, 13)
_MIXTURES = 8
_TOGETHER = "Each entry is right on its own, but the entries do not vary together as they should."
_IN_TURN = "Each result is right on its own, but it depends on the one from the call before."
_CONSTANT = "Every call gave the same result. Do not fix the seed inside your function."


@dataclass(frozen=True)
class _Gap:
    """The shares of each sample in which a statistic is at most, or at least, a threshold."""

    statistic: int
    bound: str
    threshold: float
    theirs: float
    ours: float


def unlike(
    theirs: np.ndarray, ours: np.ndarray, pilot: np.ndarray, chance: float, tolerance: float
) -> str | None:
    """How the samples differ, if they do by more than `chance` allows. Each has a draw a row."""
    shape, count = ours.shape[1:], len(ours)
    samples = [sample.reshape(len(sample), -1).astype(float) for sample in (theirs, ours, pilot)]
    is_real = ours.dtype.kind == "f"
    room = is_real * tolerance * np.abs(samples[2]).max()
    if gap := _widest_gap(samples, room, chance / 3):
        if (theirs == theirs[0]).all() and (ours != ours[0]).any():
            return _CONSTANT
        place = ", ".join(map(str, np.unravel_index(gap.statistic, shape)))
        subject = f"Entry [{place}] of the result" if shape else "The result"
        return (
            f"{subject} should be {gap.bound} {gap.threshold:.5g} in about {gap.ours:.1%} of "
            f"calls, but was in {gap.theirs:.1%} of {count:,}."
        )
    centre, spread = samples[2].mean(axis=0), samples[2].std(axis=0)
    weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > room)
    standard, room = [(sample - centre) * weights for sample in samples], room * weights.sum()
    signs = np.random.default_rng(0).choice([-1, 1], (len(centre), _MIXTURES))
    mixed = [np.c_[z @ signs, z.sum(axis=1), np.abs(z).sum(axis=1)] for z in standard]
    if _widest_gap(mixed, room, chance / 3):
        return _TOGETHER
    steps = [np.abs(z[1::2] - z[:-1:2]).sum(axis=1, keepdims=True) for z in standard]
    return _IN_TURN if _widest_gap(steps, 2 * room, chance / 3) else None


def _widest_gap(samples: list[np.ndarray], room: float, chance: float) -> _Gap | None:
    """Values within `room` of a threshold are counted on whichever side favours the answer."""
    count, statistics = samples[0].shape
    tests = 4 * statistics * len(_QUANTILES)
    log_chance, gap = min(_gaps(samples, room, count), key=lambda found: found[0])
    return gap if log_chance <= np.log(chance / tests) else None


def _gaps(samples: list[np.ndarray], room: float, count: int) -> Iterator[tuple[float, _Gap]]:
    for sign, bound in ((1, "at most"), (-1, "at least")):
        theirs, ours, pilot = (sign * sample for sample in samples)
        thresholds = np.quantile(pilot, _QUANTILES, axis=0, method="nearest")
        for lower, higher in ((theirs, ours), (ours, theirs)):
            few, many = _at_most(lower, thresholds + room), _at_most(higher, thresholds)
            chances = _log_tail(few, many, count)
            at = np.unravel_index(chances.argmin(), chances.shape)
            shares = [few[at] / count, many[at] / count][:: 1 if lower is theirs else -1]
            yield chances[at], _Gap(int(at[1]), bound, sign * thresholds[at] + 0, *shares)


def _at_most(sample: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    columns = zip(np.sort(sample.T), thresholds.T, strict=True)
    return np.transpose([column.searchsorted(limits, "right") for column, limits in columns])


def _log_tail(few: np.ndarray, many: np.ndarray, n: int) -> np.ndarray:
    """Bounds the log of the chance that, of two samples of n, one counts as `few` as this.

    The hypergeometric terms fall off faster than a geometric series does.
    """
    factorials = _log_factorials(2 * n)

    def ways(total: int, chosen: np.ndarray) -> np.ndarray:
        return np.asarray(factorials[total] - factorials[chosen] - factorials[total - chosen])

    term = ways(n, few) + ways(n, many) - ways(2 * n, few + many)
    ratio = np.where(few < many, few * (n - many) / ((many + 1) * (n - few + 1)), 0)
    return np.where(few < many, term - np.log1p(-ratio), 0)


@cache
def _log_factorials(most: int) -> np.ndarray:
    return np.append(0, np.log(np.arange(1, most + 1)).cumsum())
