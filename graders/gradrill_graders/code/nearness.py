"""How near to right a program's results are. This steers a search, and decides no mark."""

from collections.abc import Hashable, Iterable
from functools import cache

import numpy as np

from gradrill_graders.code.bench import Finding, decoded
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import Malformed, arrays_of, close, fault_in_arrays, is_finite
from gradrill_graders.code.task import Code
from gradrill_graders.code.values import Plain


class Gauge:
    """Reads each different result once, as most edits give one that has been seen."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._arrays = cache(lambda call, result: arrays_in(call, decoded(result)))
        self._passes = cache(self._is_right)

    def arrays(self, call: Call, found: Finding) -> list[np.ndarray] | None:
        return self._arrays(call, found.results.get(call))

    def passes(self, call: Call, found: Finding) -> bool:
        return self._passes(call, found.results.get(call))

    def right_outputs(self, call: Call, found: Finding) -> set[str]:
        if self.passes(call, found):
            return set(call.outputs)
        return right_outputs(call, self.arrays(call, found))

    def nearness(self, calls: Iterable[Call], found: Finding) -> float:
        """From 0 to 1."""
        return float(np.mean([self._nearness(call, found) for call in calls]))

    def _nearness(self, call: Call, found: Finding) -> float:
        if self.passes(call, found):
            return 1
        if not (arrays := self.arrays(call, found)):
            return 0
        pairs = zip(self._unsigned(arrays), self._unsigned(call.outputs.values()), strict=True)
        return 0.9 * sum(_likeness(*pair) for pair in pairs) / len(arrays)

    def prints(self, arrays: list[np.ndarray] | None) -> list[Hashable]:
        """For each output, what is nearly always the same if its values are."""
        return [_print(array) for array in self._unsigned(arrays or [])]

    def _unsigned(self, arrays: Iterable[np.ndarray]) -> list[np.ndarray]:
        """Where right answers are not unique, it is usually a sign that is free."""
        return [np.abs(array) if self._code.canonical else array for array in arrays]

    def _is_right(self, call: Call, result: bytes | None) -> bool:
        arrays = self._arrays(call, result)
        try:
            return bool(arrays and not fault_in_arrays(call, arrays, self._code.compare))
        except Exception:  # an author's comparison need not have foreseen every edit
            return False


def arrays_in(call: Call, result: Plain | Failure) -> list[np.ndarray] | None:
    try:
        return None if isinstance(result, Failure) else arrays_of(call, result)
    except Malformed:
        return None


def right_outputs(call: Call, arrays: list[np.ndarray] | None) -> set[str]:
    pairs = zip(call.outputs.items(), arrays or [], strict=False)
    return {name for (name, expected), array in pairs if close(array, expected)}


def _print(array: np.ndarray) -> Hashable:
    weighted = np.dot(array.ravel(), np.sqrt(np.arange(2, array.size + 2)))
    return array.shape, f"{weighted:.4g}", f"{np.abs(array).sum():.4g}"


def _likeness(ours: np.ndarray, right: np.ndarray) -> float:
    if ours.shape != right.shape:
        same = sum(a == b for a, b in zip(ours.shape, right.shape, strict=False))
        return 0.05 + 0.1 * same / max(ours.ndim, right.ndim)
    if not is_finite(ours):
        return 0.2
    if close(ours, right):
        return 1
    a, b = ours.ravel().astype(float), right.ravel().astype(float)
    size, error = np.abs(b).max() + 1e-300, np.abs(a - b)
    equal = np.count_nonzero(error <= 1e-4 * size) / a.size
    cosine = np.nan_to_num(abs(a @ b) / np.sqrt((a @ a) * (b @ b)))
    is_a_multiple = a.size > 1 and cosine > 1 - 1e-8
    near = 1 / (1 + 5 * error.mean() / size)
    return float(0.3 + 0.2 * equal + 0.2 * is_a_multiple + 0.1 * min(cosine, 1) + 0.15 * near)
