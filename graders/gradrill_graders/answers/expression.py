"""An answer that is a formula in the question's symbols: a scalar, a vector or a matrix."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from gradrill_graders.answers.base import (
    CONSTANT_FACTOR,
    TRANSPOSED,
    WRONG_SIGN,
    MathsAnswer,
    Mistake,
    wrong_shape,
)
from gradrill_graders.answers.comparison import TIGHT, Values
from gradrill_graders.answers.formula import Formula
from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.evaluate import evaluate
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.maths.names import FREE_CONSTANT
from gradrill_graders.answers.maths.tree import FITTING, ONE, Extent, Node
from gradrill_graders.answers.notations import Implied, read_expression
from gradrill_graders.answers.sampling import (
    USUAL_DRAWS,
    Order,
    draw_samples,
    other_orders,
    sample_at,
    usual_orders,
)
from gradrill_graders.answers.statements import Called, Conclusion, Link, asked
from gradrill_graders.answers.symbols import (
    Declaration,
    Declarations,
    Symbol,
    declare,
    in_full,
    read_key,
)
from gradrill_graders.reports import ShownSymbol
from gradrill_graders.verdicts import Diagnosis, Unreadable

_ENOUGH_DEFINED = 0.15  # the share of points at which a key must have a value
_ROUNDED = 5e-3
MISSING_IDENTITY = Diagnosis(
    "missing-identity",
    "A scalar is added to every entry of a matrix. To add it to the diagonal, multiply it by $I$.",
)
MISSING_BRACKETS = Diagnosis(
    "missing-brackets",
    "Brackets are missing. A term after a fraction or a sum is not part of it: see the preview.",
)
FALSE_STEP = Diagnosis(
    "false-step", "The last formula is right, but two formulas that you say are equal are not."
)
ROUNDED_CONSTANT = Diagnosis(
    "too-few-figures",
    "This is close, but a formula must be exact. Write fractions and roots, not decimals.",
)

_Points = tuple[Declarations, Order, Order, frozenset[str]]  # which samples are drawn


class Expression(MathsAnswer[Formula]):
    """Equal to the key wherever the key is defined, however it is arranged.

    `up_to_factor` frees a positive factor and `up_to_constant` an added constant. Either is True,
    or lists the variables; the factor or constant may then depend on all the other symbols.
    """

    kind = "expression"

    def __init__(
        self,
        key: str,
        symbols: Mapping[str, Declaration] | None = None,
        *,
        called: Called = (),
        functions: Mapping[str, str] | None = None,
        up_to_factor: bool | Sequence[str] = False,
        up_to_constant: bool | Sequence[str] = False,
        gradient_of: str | None = None,
    ):
        if up_to_factor and up_to_constant:
            raise ValueError("An answer is free up to a factor or up to a constant, not both.")
        self.key = key
        self._up_to_factor, self._up_to_constant = bool(up_to_factor), bool(up_to_constant)
        self._gradient_of, self._called = gradient_of, asked.names(called)
        symbols = dict(symbols or {})
        held = _held(symbols, up_to_factor or up_to_constant)
        self._frees_constant = bool(up_to_factor or up_to_constant) and FREE_CONSTANT not in symbols
        if self._frees_constant:
            symbols[FREE_CONSTANT] = _free_constant(symbols, functions or {}, bool(up_to_factor))
            held.add(FREE_CONSTANT)
        self._declared = declare(symbols, functions or {})
        self._vocabulary = self._declared.vocabulary

        node = read_key(key, self._vocabulary)
        if node.misfit:
            raise ValueError(f"The shapes in the key, {key!r}, do not fit. {node.misfit}")
        if gradient_of and self._vocabulary.extents.get(gradient_of) != node.extent:
            raise ValueError(f"The key does not have the shape of a symbol {gradient_of}.")
        self._points = self._where_defined(frozenset(held))
        self._key = _authors_formula(key, *self._points)

    def _where_defined(self, held: frozenset[str]) -> _Points:
        """Finds two orders of the sizes that suit the key: (XXᵀ)⁻¹ needs d above n."""

        def suits(usual: Order, other: Order, draws: slice) -> bool:
            key = _authors_formula(self.key, self._declared, usual, other, held)
            with np.errstate(all="ignore"):
                shares = self._freed(key.values).shares_defined[draws]
            return sum(shares) >= _ENOUGH_DEFINED * len(shares)

        for usual in usual_orders(self._declared):
            others = other_orders(self._declared, usual)
            if suits(usual, others[0], slice(USUAL_DRAWS)):
                suitable = (o for o in others if suits(usual, o, slice(USUAL_DRAWS, None)))
                return self._declared, usual, next(suitable, usual), held
        raise ValueError(
            f"The key, {self.key!r}, is undefined almost everywhere. Check the domains."
        )

    @property
    def symbols_shown(self) -> tuple[ShownSymbol, ...]:
        return self._declared.shown()

    @property
    def declared(self) -> Declarations:
        return self._declared

    @property
    def formula(self) -> Formula:
        """The key, with sample points that suit it."""
        return self._key

    def at(self, **values: ArrayLike) -> Array:
        """The key's value, flat if it is a column. With this a number can follow from a formula."""
        node = self._key.node
        if node.indices:
            raise ValueError("A formula with a free index has no one value.")
        matrix: Array = evaluate(node, sample_at(self._declared, values))[0, 0, 0, 0, 0]
        if node.extent.is_scalar:
            return matrix.reshape(())
        return matrix.ravel() if node.extent.is_column else matrix

    def preview(self, typed: str) -> str:
        return self._conclude(typed).latex(self._vocabulary)

    def value(self, typed: str) -> str:
        reading = self._read(typed)
        text = printing.plain((reading if self._key.ranges else reading.as_array(self._key)).node)
        if self._frees_constant and self._up_to_factor:  # a later part knows nothing of it
            return re.sub(rf"\b{FREE_CONSTANT}\b", "1", text)
        return text

    @property
    def trivial(self) -> bool:
        with np.errstate(all="ignore"):
            return self._key.values.is_constant

    @property
    def key_text(self) -> str:
        return self.key

    def wrong_text(self, mistake: Mistake) -> str:
        self.reading_of(mistake)
        return str(mistake.wrong)

    def reading_of(self, mistake: Mistake) -> Node:
        return read_key(mistake.wrong, self._vocabulary, f"The mistake {mistake.id}")

    def _formula(self, text: str, node: Node) -> Formula:
        return Formula(text, node, self._key.samples, self._key.points)

    def _conclude(self, typed: str, implied: Implied = "") -> Conclusion:
        return read_expression(typed, self._vocabulary, self._called, implied=implied)

    def _read(self, typed: str) -> Formula:
        return self._formula(typed, self._conclude(typed).node)

    def _is_right(self, reading: Formula) -> bool:
        links = self._conclude(reading.text).links
        return self._equal(reading, self._key) and all(map(self._holds, links))

    def _holds(self, link: Link) -> bool:
        """A false link is wrong, not unreadable, or a preview could test a guess at a symbol's
        definition, which may be the answer to another part."""
        before, after = self._formula("", link.before), self._formula("", link.after)
        if link.before.misfit or link.after.misfit:
            return False
        if link.relation == "∝" and not self._up_to_factor:
            return True  # it is not said what the factor may depend on
        if algebra.whole_number(link.after) == 0:
            after = after.aligned_with(before)[0]
            with np.errstate(all="ignore"):
                return before.values.equals(after.values)
        return self._equal(before, after, tolerance=_ROUNDED if link.relation == "≈" else TIGHT)

    def _matches(self, reading: Formula, wrong: str) -> bool:
        mistake = _authors_formula(wrong, *self._points)
        if printing.plain(mistake.node) == printing.plain(reading.node):
            return True  # even if it has no value, as when its shapes do not fit
        return not mistake.node.misfit and self._equal(reading, mistake)

    def _equal(
        self, typed: Formula, key: Formula, *, factor: float = 1, tolerance: float = TIGHT
    ) -> bool:
        if typed.node.misfit:
            return False
        typed, key = typed.aligned_with(key)
        if typed.ranges != key.ranges or typed.node.extent != key.node.extent:
            return False
        with np.errstate(all="ignore"):
            return self._freed(typed.values.times(factor)).equals(
                self._freed(key.values), tolerance
            )

    def _freed(self, values: Values) -> Values:
        if self._up_to_factor:
            return values.without_factor()
        return values.without_constant() if self._up_to_constant else values

    def _diagnose(self, reading: Formula) -> Diagnosis | None:
        if self._equal(reading, self._key):
            return FALSE_STEP
        if _adds_scalar_to_matrix(reading.node) and self._lacks(reading, "identity"):
            return MISSING_IDENTITY
        if _has_loose_end(reading.node) and self._lacks(reading, "brackets"):
            return MISSING_BRACKETS
        if reading.node.misfit:
            return wrong_shape(reading.node.misfit)
        free, (reading, key) = reading.node.indices, reading.aligned_with(self._key)
        node = reading.node
        if free and not self._key.ranges and (node.indices or _axes(node) > _axes(key.node)):
            return Diagnosis("free-index", f"The index ${min(free)}$ is never summed over.")
        if reading.ranges != key.ranges or (self._key.ranges and not free):
            return None
        turns = node.extent.transposed == key.node.extent and not node.extent.is_scalar
        if turns and self._equal(reading.transposed(), key):
            return TRANSPOSED
        if node.extent != key.node.extent:
            wanted = "the answer"
            if self._gradient_of:
                wanted = f"a gradient with respect to ${self._vocabulary.latex[self._gradient_of]}$"
            return wrong_shape(
                f"Yours is {_describe(node.extent)}; {wanted} is {_describe(key.node.extent)}."
            )
        if self._equal(reading, key, factor=-1):
            return WRONG_SIGN
        if re.search(r"\.\d\d", reading.text) and self._equal(reading, key, tolerance=_ROUNDED):
            return ROUNDED_CONSTANT
        with np.errstate(all="ignore"):
            ratio = self._freed(reading.values).ratio_to(self._freed(key.values))
        if np.isfinite(ratio) and not self.trivial and self._equal(reading, key, factor=1 / ratio):
            return CONSTANT_FACTOR
        return None

    def _lacks(self, reading: Formula, implied: Implied) -> bool:
        try:
            node = self._conclude(reading.text, implied).node
        except Unreadable:
            return False
        return self._equal(self._formula(reading.text, node), self._key)


