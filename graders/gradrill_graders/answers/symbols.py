"""How an author declares an expression's symbols and functions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from gradrill_graders.answers.maths import derivatives, indices
from gradrill_graders.answers.maths.evaluate import Sample, evaluate
from gradrill_graders.answers.maths.functions import (
    ENTRIES,
    FUNCTION_WORDS,
    FUNCTIONS,
    Array,
    Function,
)
from gradrill_graders.answers.maths.names import Vocabulary, name_of
from gradrill_graders.answers.maths.text import tidy
from gradrill_graders.answers.maths.tree import (
    FITTING,
    ONE,
    SCALAR,
    Extent,
    Length,
    Node,
    show_length,
)
from gradrill_graders.answers.notations import read_expression
from gradrill_graders.reports import ShownSymbol
from gradrill_graders.verdicts import Unreadable

SCALAR_POINTS = 96
ARRAY_POINTS = 12  # for each of three choices of the sizes
MAX_SIZES = 6

# Each domain, as it is described to a student.
_ENTRY_DOMAINS = {
    "real": "real",
    "positive": "positive",
    "negative": "negative",
    "probability": "between 0 and 1",
    "integer": "integer",
    "count": "positive integer",
    "sign": "±1",
    "binary": "0 or 1",
}
_SQUARE_DOMAINS = {
    "symmetric": "symmetric",
    "spd": "symmetric positive definite",
    "diagonal": "diagonal",
}
_ARRAY_DOMAINS = {"orthonormal": "orthonormal", "distribution": "positive, summing to 1"}
_STEP_MARKS = [
    mark.replace("#", step)
    for step in ("t", "k", "τ", "old")
    for mark in ("_#", "_{#}", "^(#)", "^{(#)}", "[#]", "(#)", *["^#", "^{#}"] * (step == "old"))
]
_STEP_MARKS += [mark.replace("#", step) for step in "in" for mark in ("^(#)", "^{(#)}")]
_DOMAINS = {**_ENTRY_DOMAINS, **_SQUARE_DOMAINS, **_ARRAY_DOMAINS}


@dataclass(frozen=True)
class Symbol:
    """A declaration in full. A bare domain or a bare shape is short for one of these."""

    shape: Sequence[str | int] = ()
    domain: str = "real"
    equals: str | None = None  # its definition, from which its shape follows
    classes: str | int | None = None  # for class labels: how many classes there are
    rows: str | None = None  # what row i is called; by default, x_i for X
    aliases: Sequence[str] = ()
    latex: str | None = None
    iterate: bool = False  # it is the current value in an update, so w_t and w_old mean it too


Declaration = str | Sequence[str | int] | Symbol


def read_key(text: str, vocabulary: Vocabulary, what: str = "The key") -> Node:
    if not isinstance(text, str):
        raise ValueError(f"{what} must be text, not {text!r}.")
    try:
        return read_expression(text, vocabulary).node
    except Unreadable as error:
        raise ValueError(
            f"{what}, {text!r}, is unreadable at {error.position}: {error.message}"
        ) from None


def declare(symbols: Mapping[str, Declaration], functions: Mapping[str, str]) -> "Declarations":
    """A question is built again for every answer, so equal declarations are worked out once."""
    full = {name: in_full(declared) for name, declared in symbols.items()}
    frozen = (
        (name, replace(s, shape=_frozen(s.shape), aliases=_frozen(s.aliases)))
        for name, s in full.items()
    )
    return _declared(tuple(frozen), tuple(functions.items()))


@lru_cache(maxsize=64)
def _declared(
    symbols: tuple[tuple[str, Symbol], ...], functions: tuple[tuple[str, str], ...]
) -> "Declarations":
    return Declarations(dict(symbols), dict(functions))


def _frozen(items: Sequence[Any]) -> Sequence[Any]:
    return items if isinstance(items, str) else tuple(items)


class Declarations:
    def __init__(self, symbols: Mapping[str, Declaration], functions: Mapping[str, str]):
        self.vocabulary = vocabulary = Vocabulary()
        self.symbols = {name: in_full(declared) for name, declared in symbols.items()}
        self.definitions: dict[str, Node] = {}
        self._descriptions: dict[str, str] = {}  # of the functions

        for name, symbol in self.symbols.items():
            steps = product(name_of(name).spellings, _STEP_MARKS if symbol.iterate else ())
            words = [alias for alias in symbol.aliases if not self._name_derivative(name, alias)]
            vocabulary.learn(name, [*words, *map("".join, steps)], symbol.latex)
            if symbol.equals is None:
                self._declare(name, symbol)
        for size in vocabulary.sizes:
            vocabulary.learn(size)
            vocabulary.extents.setdefault(size, SCALAR)
        for name, definition in functions.items():
            self._declare_function(name, definition)
        if len(vocabulary.sizes) > MAX_SIZES:
            raise ValueError(f"Use at most {MAX_SIZES} named sizes.")
        scalars = all(extent.is_scalar for extent in vocabulary.extents.values())
        vocabulary.points = SCALAR_POINTS if scalars and not vocabulary.sizes else 3 * ARRAY_POINTS

        for name in self.symbols:
            self._name_rows(name)
        vocabulary.learn_run_together()
        for name, symbol in self.symbols.items():
            if symbol.equals is not None:
                self._define(name, symbol.equals)
                self._name_rows(name)
            self._name_variable(name)

    def _length(self, size: str | int) -> Length:
        """Reads a size such as 3, "d", "2H" or "d+1"."""
        length: list[str] = []
        for term in str(size).replace(" ", "").split("+"):
            match = re.fullmatch(r"([1-9]\d?)?\*?([^\W\d].*)?", term)
            if not term or not match:
                raise ValueError(f'{size!r} is not a size. Write one like 3, "d", "2H" or "d+1".')
            if match[2] and match[2] not in self.vocabulary.sizes:
                self.vocabulary.sizes.append(match[2])
            length += [match[2] or "1"] * int(match[1] or 1)
        return tuple(sorted(length))

    def _declare(self, name: str, symbol: Symbol) -> None:
        if isinstance(symbol.shape, str) or len(symbol.shape) > 2:
            raise ValueError(f"The shape of {name} must be a list of at most two sizes.")
        extent = Extent(*[*map(self._length, symbol.shape), ONE, ONE][:2])
        if symbol.domain not in _DOMAINS:
            raise ValueError(
                f"{name} cannot be {symbol.domain!r}. Choose from {', '.join(_DOMAINS)}."
            )
        if symbol.domain in _SQUARE_DOMAINS and not extent.is_square:
            raise ValueError(f"{name} must be square to be {symbol.domain}.")
        if symbol.domain in _ARRAY_DOMAINS and extent.is_scalar:
            raise ValueError(f"{name} needs a shape to be {symbol.domain}.")
        self.vocabulary.extents[name] = extent
        if symbol.classes is not None:
            self.vocabulary.classes[name] = self._length(symbol.classes)

    def _define(self, name: str, text: str) -> None:
        node = read_key(text, self.vocabulary, f"The definition of {name}")
        node = indices.as_array(node)
        if node.misfit or node.indices or node.extent == FITTING:
            cause = node.misfit or "It has too many free indices, or an I of no fixed size."
            raise ValueError(f"The definition of {name} has no value. {cause}")
        self.definitions[name] = node
        self.vocabulary.derived.add(name)
        self.vocabulary.extents[name] = node.extent

    def _name_rows(self, name: str) -> None:
        vocabulary, stated = self.vocabulary, self.symbols[name].rows
        extent = vocabulary.extents.get(name)
        if extent is None:
            return
        if ONE in extent:
            if stated:
                raise ValueError(f"{name} must be a matrix to have rows.")
        elif stated or (
            len(name) == 1 and name.lower() not in vocabulary.spellings and name not in "EI"
        ):
            vocabulary.rows[stated or name.lower()] = name
            vocabulary.learn(stated or name.lower())

    def _name_derivative(self, name: str, alias: str) -> bool:
        """An alias such as ∂L/∂b stands for every notation of that derivative."""
        if key := derivatives.key_in(tidy(alias).chars):
            self.vocabulary.derivatives[key] = name
        return key is not None

    def _name_variable(self, name: str) -> None:
        """Lets ∇L be written ∂L/∂b, if b is the only symbol that it could be for, and lets any
        derivative say where it is taken, as in ∇L(b)."""
        vocabulary = self.vocabulary
        gradients = [word for word in name_of(name).spellings if word.startswith("∇")]
        variables = [
            other
            for other, symbol in self.symbols.items()
            if gradients and other != name and symbol.equals is None
            if vocabulary.extents[other] == vocabulary.extents[name]
        ]
        if len(variables) == 1 and name not in vocabulary.derivatives.values():
            self._name_derivative(name, f"∂{gradients[0][1:]}/∂{variables[0]}")
        spellings = list(vocabulary.spellings.items())
        for (_, variable, *_), meant in vocabulary.derivatives.items():
            if meant == name and variable in vocabulary.spellings:
                points = [word for word, of in spellings if of == vocabulary.spellings[variable]]
                for word, point in product((w for w, of in spellings if of == name), points):
                    vocabulary.spellings.setdefault(f"{word}({point})", name)

    def _declare_function(self, name: str, definition: str) -> None:
        # Unrelated constants make an unspecified function satisfy no identity by accident.
        rate = 0.73 + 0.19 * len(self.vocabulary.functions)
        built_in = FUNCTIONS.get(FUNCTION_WORDS.get(definition, ""))
        if definition == "activation":
            value = Function(lambda x: np.sin(rate * x + 0.4) + 0.61 * x, "", cost=4)
            slope = Function(lambda x: rate * np.cos(rate * x + 0.4) + 0.61, "", cost=4)
            self._add_function(name, value, "activation, applied to each entry")
            self._add_function(name + "'", slope, f"derivative of {name}")
        elif definition == "kernel":

            def kernel(x: Array, z: Array) -> Array:
                distance = ((x - z) ** 2).sum(ENTRIES, keepdims=True)
                return np.asarray(1 / (rate + distance) + (x.mT @ z + rate) ** 2)

            self._add_function(
                name, Function(kernel, "", "vectors", "scalar", arity=2, cost=8), "kernel"
            )
        elif built_in:
            self._add_function(name, built_in, definition)
        else:
            body = read_key(
                definition, Declarations({"x": "real"}, {}).vocabulary, f"The function {name}"
            )
            if body.misfit or not _is_entrywise(body):
                raise ValueError(f"The function {name} must be a scalar formula in x.")
            function = Function(
                lambda x: evaluate(body, Sample({"x": x})) * np.ones_like(x), "", cost=2 * body.work
            )
            self._add_function(name, function, "function, applied to each entry")

    def _add_function(self, name: str, function: Function, description: str) -> None:
        self.vocabulary.learn(name)
        self.vocabulary.functions[name] = replace(function, latex=name_of(name).latex)
        self._descriptions[name] = description

    def shown(self) -> tuple[ShownSymbol, ...]:
        vocabulary = self.vocabulary
        latex = vocabulary.latex
        shown = [ShownSymbol(name, latex[name], self._describe(name)) for name in self.symbols]
        for row, matrix in vocabulary.rows.items():
            if self.symbols[matrix].rows or matrix == "X":
                shown.append(
                    ShownSymbol(
                        f"{row}_i", f"{latex[row]}_{{i}}", f"row i of {matrix}, as a column"
                    )
                )
        sizes = [size for size in vocabulary.sizes if size not in self.symbols]
        shown += [ShownSymbol(size, latex[size], "size") for size in sizes]
        for name, description in self._descriptions.items():
            slots = vocabulary.functions[name].arity
            dots = ", ".join([r"\cdot"] * slots)
            shown.append(
                ShownSymbol(
                    f"{name}({', '.join('…' * slots)})", f"{latex[name]}({dots})", description
                )
            )
        return tuple(shown)

    def _describe(self, name: str) -> str:
        """A definition is left out, as it may be the answer to another part."""
        symbol, extent = self.symbols[name], self.vocabulary.extents[name]
        domain = _DOMAINS.get(symbol.domain, "real")
        if name in self.vocabulary.classes:
            domain = f"from 1 to {show_length(self.vocabulary.classes[name])}"
        if extent.is_scalar:
            return "size" if name in self.vocabulary.sizes else domain
        shape = (
            f"vector of length {show_length(extent.rows)}"
            if extent.is_column
            else f"{extent} matrix"
        )
        if domain == "real":
            return shape
        return f"{shape}, {'entries ' * (symbol.domain in _ENTRY_DOMAINS)}{domain}"


def in_full(declared: Declaration) -> Symbol:
    if isinstance(declared, Symbol):
        return declared
    if not isinstance(declared, Sequence):
        raise ValueError(f"{declared!r} is not a domain, a shape or a Symbol.")
    return Symbol(domain=declared) if isinstance(declared, str) else Symbol(declared)


def _is_entrywise(node: Node) -> bool:
    whole = node.op == "call" and FUNCTIONS[node.text].takes != "entries"
    plain = node.extent.is_scalar and node.op not in ("transpose", "diag", "sum", "prod")
    return plain and not whole and all(map(_is_entrywise, node.args))
