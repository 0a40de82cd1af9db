"""Inputs and results as text."""

import re
import sys
from textwrap import indent
from typing import Any

import numpy as np

from gradrill_graders.code.calls import Call
from gradrill_graders.code.comparison import Malformed, arrays_of
from gradrill_graders.code.values import Plain

_WIDTH = 72
_MAX_RESULT_CHARACTERS = 4000


def show_call(call: Call) -> str:
    """Python that repeats the call exactly."""
    named = zip(call.parameters, call.arguments, strict=True)
    lines = [_assignment(name, _literal(argument)) for name, argument in named]
    return "\n".join([*lines, f"{call.name}({', '.join(call.parameters)})"])


def show_expected(call: Call) -> str:
    return _show_outputs(call, list(call.outputs.values()))


def show_result(call: Call, result: Plain) -> str:
    try:
        text = _show_outputs(call, arrays_of(call, result))
    except Malformed:
        text = _show_plain(result)
    return text[:_MAX_RESULT_CHARACTERS]


def _show_outputs(call: Call, arrays: list[np.ndarray]) -> str:
    if call.has_fields:
        return "\n".join(map(_assignment, call.outputs, map(_rounded, arrays)))
    if isinstance(call.expected, tuple) and arrays[0].shape == (len(call.expected),):
        return str(tuple(arrays[0].tolist()))
    return _rounded(arrays[0])


def _show_plain(result: Plain) -> str:
    if isinstance(result, tuple):
        items = ",\n".join(map(_show_plain, result[:6])) + ",\n..." * (len(result) > 6)
        return f"({indent(items, ' ').lstrip()})"
    return _rounded(result) if isinstance(result, np.ndarray) else repr(result)


def _assignment(name: str, value: str) -> str:
    return f"{name} = {indent(value, ' ' * (len(name) + 3)).lstrip()}"


def _literal(argument: Any) -> str:
    if isinstance(argument, tuple | list):
        items = list(map(_literal, argument))
        opening, closing = "[]" if isinstance(argument, list) else ("(", ",)"[len(items) != 1 :])
        flat = ", ".join(items)
        is_flat = "\n" not in flat and (len(flat) <= _WIDTH or not re.search(r"[(\[]", flat))
        body = flat if is_flat else ",\n".join(items)
        return f"{opening}{indent(body, ' ').lstrip()}{closing}"
    if not isinstance(argument, np.ndarray):
        return repr(argument.item() if isinstance(argument, np.generic) else argument)
    numbers = np.array2string(
        argument,
        _WIDTH,
        separator=", ",
        prefix="np.array(",
        threshold=sys.maxsize,
        floatmode="unique",
    )
    dtype = "" if argument.dtype.name in ("float64", "int64", "bool") else f', "{argument.dtype}"'
    return f"np.array({numbers}{dtype})"


def _rounded(array: np.ndarray) -> str:
    # Round-off beside ordinary numbers reads best as 0, but an array that is all tiny does not.
    ordinary = np.abs(array[np.isfinite(array)]).max(initial=0) > 0.1
    shown = array.round(5) + 0 if ordinary else array  # adding 0 turns -0 into 0
    return np.array2string(np.asarray(shown), _WIDTH, 5, bool(ordinary), ", ", threshold=200)
