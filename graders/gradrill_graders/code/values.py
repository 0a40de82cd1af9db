"""Arguments and results as plain data, so that they can cross between processes."""

import dataclasses
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from gradrill_graders.code.tables import Table, is_from_pandas, is_text, table_of, texts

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


class Seeded(Callback):
    """A random generator to pass as an argument. Its seed is given, or drawn from another."""

    def __init__(self, seed: int | np.random.Generator) -> None:
        self._seed = int(seed.integers(2**32) if isinstance(seed, np.random.Generator) else seed)
        super().__init__(f"np.random.default_rng({self._seed})")

    def other(self) -> "Seeded":
        return Seeded(np.random.default_rng([self._seed, 1]))


class Tensor:
    """An array to pass as a torch tensor, with any reals as float32. A judge needs no torch."""

    def __init__(self, array: Any) -> None:
        array = np.asarray(array)
        self.array = array.astype(np.float32) if array.dtype.kind == "f" else array


class Opaque(Struct, tag=True):
    """Stands for a result that is not made of numbers."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


class _Array(Struct, tag=True):
    dtype: Literal["bool", "uint8", "int32", "int64", "float32", "float64", "complex128"]
    shape: list[int]
    data: bytes


class _Tensor(Struct, tag=True):
    array: _Array


class _Tuple(Struct, tag=True):
    items: list["Value"]


class _List(Struct, tag=True):
    items: list["Value"]


class _Dict(Struct, tag=True):
    items: dict[str, "Value"]


class _Function(Struct, tag=True):
    expression: str


_Made = _Array | _Tensor | Table | _Tuple | _List | _Dict | _Function | Opaque
Value = None | bool | int | float | str | _Made
# A result, once made plain: arrays, tables or tuples of them, with stand-ins for anything else.
Plain = None | np.ndarray | Table | Opaque | tuple["Plain", ...]


def encode(value: Any) -> Value:
    match value:
        case np.ndarray() if value.dtype.kind in "OU" and is_text(items := value.tolist()):
            return texts(items, "str" if value.dtype.kind == "U" else "object")
        case np.ndarray():
            return _encoded(value)
        case Tensor():
            return _Tensor(_encoded(value.array))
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
        case None | int() | float() | str() | Opaque() | Table():
            return value
        case _ if is_from_pandas(value):
            return table_of(value)
    raise TypeError(f"A {type(value).__name__} cannot be passed to submitted code.")


def as_table(value: Any) -> Table | None:
    """If it is a data frame, a series or a list of text."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        value = value.tolist()
    if isinstance(value, list | tuple):
        return texts(value) if is_text(value) else None
    return table_of(value) if is_from_pandas(value) else None


def libraries_for(values: Iterable[Value]) -> Iterator[str]:
    """Those that it takes to decode these arguments."""
    for value in values:
        match value:
            case _Tensor():
                yield "torch"
            case Table("frame" | "series"):
                yield "pandas"
            case _Tuple(items) | _List(items):
                yield from libraries_for(items)
            case _Dict(named):
                yield from libraries_for(named.values())


def is_built(value: Value) -> bool:
    """Whether it is a Callback, which is built from its text."""
    return isinstance(value, _Function)


def _encoded(array: np.ndarray) -> _Array:
    return _Array(_name_of(array.dtype), list(array.shape), array.tobytes())


@cache
def _name_of(dtype: np.dtype) -> Any:
    return dtype.name  # which NumPy works out afresh each time, and slowly


def decode_argument(value: Value, tensors: bool = True) -> Any:
    """A fresh copy, which the function that receives it may overwrite."""
    match value:
        case _Array():
            return _array(value).copy()
        case _Tensor(array):
            fresh = _array(array).copy()
            return import_module("torch").from_numpy(fresh) if tensors else fresh
        case Table():
            return value.rebuilt()
        case _Tuple(items):
            return tuple(decode_argument(item, tensors) for item in items)
        case _List(items):
            return [decode_argument(item, tensors) for item in items]
        case _Dict(named):
            return {name: decode_argument(item, tensors) for name, item in named.items()}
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
        case Table():
            return value.checked()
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
    if type(result) is np.ndarray and result.dtype == float and result.size < MAX_RESULT_NUMBERS:
        return result.copy()  # as it usually is, and thousands of times over in a random case
    room = MAX_RESULT_NUMBERS

    def spend(count: int) -> None:
        nonlocal room
        room -= count
        if room < 0:
            raise _TooLarge

    def convert(value: Any, depth: int) -> Plain:
        spend(1)
        if value is None or type(value) is Opaque:
            return value
        # The usual results come first, as the general tests below are slow.
        if type(value) is np.ndarray and value.dtype.kind in "biufc":
            spend(value.size)
            return _widen(value)
        if type(value) is float or (type(value) is int and abs(value) < 2**63):
            return np.array(value)
        if type(value) in (tuple, list) and depth < _MAX_NESTING:
            return sequence(value, depth)
        if is_from_pandas(value):
            spend(value.size)
            return table_of(value)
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
        if is_text(given := list(islice(value, room + 1))):
            spend(len(given))
            return texts(given)
        items = tuple([convert(item, depth + 1) for item in given])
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
