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
_MAX_CHARACTERS = 4000  # of an argument or a result
MAX_SHOWN_NUMBERS = 400  # in a call that is shown in full
_EDGE_ITEMS = 3


def show_call(call: Call) -> str:
    """Python that repeats the call exactly, unless it is too large to read."""
    named = zip(call.parameters, call.arguments, strict=True)
    if call.size[0] <= MAX_SHOWN_NUMBERS:
        lines = [_assignment(name, _cut(_literal(argument), 4)) for name, argument in named]
    else:
        lines = [f"# This input has {call.size[0]:,} numbers, so it is shortened here."]
        lines += [_assignment(name, _cut(_sketch(argument))) for name, argument in named]
    return "\n".join([*lines, f"{call.name}({', '.join(call.parameters)})"])


def show_expected(call: Call) -> str:
    return _cut(_show_outputs(call, list(call.outputs.values())), 4)


def show_result(call: Call, result: Plain) -> str:
    try:
        text = _show_outputs(call, arrays_of(call, result))
    except Malformed:
        text = _show_plain(result)
    return _cut(text)


def _cut(text: str, times: int = 1) -> str:
    room = times * _MAX_CHARACTERS
    return text if len(text) <= room else f"{text[:room]} ..."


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


def _sketch(argument: Any) -> str:
    if isinstance(argument, np.ndarray) and argument.size > (2 * _EDGE_ITEMS) ** 2:
        edge = _EDGE_ITEMS if argument.ndim < 3 else 1
        numbers = np.array2string(
            argument, _WIDTH, 4, separator=", ", prefix="np.array(", threshold=0, edgeitems=edge
        )
        return f"np.array({numbers})  # shape {argument.shape}"
    if isinstance(argument, tuple | list):
        items = [_sketch(item) for item in argument[: 2 * _EDGE_ITEMS]]
        items += [f"...  # {len(argument):,} items in all"] * (len(argument) > len(items))
        if "#" in (body := "\n".join(items)):
            return f"[\n{indent(body, '    ')}\n]"
    return _literal(argument)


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
