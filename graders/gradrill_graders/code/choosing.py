"""Chooses the one failing case to show: the smallest that shows the fault as it mostly appears."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from itertools import filterfalse

import numpy as np

from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import Malformed, arrays_of, is_finite
from gradrill_graders.code.values import Plain

_BY_HAND = 40  # numbers. A larger case teaches less than a degenerate one.


def clearest_failure(failed: dict[Call, Plain | Failure]) -> Call:
    """`failed` has the smallest first."""
    function = next(iter(failed)).reference
    symptoms = {c: _symptom(c, result) for c, result in failed.items() if c.reference is function}
    ((usual, _),) = Counter(symptoms.values()).most_common(1)
    typical = [call for call in symptoms if symptoms[call] == usual]
    room = max(_BY_HAND, 2 * typical[0].size[0])
    small = [call for call in typical if call.size[0] <= room]
    return next(filterfalse(_degeneracy, small), None) or min(small, key=_degeneracy)


def sample_of(calls: list[Call], failed: Collection[Call]) -> list[Call]:
    """A few of the smaller cases of each function, of those that failed and those that passed."""
    kinds: dict[tuple[str, bool], list[Call]] = defaultdict(list)
    for call in sorted(calls, key=lambda call: call.size):
        kinds[call.name, call in failed].append(call)
    chosen = (
        alike[int(share * len(alike))]
        for (_, has_failed), alike in kinds.items()
        for share in ((0, 0.2, 0.4, 0.6, 0.8) if has_failed else (0.3, 0.7))
    )
    return list(dict.fromkeys(chosen))


def _symptom(call: Call, result: Plain | Failure) -> Hashable:
    if isinstance(result, Failure):
        return result.cause, result.line
    try:
        arrays = arrays_of(call, result)
    except Malformed:
        return "form"
    pairs = zip(arrays, call.outputs.values(), strict=True)
    return tuple((ours.shape == right.shape, is_finite(ours)) for ours, right in pairs)


def _degeneracy(call: Call) -> int:
    """With one row, or nothing but one value, most formulas look alike."""
    inputs = [argument for argument in call.arguments if isinstance(argument, np.ndarray)]
    thin = any(1 in array.shape or 0 in array.shape for array in inputs)
    flat = any(array.size > 1 and array.min() == array.max() for array in call.outputs.values())
    return thin + flat
