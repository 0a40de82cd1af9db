"""Computes a node at many sample points at once.

Every value is an array with the axes (copy, point, three indices, row, column), of length 1
wherever it does not vary. So one NumPy call serves all points and all terms of a sum.

Copy 0 is the plain result. The other two are disturbed after every operation by a few thousand
times the rounding error. How far they drift from copy 0 shows how much of it can be trusted,
whatever the cancellation or conditioning. An overflow becomes NaN, never a misleading 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.random import default_rng

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.functions import FUNCTIONS, Array, Function, inverse, largest
from gradrill_graders.answers.maths.tree import Length, Node
from gradrill_graders.verdicts import Unreadable

AXES = 4 + limits.MAX_INDICES
FIRST_INDEX = 2
_CONSTANTS = {"e": np.e, "pi": np.pi, "I": 1.0}

_DISTURBANCES = default_rng(0).uniform(-2e-12, 2e-12, (3, 8 * limits.MAX_ENTRIES))
_DISTURBANCES[0] = 0
_UNDERFLOW = np.array([0, 1e-300, 1e-300]).reshape(3, *[1] * (AXES - 1))


@dataclass
class Sample:
    """Values for the symbols at several points, with one size for each named dimension."""

    values: dict[str, Array] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=dict)

    def size(self, length: Length) -> int:
        return sum(1 if name == "1" else self.sizes[name] for name in length)


def stacked(matrix: Array | float) -> Array:
    return np.array(matrix, dtype=float, ndmin=AXES)


def evaluate(node: Node, sample: Sample) -> Array:
    """The three copies of a node's value. Free indices take their axes in alphabetical order."""
    with np.errstate(all="ignore"):
        return Sampled(sample).value(node, axes_of(node.indices))


def axes_of(indices: Iterable[str]) -> dict[str, int]:
    return {index: FIRST_INDEX + place for place, index in enumerate(sorted(indices))}


def constant_value(node: Node) -> Array:
    """The matrix that a node without symbols comes to. Raises Unreadable if it has none."""
    with np.errstate(all="ignore"):
        value = _Constant(Sample()).value(node, {})
    return value.reshape(value.shape[-2:])


class _Evaluator(ABC):
    def __init__(self, sample: Sample):
        self.sample = sample

    @abstractmethod
    def settle(self, node: Node, value: Array) -> Array:
        """Checks or disturbs the result of one operation."""

    def value(self, node: Node, axes: Mapping[str, int]) -> Array:
        if node.op in ("sum", "prod", "vector"):
            return self.settle(node, self.series(node, axes))
        if node.op == "index":
            shape = [1] * AXES
            shape[axes[node.text]] = -1
            return np.arange(1.0, self.sample.size(node.indices[node.text]) + 1).reshape(shape)
        args = [self.value(arg, axes) for arg in node.args]
        match node.op:
            case "transpose":
                return args[0].mT
            case "negate":
                return -args[0]
            case "pick":
                return pick(*args)
            case "row" | "grid":
                return _join(args, axis=-1 if node.op == "row" else -2)
        return self.settle(node, self.compute(node, args))

    def compute(self, node: Node, args: list[Array]) -> Array:
        match node.op:
            case "number":
                return stacked(float(node.text))
            case "constant":
                return stacked(_CONSTANTS[node.text])
            case "name":
                return self.sample.values[node.text]
            case "add":
                return reduce(np.add, args)
            case "scale" | "hadamard":
                return args[0] * args[1]
            case "matmul":
                return args[0] @ args[1]
            case "divide":
                return args[0] / args[1]
            case "power":
                return args[0] ** _keep_whole(args[1])
            case "matrix power":
                return _matrix_power(args[0], _keep_whole(args[1]))
            case "diag":
                return _diagonal(args[0])
            case "call":
                function = self.sample.functions.get(node.text) or FUNCTIONS[node.text]
                return function.apply(*([arg[:1] for arg in args] if function.steps else args))
        rows, columns = map(self.sample.size, node.extent)
        if node.op == "fit":
            return args[0] * np.eye(rows)
        return stacked(
            np.eye(rows) if node.text == "eye" else np.full((rows, columns), node.text == "ones")
        )

    def series(self, node: Node, axes: Mapping[str, int]) -> Array:
        body, counter = node.args
        taken = {axes[index] for index in node.indices}
        axis = min(set(range(FIRST_INDEX, AXES - 2)) - taken)
        inside = {**axes, counter.text: axis}
        terms = self.value(body, inside) * np.ones_like(self.value(counter, inside))
        if node.op == "vector":
            return terms.swapaxes(axis, -2)
        return np.asarray((np.sum if node.op == "sum" else np.prod)(terms, axis, keepdims=True))


class Sampled(_Evaluator):
    used = 0  # so that no two operations are disturbed alike

    def settle(self, node: Node, value: Array) -> Array:
        shape = value.shape[2:]
        count = value.size // (value.shape[0] * value.shape[1])
        start = self.used % (_DISTURBANCES.shape[1] - count)
        self.used += count
        value = value + value * _DISTURBANCES[:, start : start + count].reshape(3, 1, *shape)
        return value + _UNDERFLOW if node.op in ("call", "power") else value


class _Constant(_Evaluator):
    def settle(self, node: Node, value: Array) -> Array:
        if np.isfinite(value).all():
            return value
        if node.op == "divide":
            cause = "This divides by zero, or by too small a number."
        elif np.isnan(value).any() or node.text.startswith(("ln", "log", "arctanh")):
            cause = "This has no value as a real number."
        else:
            cause = limits.TOO_LARGE
        raise Unreadable(cause, position=node.position)


def _keep_whole(exponent: Array) -> Array:
    """Leaves whole exponents undisturbed, as only they can raise a negative number."""
    plain = exponent[:1]
    return np.where(plain == np.rint(plain), plain, exponent)


def _matrix_power(matrix: Array, exponent: Array) -> Array:
    first = float(exponent.flat[0])
    if (exponent == first).all() and first.is_integer() and abs(first) <= limits.MAX_EXPONENT:
        powered = np.linalg.matrix_power(inverse(matrix) if first < 0 else matrix, abs(int(first)))
        return np.asarray(powered)
    usable = largest(matrix) < 1e100
    try:
        values, vectors = np.linalg.eig(np.where(usable, matrix, 0))
        scaled = vectors * values[..., None, :].astype(complex) ** exponent
        result = scaled @ np.linalg.inv(vectors)
    except np.linalg.LinAlgError:
        return matrix * exponent * np.nan
    real = largest(result.imag) <= 1e-8 * largest(result.real)
    trusted = np.abs(np.linalg.det(vectors))[..., None, None] > 1e-8  # it can be diagonalised
    return np.where(usable & real & trusted, result.real, np.nan)


def _diagonal(value: Array) -> Array:
    rows, columns = value.shape[-2:]
    if rows == columns:
        return value.diagonal(axis1=-2, axis2=-1)[..., None]
    return value * np.eye(max(rows, columns))


def pick(value: Array, *places: Array) -> Array:
    """Takes a row and stands it up as a column, once for each subscript."""
    if value.shape[-2] == 1:
        value = value.mT
    for place in places:
        value = np.take_along_axis(value, np.rint(place[:1]).astype(int) - 1, axis=-2).mT
    return value


def _join(blocks: list[Array], axis: int) -> Array:
    shapes = {block.shape[:-2] for block in blocks}
    if len(shapes) > 1:
        leading = np.broadcast_shapes(*shapes)
        blocks = [np.broadcast_to(block, leading + block.shape[-2:]) for block in blocks]
    return np.concatenate(blocks, axis)
