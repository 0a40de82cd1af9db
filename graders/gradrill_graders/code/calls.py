"""A test case, and what came of running it."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np

from gradrill_graders.code.invoking import perform
from gradrill_graders.code.layout import Layout
from gradrill_graders.code.messages import Invoke, Step
from gradrill_graders.code.sampling import CHANCE, PILOT_DRAWS
from gradrill_graders.code.scoring import Scale
from gradrill_graders.code.tables import is_from_pandas
from gradrill_graders.code.values import (
    MAX_RESULT_NUMBERS,
    Plain,
    Seeded,
    Tensor,
    Value,
    as_table,
    decode_argument,
    encode,
    libraries_for,
)

_NUMERIC = (np.ndarray, np.number, int, float)


class Call:
    """A reference function and its arguments. The student's function has the same name.

    The reference may be a class. `then` and `read` go on to use the object that the call made.
    """

    def __init__(self, reference: Callable[..., Any], *arguments: Any) -> None:
        self.reference = reference
        self.name = reference.__name__
        self.arguments = arguments  # those of the steps too
        self.steps: list[Step] = []
        self.draws = 0  # how often it is made, if its results are random
        self.chance = CHANCE  # that they are then wrongly rejected
        self.scale: Scale | None = None  # if its result is scored against the `truth`
        self.truth: np.ndarray | None = None
        self._spares: list[list[Any]] = []

    def then(self, method: str, *arguments: Any) -> "Call":
        """Calls a method too. What the last step gives is the result."""
        steps = [*self.steps, Step(method, len(arguments))]
        return self.with_arguments([*self.arguments, *arguments], steps=steps)

    def read(self, attribute: str) -> "Call":
        """The result is this attribute."""
        return self.with_arguments(self.arguments, steps=[*self.steps, Step(attribute, None)])

    def with_arguments(self, arguments: Iterable[Any], **changes: Any) -> "Call":
        other = Call(self.reference, *arguments)
        kept = ("steps", "draws", "chance", "scale", "truth")
        vars(other).update({name: getattr(self, name) for name in kept} | changes)
        return other

    @property
    def is_exact(self) -> bool:
        """Whether right answers agree on it, so that a mistake can be known by its result."""
        return not self.draws and not self.scale

    @cached_property
    def encoded(self) -> list[Value]:
        return [encode(argument) for argument in self.arguments]

    @cached_property
    def invocation(self) -> Invoke:
        return Invoke(self.name, self.encoded, self.steps, self.draws)

    @cached_property
    def request(self) -> bytes:
        return msgspec.json.encode(self.invocation)

    @cached_property
    def libraries(self) -> set[str]:
        """Those that its arguments are made with."""
        return set(libraries_for(self.encoded))

    def fresh_arguments(self) -> list[Any]:
        """For an author's function, to which a Tensor is an array."""
        if self._spares:
            return self._spares.pop()
        return [decode_argument(value, tensors=False) for value in self.encoded]

    def prepare(self) -> None:
        """Does now what marking would otherwise do while a student waits."""
        _ = self.request, self.libraries, self.outputs
        self._spares = [self.fresh_arguments()]

    @cached_property
    def expected(self) -> Any:
        if self.scale:
            return self.truth
        if self.draws:
            return self._sample[PILOT_DRAWS:]
        return perform(self.invocation, {self.name: self.reference}, tensors=False)

    @property
    def pilot(self) -> np.ndarray:
        return self._sample[:PILOT_DRAWS]

    @cached_property
    def _sample(self) -> np.ndarray:
        """With other seeds than the student's, as the test is of independent samples."""
        arguments = [a.other() if isinstance(a, Seeded) else a for a in self.arguments]
        call = self.with_arguments(arguments, draws=self.draws + PILOT_DRAWS)
        sample = perform(call.invocation, {self.name: self.reference}, tensors=False)
        if not isinstance(sample, np.ndarray):
            raise ValueError(f"For random cases, `{self.name}` must return one number or array.")
        if sample[PILOT_DRAWS:].size >= MAX_RESULT_NUMBERS:
            limit = f"{MAX_RESULT_NUMBERS:,} numbers"
            raise ValueError(f"A random case's draws must come to less than {limit} in all.")
        return sample

    @cached_property
    def outputs(self) -> dict[str, np.ndarray]:
        """The expected results by name. A reference returns a named tuple if it has several."""
        return {
            name: self.layouts[name].expected if name in self.layouts else np.asarray(value)
            for name, value in self._named.items()
        }

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """For those of the outputs that are tables or text."""
        tables = {name: as_table(value) for name, value in self._named.items()}
        return {name: Layout(table) for name, table in tables.items() if table}

    @property
    def _named(self) -> dict[str, Any]:
        return self.expected._asdict() if self.has_fields else {"the result": self.expected}

    @cached_property
    def has_fields(self) -> bool:
        return isinstance(self.expected, tuple) and hasattr(self.expected, "_fields")

    @cached_property
    def step_parameters(self) -> list[list[str]]:
        """The names of the first call's arguments, and then those of each step's."""
        counts = [step.count or 0 for step in self.steps]
        methods = (getattr(self.reference, step.name, None) for step in self.steps)
        return [
            _names(self.reference, len(self.arguments) - sum(counts), skip=0),
            *(_names(method, n, skip=1) for method, n in zip(methods, counts, strict=True)),
        ]

    @property
    def parameters(self) -> list[str]:
        return [name for names in self.step_parameters for name in names]

    @cached_property
    def size(self) -> tuple[int, float]:
        """How hard it is to follow by hand: first how many numbers, then how large."""
        numbers = np.concatenate([np.zeros(0), *_numbers(self.arguments)], axis=None)
        return numbers.size, float(np.abs(numbers).sum())


def _names(function: object, count: int, skip: int) -> list[str]:
    is_written = callable(function) and (not skip or inspect.isfunction(function))
    known = list(inspect.signature(function).parameters)[skip:] if is_written else []  # type: ignore[arg-type]
    return [*known, *(f"x{place or ''}" for place in range(len(known), count))][:count]


def _numbers(arguments: Iterable[Any]) -> Iterator[Any]:
    for argument in arguments:
        if isinstance(argument, np.ndarray) and argument.dtype.kind in "OU":
            yield np.zeros(argument.size)
        elif isinstance(argument, _NUMERIC):
            yield argument
        elif isinstance(argument, Tensor):
            yield argument.array
        elif is_from_pandas(argument):
            yield np.zeros(argument.size)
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
