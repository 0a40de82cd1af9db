"""What a working sets out to find, and from what. It is worked out once for each question."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gradrill_graders.answers.expression import Expression
from gradrill_graders.answers.maths import algebra, calculus, calls, indices
from gradrill_graders.answers.maths.evaluate import Sample, stacked
from gradrill_graders.answers.maths.functions import FUNCTIONS, Array, Function
from gradrill_graders.answers.maths.names import Vocabulary, name_of
from gradrill_graders.answers.maths.reading import read_formula
from gradrill_graders.answers.maths.scope import Dialect
from gradrill_graders.answers.maths.text import tidy
from gradrill_graders.answers.maths.tree import ONE, Node, make
from gradrill_graders.answers.sampling import USUAL_DRAWS
from gradrill_graders.answers.symbols import Declaration, Symbol, declare
from gradrill_graders.answers.working import notation
from gradrill_graders.verdicts import Unreadable

DUMMY = "#dummy"  # the scalar of a general rule, such as u in d/du ln u = 1/u
DIRECTION = "#direction"  # the differential of the variable
STEP = 1e-3
_POINTS = 6  # in each draw of the sizes
_SCALAR_POINTS = 24  # if there are no sizes
_SLOPED = ("sigmoid", "tanh", "relu", "softplus")


def task_for(
    find: str,
    key: str,
    symbols: Mapping[str, Declaration],
    where: Mapping[str, str | Symbol],
    functions: Mapping[str, str],
    solve: bool,
) -> "Task":
    if twice := symbols.keys() & where.keys():
        raise ValueError(f"{min(twice)} is in both `symbols` and `where`.")
    defined = {name: Symbol(equals=d) if isinstance(d, str) else d for name, d in where.items()}
    declared = declare({**symbols, **defined}, functions)
    return _task(find, key, tuple(declared.symbols.items()), tuple(functions.items()), solve)


@lru_cache(maxsize=64)
def _task(
    find: str,
    key: str,
    symbols: tuple[tuple[str, Symbol], ...],
    functions: tuple[tuple[str, str], ...],
    solve: bool,
) -> "Task":
    return Task(find, Expression(key, dict(symbols), functions=dict(functions)), solve)


def symbol(name: str, vocabulary: Vocabulary, position: int = 0) -> Node:
    return make("name", position, text=name, extent=vocabulary.extents[name], variable=True)


class Task:
    def __init__(self, find: str, expression: Expression, solve: bool):
        declared = expression.declared
        self.expression, self.definitions = expression, declared.definitions
        self.vocabulary = vocabulary = replace(declared.vocabulary.copy(), working=True)
        self.key = indices.as_array(expression.formula.node)
        self.find = self.read(find, "`find`")
        self.solution: Node | None = None  # of the variable
        self.objective = ""  # the name of what is differentiated, or made stationary

        slopes = [part for part in calculus.within(self.find) if part.op == "derivative"]
        if solve:
            self._solve_for()
        elif slopes:
            vocabulary.variable = calculus.name_in(slopes[-1].args[1])
            self.objective = calculus.name_in(slopes[-1].args[0])
        elif calculus.name_in(self.find) not in self.definitions:
            raise ValueError("`find` is a derivative or a name in `where`, unless `solve` is set.")
        self.variable = vocabulary.variable
        self.domain = declared.symbols[self.variable].domain if self.variable else "real"

        drawn = expression.formula.samples[:USUAL_DRAWS]
        self._add_slopes()
        self._add_values_of_functions()
        self._add_outcomes(drawn[0])
        self._add_usual_names()
        vocabulary.unlisted = frozenset({*self.unworked, *self.usual})
        if self.objective not in vocabulary.functions:
            vocabulary.objective = self.objective
        self.samples = [self._sample(sample, number) for number, sample in enumerate(drawn)]

    def read(self, text: str, what: str) -> Node:
        """One of the author's formulas."""
        try:
            if not isinstance(text, str) or not text.strip():
                raise Unreadable("It must be a formula.")
            spelt = notation.spelt(tidy(text), self.vocabulary)
            node = read_formula(spelt, self.vocabulary, Dialect())
        except Unreadable as error:
            raise ValueError(f"{what}, {text!r}, is unreadable: {error.message}") from None
        if node.misfit:
            raise ValueError(f"The shapes in {what}, {text!r}, do not fit. {node.misfit}")
        return node

    def _solve_for(self) -> None:
        find, vocabulary = self.find, self.vocabulary
        squared = find.op == "power" and algebra.whole_number(find.args[1]) == 2
        name = calculus.name_in(find.args[0] if squared else find)
        if not name or name in self.definitions or name in vocabulary.sizes:
            raise ValueError("With `solve`, `find` is one of `symbols`, or its square.")
        if self.key.extent != vocabulary.extents[name] or self.key.indices:
            raise ValueError(f"The key does not have the shape of {name}.")
        vocabulary.variable = name
        self.solution = calls.built_in("sqrt", 0, self.key) if squared else self.key
        moving = {name}
        for defined, node in self.definitions.items():
            if calculus.names(node) & moving:
                moving.add(defined)
                self.objective = defined if node.extent.is_scalar else self.objective
        if calculus.names(self.key) & moving:
            raise ValueError(f"The key depends on {name}, so it is no solution.")

    def _add_slopes(self) -> None:
        vocabulary = self.vocabulary
        self.unworked: set[str] = set()  # functions such as s', which the question does not give
        for name in [*vocabulary.functions, *_SLOPED]:
            stem = name.rstrip("'")
            while len(name) < len(stem) + 2 and vocabulary.function(name).takes == "entries":
                function, name = vocabulary.function(name), name + "'"
                if name not in vocabulary.functions and name not in vocabulary.spellings:
                    vocabulary.functions[name] = _slope(function)
                    self.unworked.add(name)
                    for word in name_of(stem).spellings if stem not in FUNCTIONS else ():
                        vocabulary.spellings.setdefault(word + name[len(stem) :], name)
                elif name not in vocabulary.functions:
                    break

    def _add_values_of_functions(self) -> None:
        """Lets g stand for g(z), and g' for g'(z), if the question applies it to nothing else."""
        vocabulary = self.vocabulary
        parts = [part for node in self.definitions.values() for part in calculus.within(node)]
        for name in [name for name in vocabulary.functions if name in vocabulary.spellings]:
            stem = name.rstrip("'")
            uses = [part for part in parts if part.op == "call" and part.text == stem]
            if stem in self.definitions and name == stem + "'" and self.variable:
                value = calculus.derivative(
                    symbol(stem, vocabulary), symbol(self.variable, vocabulary), 0
                )
            elif (
                len(uses) == 1 == len(uses[0].args)
                and stem not in vocabulary.extents.keys() - vocabulary.local.keys()
            ):
                value = replace(uses[0], text=name)
            else:
                continue
            vocabulary.local[name], vocabulary.extents[name] = value, value.extent

    def _add_outcomes(self, sample: Sample) -> None:
        """E is by the question's distribution, or else over its data points."""
        vocabulary = self.vocabulary
        for name, values in sample.values.items():
            plain = values[0]
            if vocabulary.extents[name].is_column and np.allclose(plain.sum(-2), 1):
                vocabulary.weights, vocabulary.outcomes = name, vocabulary.extents[name].rows
        counts = [(size,) for size in vocabulary.sizes if size in ("n", "N")]
        rows = [extent.rows for extent in vocabulary.extents.values() if extent.rows != ONE]
        vocabulary.outcomes = vocabulary.outcomes or next(iter([*counts, *rows]), ())

    def _add_usual_names(self) -> None:
        """x̄ is the mean of the x_i and ℓ the objective, until the student says otherwise."""
        vocabulary = self.vocabulary
        usual = {"l": symbol(self.objective, vocabulary)} if self.objective == "L" else {}
        for name in [*vocabulary.extents, *vocabulary.rows]:
            extent = vocabulary.extents[vocabulary.rows.get(name, name)]
            varies = name in vocabulary.rows or extent.is_column
            data = extent.rows == vocabulary.outcomes and not vocabulary.weights
            if len(name) == 1 and varies and data and "E" not in vocabulary.spellings:
                usual[name + "bar"] = self.read(f"E[{name}]", "A mean")
        self.usual = [name for name in usual if name not in vocabulary.spellings]
        for name in self.usual:
            vocabulary.local[name], vocabulary.extents[name] = usual[name], usual[name].extent
            vocabulary.derived.add(name)
            for word in name_of(name).spellings:
                vocabulary.spellings.setdefault(word, name)

    def _sample(self, drawn: Sample, number: int) -> Sample:
        """Only moderate points, as differences cannot be trusted at extreme ones."""
        points = _POINTS if len(self.expression.formula.samples) > 1 else _SCALAR_POINTS
        values = {n: v[:1, :points] for n, v in drawn.values.items() if n not in self.definitions}
        rng = np.random.default_rng(number)
        values[DUMMY] = stacked(rng.uniform(0.1, 0.9, (points, *[1] * (stacked(0).ndim - 2))))
        if self.variable:
            values[DIRECTION] = rng.standard_normal(drawn.values[self.variable][:1, :points].shape)
        return Sample(values, drawn.sizes, self.vocabulary.functions)


def _slope(function: Function) -> Function:
    def slope(x: Array) -> Array:
        near, far = ((function.apply(x + h) - function.apply(x - h)) / h for h in (STEP, 2 * STEP))
        return (4 * near - far) / 6

    return Function(slope, function.latex + "'", cost=4 * function.cost)