def _held(symbols: Mapping[str, Declaration], variables: bool | Sequence[str]) -> set[str]:
    """The symbols that a free factor or constant may depend on."""
    if isinstance(variables, bool) or not variables:
        return set()
    names = [variables] if isinstance(variables, str) else variables
    for name in names:
        declared = symbols.get(name)
        if declared is None or (isinstance(declared, Symbol) and declared.equals):
            raise ValueError(f"The variable {name} must be a declared symbol with no definition.")
    return set(symbols) - set(names)


def _free_constant(
    symbols: Mapping[str, Declaration], functions: Mapping[str, str], factor: bool
) -> Symbol:
    """It answers to each usual letter that the question does not use."""
    taken = {*symbols, *(name.lower() for name in symbols), *functions}
    for declared in symbols.values():
        full = in_full(declared)
        taken |= {
            *full.aliases,
            full.rows or "",
            *(str(size).lstrip("0123456789") for size in full.shape),
        }
    letters = ("constant", "C", "c", *(("Z", "K", "k", "A") if factor else ()))
    return Symbol(
        domain="positive" if factor else "real", aliases=[a for a in letters if a not in taken]
    )


def _axes(node: Node) -> int:
    return sum(length != ONE for length in node.extent)


def _adds_scalar_to_matrix(node: Node) -> bool:
    if (
        node.op == "add"
        and node.extent.is_square
        and any(arg.extent.is_scalar for arg in node.args)
    ):
        return True
    return any(map(_adds_scalar_to_matrix, node.args))


def _has_loose_end(node: Node) -> bool:
    """Whether a term follows a fraction or a sum, and so may have been meant as part of it."""
    ends = (
        part for total in calculus.within(node) if total.op == "add" for part in total.args[:-1]
    )
    return any(each.op in ("divide", "sum") for end in ends for each in calculus.within(end))


def _describe(extent: Extent) -> str:
    if extent.is_scalar or extent == FITTING:
        return "a scalar" if extent.is_scalar else "a square matrix"
    lengths = map(printing.length_latex, extent)
    rows, columns = (f"({length})" if "+" in length else length for length in lengths)
    return rf"${rows} \times {columns}$"


@lru_cache(maxsize=128)
def _authors_formula(
    text: str, declared: Declarations, usual: Order, other: Order, held: frozenset[str]
) -> Formula:
    """A key or a mistake, which is compared with every answer."""
    samples, vocabulary = draw_samples(declared, usual, other, held), declared.vocabulary
    return Formula(text, read_key(text, vocabulary), samples, vocabulary.points)
