"""Marks on a scale, for predictions whose right values only the judge has.

The score that is shown, and so the mark, is rounded and goes no further than the scale does.
Otherwise a wild prediction for one row would let a student read off that row's label.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Measure = Callable[[Any, Any], float]  # of a result, and the truth

_LEAST_STEPS = 10  # from one end of a scale to the other


def accuracy(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Of labels, or of rows of scores where the truth is one-hot."""
    if truth.ndim == 2 and truth.shape[1] > 1:
        predicted, truth = predicted.argmax(axis=1), truth.argmax(axis=1)
    return float(np.mean(predicted == truth))


def mean_squared_error(predicted: np.ndarray, truth: np.ndarray) -> float:
    return float(np.mean((predicted - truth) ** 2))


@dataclass(frozen=True)
class Scale:
    """A score of `zero` earns nothing, and one of `full` everything. Either may be the larger."""

    measure: Measure
    zero: float
    full: float

    def __post_init__(self) -> None:
        if not math.isfinite(self.full - self.zero) or self.zero == self.full:
            raise ValueError("`zero` and `full` must be two different scores.")

    def mark(self, score: float) -> tuple[float, str]:
        """The share of the marks that a score earns, and the score in words."""
        if (share := self._share(score)) >= 1:
            return 1, f"The score is {self.full:g} or better, which earns all of the marks."
        span = self.full - self.zero
        step = math.copysign(10 ** math.floor(math.log10(abs(span) / _LEAST_STEPS) + 1e-9), span)
        shown = math.floor(round(score / step, 6)) * step if share > 0 else self.zero
        if (share := self._share(shown)) > 0:
            return share, f"The score is {shown:.8g}, and full marks need {self.full:g}."
        ends = f"Marks start after {self.zero:g}, and full marks need {self.full:g}."
        return 0, f"The score is not good enough for a mark. {ends}"

    def _share(self, score: float) -> float:
        """NaN, for a score that is NaN."""
        return round((score - self.zero) / (self.full - self.zero), 9)
