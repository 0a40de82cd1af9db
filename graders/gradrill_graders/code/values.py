"""Arguments and results as plain data, so that they can cross between processes."""

import dataclasses
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from msgspec import Struct

MAX_RESULT_NUMBERS = 100_000
_MAX_NESTING = 8


class Callback:
    """A function to pass as an argument, written as a Python expression that may use `np`.

    Each process builds its own from the text, which the student sees when a case fails.
    """

    def __init__(self, expression: str) -> None:
        self.expression = expression

    @cached_property
    def function(self) -> Callable[..., Any]:
        built: Callable[..., Any] = eval(self.expression, {"np": np})
        return built

    def __repr__(self) -> str:
        return self.expression


class Opaque(Struct, tag=True):
    """Stands for a result that is not made of numbers."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


class _Array(Struct, tag=True):
    dtype: Literal["bool", "int32", "int64", "float32", "float64", "complex128"]
    shape: list[int]
    data: bytes


class _Tuple(Struct, tag=True):
    items: list["Value"]


class _List(Struct, tag=True):
    items: list["Value"]


class _Dict(Struct, tag=True):
    items: dict[str, "Value"]


class _Function(Struct, tag=True):
    expression: str


Value = None | bool | int | float | str | _Array | _Tuple | _List | _Dict | _Function | Opaque
# A result, once made plain: arrays, or tuples of them, with stand-ins for whatever is neither.
Plain = None | np.ndarray | Opaque | tuple["Plain", ...]


def encode(value: Any) -> Value:
    match value:
        case np.ndarray():
            return _Array(_name_of(value.dtype), list(value.shape), value.tobytes())
        case np.generic():
            return encode(value.item())
        case tuple():
            return _Tuple([encode(item) for item in value])
        case list():
            return _List([encode(item) for item in value])
        case dict():
            return _Dict({name: encode(item) for name, item in value.items()})
        case Callback():
            return _Function(value.expression)
        case None | int() | float() | str() | Opaque():
            return value
    raise TypeError(f"A {type(value).__name__} cannot be passed to submitted code.")


@cache
def _name_of(dtype: np.dtype) -> Any:
    return dtype.name  # which NumPy works out afresh each time, and slowly


def decode_argument(value: Value) -> Any:
    """A fresh copy, which the function that receives it may overwrite."""
    match value:
        case _Array():
            return _array(value).copy()
        case _Tuple(items):
            return tuple(map(decode_argument, items))
        case _List(items):
            return list(map(decode_argument, items))
        case _Dict(named):
            return {name: decode_argument(item) for name, item in named.items()}
        case _Function(expression):
            return Callback(expression).function
    return value


def decode_result(value: Value, depth: int = 0) -> Plain:
    """This came from the student's process, so only what `plain` gives is admitted."""
    match value:
        case _Array():
            return _array(value)
        case _Tuple(items) if depth <= _MAX_NESTING:
            return tuple(decode_result(item, depth + 1) for item in items)
        case Opaque(description):
            return Opaque(description[:100])
        case None:
            return None
    raise ValueError("not a result")


def _array(value: _Array) -> np.ndarray:
    return np.frombuffer(value.data, value.dtype).reshape(value.shape)


class _TooLarge(Exception):
    pass


def plain(result: object) -> Plain:
    """A result by value: lists, tuples, NumPy values and tensors all become arrays."""
    room = MAX_RESULT_NUMBERS

    def spend(count: int) -> None:
        nonlocal room
        room -= count
        if room < 0:
            raise _TooLarge

    def convert(value: Any, depth: int) -> Plain:
        spend(1)
        if value is None:
            return None
        # The usual results come first, as the general tests below are slow.
        if type(value) is np.ndarray and value.dtype.kind in "biufc":
            spend(value.size)
            return _widen(value)
        if type(value) is float or (type(value) is int and abs(value) < 2**63):
            return np.array(value)
        if type(value) in (tuple, list) and depth < _MAX_NESTING:
            return sequence(value, depth)
        if hasattr(value, "detach") and hasattr(value, "numel"):
            spend(value.numel())
            tensor = value.detach().resolve_conj().resolve_neg()
            return _widen((tensor.double() if tensor.is_floating_point() else tensor).numpy())
        if isinstance(value, np.ndarray | np.generic):
            spend(value.size)
            if value.dtype.kind in "biufc":
                return _widen(np.asarray(value))
            value = value.tolist()
        if isinstance(value, numbers.Number):
            return _scalar(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            value = [getattr(value, field.name) for field in dataclasses.fields(value)]
        textual = isinstance(value, str | bytes | Mapping)
        if isinstance(value, Sequence | Iterator) and not textual and depth < _MAX_NESTING:
            return sequence(value, depth)
        return Opaque(f"a value of type {type(value).__name__}")

    def sequence(value: Iterable[Any], depth: int) -> Plain:
        items = tuple([convert(item, depth + 1) for item in islice(value, room + 1)])
        scalars = all(isinstance(item, np.ndarray) and item.ndim == 0 for item in items)
        return np.array(items) if scalars else items

    try:
        return convert(result, 0)
    except _TooLarge:
        return Opaque(f"more than the limit of {MAX_RESULT_NUMBERS:,} numbers")


def _scalar(number: Any) -> np.ndarray:
    if isinstance(number, numbers.Integral):
        whole = int(number)
        return np.array(whole if abs(whole) < 2**63 else float(str(whole)[:400]))
    value = complex(number)
    return np.array(value if value.imag else value.real)


def _widen(array: np.ndarray) -> np.ndarray:
    kinds = {"c": np.complex128, "f": np.float64}
    return array.astype(kinds.get(array.dtype.kind, np.int64))
