"""Inputs and results as text."""

import re
import sys
from textwrap import indent
from typing import Any

import numpy as np

from gradrill_graders.code.calls import Call
from gradrill_graders.code.comparison import Malformed, arrays_of
from gradrill_graders.code.tables import Table, is_from_pandas
from gradrill_graders.code.values import Plain, Tensor

_WIDTH = 72
_MAX_CHARACTERS = 4000  # of an argument or a result
MAX_SHOWN_NUMBERS = 400  # in a call that is shown in full
_EDGE_ITEMS = 3
_SHOWN_DRAWS = 4
_SHOWN_ROWS = 20
_IMPORTS = {"pandas": "import pandas as pd", "torch": "import torch"}


def show_call(call: Call) -> str:
    """Python that repeats the call exactly, unless it is too large to read."""
    is_whole, arguments = call.size[0] <= MAX_SHOWN_NUMBERS, iter(call.arguments)
    lines = (
        [] if is_whole else [f"# This input has {call.size[0]:,} numbers, so it is shortened here."]
    )
    lines += [_IMPORTS[library] for library in sorted(call.libraries)]
    for step, names in zip([None, *call.steps], call.step_parameters, strict=True):
        for name, argument in zip(names, arguments, strict=False):
            text = _cut(_literal(argument), 4) if is_whole else _cut(_sketch(argument))
            lines.append(_assignment(name, text))
        given = f"({', '.join(names)})"
        if not step:
            lines.append("model = " * bool(call.steps) + call.name + given)
        else:
            member = f".{step.name}" * (step.name != "__call__")
            lines.append(f"model{member}{given * (step.count is not None)}")
    return "\n".join(lines)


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
    if call.draws and arrays[0].ndim:
        draws = map(_rounded, map(np.asarray, arrays[0][:_SHOWN_DRAWS]))
        return "\n".join([f"# The first {_SHOWN_DRAWS} of {call.draws:,} calls", *draws])
    shown = [
        _show_table(call.layouts[name].rebuilt(array)) if name in call.layouts else _rounded(array)
        for name, array in zip(call.outputs, arrays, strict=True)
    ]
    if call.has_fields:
        return "\n".join(map(_assignment, call.outputs, shown))
    if isinstance(call.expected, tuple) and arrays[0].shape == (len(call.expected),):
        return str(tuple(arrays[0].tolist()))
    return shown[0]


def _show_table(table: Any) -> str:
    if isinstance(table, np.ndarray):
        return str(table.tolist())
    return str(table.to_string(max_rows=_SHOWN_ROWS, float_format="{:.6g}".format))


def _show_plain(result: Plain) -> str:
    if isinstance(result, Table):
        labels = result.names or [result.kind]
        cells = (column.values[:_SHOWN_ROWS].tolist() for column in result.columns)
        return "\n".join(map("{}: {}".format, labels, cells))
    if isinstance(result, tuple):
        items = ",\n".join(map(_show_plain, result[:6])) + ",\n..." * (len(result) > 6)
        return f"({indent(items, ' ').lstrip()})"
    return _rounded(result) if isinstance(result, np.ndarray) else repr(result)


def _assignment(name: str, value: str) -> str:
    return f"{name} = {indent(value, ' ' * (len(name) + 3)).lstrip()}"


def _sketch(argument: Any) -> str:
    if isinstance(argument, Tensor):
        return (
            _sketch(argument.array).replace("np.array(", "torch.tensor(").replace(', "float32"', "")
        )
    if is_from_pandas(argument) and len(argument) > 2 * _EDGE_ITEMS:
        return f"{_literal(argument.head(_EDGE_ITEMS))}  # the first of {len(argument):,} rows"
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
    if isinstance(argument, Tensor):
        numbers = np.array2string(
            argument.array, _WIDTH, separator=", ", prefix="torch.tensor(", threshold=sys.maxsize
        )
        return f"torch.tensor({numbers})"
    if is_from_pandas(argument):
        return _table_literal(argument)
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
    is_usual = argument.dtype.name in ("float64", "int64", "bool") or argument.dtype.kind == "U"
    dtype = "" if is_usual else f', "{argument.dtype}"'
    return f"np.array({numbers}{dtype})"


def _table_literal(table: Any) -> str:
    is_counted = table.index.tolist() == list(range(len(table)))
    index = "" if is_counted else f", index={_cells(table.index.to_series())}"
    if table.ndim == 1:
        return f"pd.Series({_cells(table)}{index})"
    columns = "".join(f"    {name!r}: {_cells(column)},\n" for name, column in table.items())
    return f"pd.DataFrame({{\n{columns}}}{index})"


def _cells(column: Any) -> str:
    pairs = zip(column.tolist(), column.isna(), strict=True)
    cells = [
        None if gone else c if isinstance(c, int | float | tuple) else str(c) for c, gone in pairs
    ]
    if str(column.dtype) in ("float64", "int64", "bool", "object", "str"):
        return repr(cells)
    return f'pd.array({cells}, "{column.dtype}")'


def _rounded(array: np.ndarray) -> str:
    # Round-off beside ordinary numbers reads best as 0, but an array that is all tiny does not.
    ordinary = np.abs(array[np.isfinite(array)]).max(initial=0) > 0.1
    shown = array.round(5) + 0 if ordinary else array  # adding 0 turns -0 into 0
    return np.array2string(np.asarray(shown), _WIDTH, 5, bool(ordinary), ", ", threshold=200)
