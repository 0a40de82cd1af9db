"""A test case, and what came of running it."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np

from gradrill_graders.code.messages import Invoke
from gradrill_graders.code.values import Plain, Value, decode_argument, encode

_NUMERIC = (np.ndarray, np.number, int, float)


class Call:
    """A reference function and its arguments. The student's function has the same name."""

    def __init__(self, reference: Callable[..., Any], *arguments: Any) -> None:
        self.reference = reference
        self.name = reference.__name__
        self.arguments = arguments
        self._spares: list[list[Any]] = []

    @cached_property
    def encoded(self) -> list[Value]:
        return [encode(argument) for argument in self.arguments]

    @cached_property
    def request(self) -> bytes:
        return msgspec.json.encode(Invoke(self.name, self.encoded))

    def fresh_arguments(self) -> list[Any]:
        return self._spares.pop() if self._spares else list(map(decode_argument, self.encoded))

    def prepare(self) -> None:
        """Does now what marking would otherwise do while a student waits."""
        _ = self.request, self.outputs
        self._spares = [self.fresh_arguments()]

    @cached_property
    def expected(self) -> Any:
        return self.reference(*self.fresh_arguments())

    @cached_property
    def outputs(self) -> dict[str, np.ndarray]:
        """The expected results by name. A reference returns a named tuple if it has several."""
        named = self.expected._asdict() if self.has_fields else {"the result": self.expected}
        return {name: np.asarray(value) for name, value in named.items()}

    @cached_property
    def has_fields(self) -> bool:
        return hasattr(self.expected, "_fields")

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)[: len(self.arguments)]

    @cached_property
    def size(self) -> tuple[int, float]:
        """How hard it is to follow by hand: first how many numbers, then how large."""
        numbers = np.concatenate([np.zeros(0), *_numbers(self.arguments)], axis=None)
        return numbers.size, float(np.abs(numbers).sum())


def _numbers(arguments: Iterable[Any]) -> Iterator[Any]:
    for argument in arguments:
        if isinstance(argument, _NUMERIC):
            yield argument
        elif isinstance(argument, tuple | list):
            yield from _numbers(argument)
        elif isinstance(argument, dict):
            yield from _numbers(argument.values())


@dataclass(frozen=True)
class Failure:
    """A call that gave no result."""

    cause: Literal["exception", "exit", "memory", "time", "crash"]
    message: str
    traceback: str = ""
    line: int | None = None


def stopped_the_program(result: object) -> bool:
    """A limit, an exit or a crash ends the process. An exception ends only the call."""
    return isinstance(result, Failure) and result.cause != "exception"


@dataclass(frozen=True)
class Outcome:
    result: Plain | Failure
    printed: str = ""
