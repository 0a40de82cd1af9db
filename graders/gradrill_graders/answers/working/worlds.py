"""Gives formulas their values, with derivatives by central differences.

A derivative is (4 D(h) - D(2h)) / 3, where D is the slope between two shifted points. All the
shifts are stacked on the axis of points, so its body is computed once. How far D(h) and D(2h) are
apart goes into the noise copies, so a point near a kink or a pole can refute nothing.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from gradrill_graders.answers.maths import calculus, printing
from gradrill_graders.answers.maths.evaluate import Sample, Sampled, axes_of, pick
from gradrill_graders.answers.maths.functions import ENTRIES, Array
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working.task import DIRECTION, DUMMY, STEP, Task

_SHIFTS = np.array([1.0, -1.0, 2.0, -2.0])
_SMALL = 0.1  # a step shrinks with its variable, down to this
_OVERHEAD = 500  # of one operation, in entries
_MAX_WORK_AT_ONCE = 20_000_000
_MAX_WORK = 80_000_000


class Undecided(Exception):
    """A formula has no value that we can find. The message is plain text, for the student."""


@dataclass
class Laws:
    """What holds in every world: the definitions, and the allowance of work."""

    task: Task
    definitions: Mapping[str, Node]
    in_terms_of: Callable[[Node, str], Node]  # a body, rewritten so that it moves with a name
    work: int = 0
    rests: dict[str, set[str]] = field(default_factory=dict)  # all that each name depends on

    def __post_init__(self) -> None:
        for name, node in self.definitions.items():
            self.rests[name] = self.under(node)

    def under(self, node: Node) -> set[str]:
        names = calculus.names(node)
        return names.union(*(self.rests.get(name, ()) for name in names))

    def charge(self, node: Node, points: int) -> None:
        work = node.work * points + node.size * _OVERHEAD
        self.work += min(work, _OVERHEAD if work > _MAX_WORK_AT_ONCE else work)
        if work > _MAX_WORK_AT_ONCE or self.work > _MAX_WORK:
            raise Undecided("This is too large to check.")


class World(Sampled):
    """One draw of the sizes. It may be another world with some names moved, and the names that
    are defined by those following them."""

    def __init__(
        self,
        laws: Laws,
        sample: Sample,
        parent: "World | None" = None,
        *,
        repeats: int = 1,
    ):
        super().__init__(sample)
        self.laws, self.parent, self.repeats = laws, parent, repeats
        self.moved = set(sample.values)
        self.points: int = parent.points * repeats if parent else sample.values[DUMMY].shape[1]
        self.exact: bool = repeats > 1 or bool(parent and parent.exact)  # it needs no noise copies
        self.sample = Sample(dict(sample.values), sample.sizes, sample.functions)
        self._known: dict[int, tuple[Node, Array]] = {}
        self._slopes: dict[tuple[object, ...], Array] = {}

    def moving(self, name: str, value: Array, repeats: int = 1) -> "World":
        sample = Sample({name: value}, self.sample.sizes, self.sample.functions)
        return World(self.laws, sample, self, repeats=repeats)

    def of(self, node: Node) -> Array:
        """As `evaluate` gives it."""
        if id(node) not in self._known:
            self._known[id(node)] = node, self.whole(node, axes_of(node.indices))
        return self._known[id(node)][1]

    def whole(self, node: Node, axes: Mapping[str, int]) -> Array:
        if node.misfit:
            raise Undecided("This rests on a formula whose shapes do not fit.")
        self.laws.charge(node, self.points)
        return self.value(node, axes)

    def named(self, name: str) -> Array:
        values, laws = self.sample.values, self.laws
        if name not in values:
            rests = laws.rests.get(name, set())
            if self.parent and rests.isdisjoint(self.moved):
                value = self.parent.named(name)[: 1 if self.exact else 3]
                tiles = [1, self.repeats if value.shape[1] > 1 else 1] + [1] * (value.ndim - 2)
                values[name] = np.tile(value, tiles) if self.repeats > 1 else value
            else:
                for earlier in [n for n in laws.definitions if n in rests]:  # not by recursion
                    self.named(earlier)
                values[name] = self.whole(laws.definitions[name], {})
        return values[name]

    def settle(self, node: Node, value: Array) -> Array:
        return value if self.exact or node.op == "number" else super().settle(node, value)

    def value(self, node: Node, axes: Mapping[str, int]) -> Array:
        match node.op:
            case "name":
                return self.named(node.text)
            case "shown":
                return self.value(node.args[0], axes)
            case "derivative":
                return self.derivative(node, axes)
            case "laid":
                return _laid(self.value(node.args[0], axes), node.text)
            case "differential":
                slopes = self.slopes(node.args[0], self.laws.task.variable, axes)
                return np.asarray(
                    (slopes * self.named(DIRECTION)[..., None, None, :, :]).sum(ENTRIES)
                )
            case "at":
                moved = self.moving(self.laws.task.variable, self.value(node.args[1], axes))
                return moved.whole(node.args[0], axes)
            case "optimum":
                return self.optimum(node)
            case "tensor":
                raise Undecided("This derivative has more than two axes. Write it by entries.")
        return super().value(node, axes)

    def derivative(self, node: Node, axes: Mapping[str, int]) -> Array:
        body, by = node.args
        whole, places = (by.args[0], by.args[1:]) if by.op == "pick" else (by, ())
        if whole.op != "name":
            raise Undecided("Differentiate by one symbol, or by one of its entries.")
        slopes = self.slopes(body, whole.text, axes)
        if places:
            slopes = pick(slopes, *(self.value(place, axes)[..., None, None] for place in places))
        if body.extent.is_scalar or by.extent.is_scalar:
            return slopes[..., 0, 0, :, :] if body.extent.is_scalar else slopes[..., 0, 0]
        if by.extent.is_vector:
            return slopes.reshape(*slopes.shape[:-4], *map(self.sample.size, node.extent))
        own = np.einsum("...iij->...ij", slopes[..., 0, :, :])
        return _unless(np.abs(slopes).sum((-4, -3, -2, -1)) - np.abs(own).sum(ENTRIES), own)

    def slopes(self, body: Node, name: str, axes: Mapping[str, int]) -> Array:
        """Of each entry of the body, with two more axes for the entries of the name."""
        if name in self.laws.definitions:
            try:
                body = self.laws.in_terms_of(body, name)
            except Undecided:  # but a scalar that is one variable's alone can be followed back
                definition, variable = self.laws.definitions[name], self.laws.task.variable
                alone = self.laws.rests[name] - self.laws.definitions.keys() == {variable}
                if not (
                    alone
                    and definition.extent.is_scalar
                    and self.named(variable).shape[-2:] == (1, 1)
                ):
                    raise
                return self.slopes(body, variable, axes) / self.slopes(definition, variable, {})
        key = (printing.plain(body), name, *((index, axes[index]) for index in body.indices))
        if key not in self._slopes:
            values, step = self.shifted(body, name, axes)
            near, far = (values[0] - values[1]) / (2 * step), (values[2] - values[3]) / (4 * step)
            slopes = ((4 * near - far) / 3)[None]
            if not self.exact:
                floor = 1e-8 if calculus.has_derivative(body) else 1e-13
                doubt = 0.04 * np.abs(near - far) + 1e-15 * np.abs(values[0]) / step + floor
                slopes = np.concatenate([slopes, slopes + doubt, slopes - doubt])
            self._slopes[key] = slopes
        return self._slopes[key]

    def shifted(self, body: Node, name: str, axes: Mapping[str, int]) -> tuple[Array, Array]:
        """The body as each entry of the name is shifted in each way, and the steps."""
        centre = self.named(name)[0]
        centre = np.broadcast_to(centre, (self.points, *centre.shape[1:]))
        rows, columns = centre.shape[-2:]
        repeats = len(_SHIFTS) * rows * columns
        if repeats * self.points * max(body.work, rows * columns) > _MAX_WORK_AT_ONCE:
            raise Undecided("This is too large to check.")
        step = STEP * np.maximum(np.abs(centre), _SMALL)
        each = np.eye(rows * columns).reshape(-1, *[1] * (centre.ndim - 2), rows, columns)
        moved = centre + np.multiply.outer(_SHIFTS, each * step)
        world = self.moving(name, moved.reshape(1, -1, *centre.shape[1:]), repeats)
        values = world.whole(body, axes)[0]
        values = np.broadcast_to(values, (world.points, *values.shape[1:]))
        values = values.reshape(len(_SHIFTS), rows, columns, self.points, *values.shape[1:])
        return np.moveaxis(values, (1, 2), ENTRIES), step[..., None, None, :, :]

    def optimum(self, node: Node) -> Array:
        """The solution, if the objective is flat there and curves the right way; or else some
        other point."""
        task = self.laws.task
        if task.solution is None:
            raise Undecided("This question has no unknown to solve for.")
        solution = self.value(task.solution, {})
        values, step = self.moving(task.variable, solution).shifted(node.args[0], task.variable, {})
        slope = (8 * (values[0] - values[1]) - (values[2] - values[3])) / 12
        curve = (values[2] + values[3] - values[0] - values[1]) / 3
        wrong = curve <= 0 if node.text == "min" else curve >= 0
        return solution - np.where(wrong, 1, step * slope / curve)[..., 0, 0, :, :]


def _unless(stray: Array, value: Array) -> Array:
    """Spoils a value that leaves out some entries, unless they come to nothing."""
    return np.asarray(value + stray[..., None, None])


def _laid(value: Array, layout: str) -> Array:
    if layout == "turned":
        return value.mT
    if layout == "diagonal":
        diagonal = np.einsum("...ii->...i", value)[..., None]
        return _unless(np.abs(value).sum(ENTRIES) - np.abs(diagonal).sum(ENTRIES), diagonal)
    row = value[..., :1, :]
    row = _unless(np.abs(value - row).sum(ENTRIES), row)
    return row if layout == "row" else row.mT
