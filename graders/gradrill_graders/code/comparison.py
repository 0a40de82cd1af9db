"""Is a result right? Form first, then shapes, then values, so that nothing is broadcast."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gradrill_graders.code.calls import Call
from gradrill_graders.code.layout import Malformed as Malformed
from gradrill_graders.code.layout import values_of
from gradrill_graders.code.sampling import unlike
from gradrill_graders.code.tables import Table
from gradrill_graders.code.values import Opaque, Plain

TOLERANCE = 1e-4

# Takes the result, the expected result and the arguments. Gives the property that fails, if any.
Comparator = Callable[..., str | None]


def close(actual: np.ndarray, expected: np.ndarray, tolerance: float = TOLERANCE) -> bool:
    """Integers match exactly, and reals within `tolerance` of the largest expected magnitude."""
    if actual.shape != expected.shape:
        return False
    if expected.dtype.kind != "f":
        return bool(np.all(actual == expected))
    # Written with <= so that NaN fails. No one entry is larger than the largest, and most errors
    # are so small that any entry will do.
    error = _largest(actual - expected)
    if expected.size and error <= tolerance * abs(expected.item(0)):
        return True
    return error <= tolerance * _largest(expected)


def _largest(array: np.ndarray) -> float:
    """The largest magnitude, or NaN if there is one. On small arrays, `max` is far slower."""
    magnitudes = np.abs(array)
    return float(magnitudes.item(magnitudes.argmax())) if magnitudes.size else 0


def is_finite(array: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.isfinite(array)) == array.size)


def arrays_of(call: Call, result: Plain) -> list[np.ndarray]:
    """One real array for each of the call's outputs, of whatever shape."""
    names = list(call.outputs)
    if result is None:
        raise Malformed("Your function returned None.")
    if not call.has_fields:
        return [_array(call, result, names[0])]
    if isinstance(result, Table):
        raise Malformed(f"Expected {len(names)} results, ({', '.join(names)}), but got one.")
    if isinstance(result, Opaque):
        raise Malformed(f"Expected ({', '.join(names)}), but got {result.description}.")
    count = len(result) if isinstance(result, tuple) or result.ndim else 1
    if count != len(names):
        one_array = isinstance(result, np.ndarray)
        got = f"one array of shape {np.shape(result)}" if one_array else f"{count} results"  # type: ignore[arg-type]
        raise Malformed(f"Expected {len(names)} results, ({', '.join(names)}), but got {got}.")
    return [_array(call, item, name) for item, name in zip(result, names, strict=True)]


def _array(call: Call, value: Plain, name: str) -> np.ndarray:
    layout = call.layouts.get(name)
    return layout.read(value, name) if layout else _real_array(value, name)


def _real_array(value: Plain, name: str) -> np.ndarray:
    if isinstance(value, np.ndarray) and value.dtype.kind != "c":
        return value
    if value is None or isinstance(value, Opaque):
        raise Malformed(
            f"Expected numbers in {name}, but got {value.description if value else None}."
        )
    if isinstance(value, Table):
        return values_of(value, name)
    if isinstance(value, tuple):
        rows = [_real_array(row, name) for row in value]
        if len({row.shape for row in rows}) > 1:
            raise Malformed(f"The rows of {name} have different shapes.")
        return np.array(rows)
    if np.any(np.abs(value.imag) > TOLERANCE * np.abs(value.real).max(initial=0)):
        raise Malformed(f"There are complex numbers in {name}, which should be real.")
    return value.real


def as_expected(call: Call, arrays: list[np.ndarray]) -> Any:
    """The arrays in the form that the reference returns, for an author's code to read."""
    named = zip(call.outputs, arrays, strict=True)
    values = [call.layouts[name].rebuilt(a) if name in call.layouts else a for name, a in named]
    return type(call.expected)(*values) if call.has_fields else values[0]


def score_of(call: Call, result: Plain) -> float:
    """Against the call's truth. Raises Malformed."""
    assert call.scale
    if fault := _fault_of_form(call, arrays := arrays_of(call, result)):
        raise Malformed(fault)
    return float(call.scale.measure(as_expected(call, [arrays[0].astype(float)]), call.truth))


def fault_in(call: Call, result: Plain, comparator: Comparator | None) -> str | None:
    """Why the result is wrong, or None if it is right."""
    try:
        if call.scale:
            share, message = call.scale.mark(score_of(call, result))
            return message if share < 1 else None
        return fault_in_arrays(call, arrays_of(call, result), comparator)
    except Malformed as error:
        return str(error)


def fault_in_arrays(
    call: Call, arrays: list[np.ndarray], comparator: Comparator | None
) -> str | None:
    if fault := _fault_of_form(call, arrays):
        return fault
    if call.draws:
        return unlike(arrays[0], call.expected, call.pilot, call.chance, TOLERANCE)
    if comparator:
        reals = as_expected(call, [array.astype(float) for array in arrays])
        return comparator(reals, call.expected, *call.fresh_arguments())
    for (name, expected), actual in zip(call.outputs.items(), arrays, strict=True):
        if layout := call.layouts.get(name):
            fault = layout.difference(name, actual, TOLERANCE)
        else:
            fault = difference(name, actual, expected)
        if fault:
            return fault
    return None


def _fault_of_form(call: Call, arrays: list[np.ndarray]) -> str | None:
    outputs = list(zip(call.outputs, arrays, call.outputs.values(), strict=True))
    for name, actual, expected in outputs:
        if name in call.layouts and actual.shape[1:] == expected.shape[1:]:
            if gap := call.layouts[name].gap(name, actual):
                return gap
        elif actual.shape != expected.shape:
            wanted, got = (array.shape[bool(call.draws) :] for array in (expected, actual))
            return f"The shape of {name} should be {wanted}, but is {got}."
    for name, actual, _ in outputs:
        if name not in call.layouts and not is_finite(actual):
            return f"There is {'a NaN' if np.isnan(actual).any() else 'an infinity'} in {name}."
    return None


def difference(name: str, actual: np.ndarray, expected: np.ndarray) -> str | None:
    """Describes the worst entry, unless the arrays are `close`. Their shapes must match."""
    if close(actual, expected):
        return None
    worst = np.unravel_index(np.argmax(np.abs(actual - expected)), expected.shape)
    entry = f"Entry [{', '.join(map(str, worst))}] of {name}" if worst else f"The value of {name}"
    is_noise = abs(expected[worst]) < 1e-12 * np.abs(expected).max()
    wanted, got = (
        "0" if is_noise else _number(expected[worst].item()),
        _number(actual[worst].item()),
    )
    return f"{entry} should be {wanted}, but is {got}."


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.7g}"
