"""Reads a typed statement as an expression, or as a number or a matrix."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.evaluate import constant_value
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.maths.names import FREE_CONSTANT, Vocabulary
from gradrill_graders.answers.maths.reading import read_constant, read_formula
from gradrill_graders.answers.maths.scope import Dialect
from gradrill_graders.answers.maths.text import Text
from gradrill_graders.answers.maths.tokens import ONE_ANSWER
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.statements import Conclusion, Link, Notation, conclude
from gradrill_graders.answers.statements.entries import as_matrix
from gradrill_graders.answers.statements.steps import TWO_VALUES
from gradrill_graders.answers.tolerance import Tolerance, is_multiple, is_rounded
from gradrill_graders.verdicts import Unreadable

Implied = Literal["", "identity", "brackets"]  # what a wrong answer may have left out

_NO_SYMBOLS, _COUNTS = Vocabulary(), Vocabulary(counts=True)
NUMPY = re.compile(r"@|\.dot\(|\b(?:np|numpy|torch)\.")
_PLUS_OR_MINUS = re.compile(r"\A± *(?=.)")
_LAST_AND = re.compile(r",? and ")
_IN_BRACKETS = re.compile(r"(?s)(.*[\d)%] +)\(([^()=≈~]+)\)[. ]*")
_NUMERAL = re.compile(r"(?:.*[=≈:] *)?[-−]?[\d.]+%? *")
_USUAL = Tolerance()
_FROM_ROUNDED = Tolerance(relative=0.01)  # for working whose own numbers were rounded


@lru_cache(maxsize=256)  # keys and mistakes are read again for every variant and every answer
def read_expression(
    typed: str,
    vocabulary: Vocabulary,
    called: tuple[str, ...] = (),
    *,
    implied: Implied = "",
) -> Conclusion:
    dialect = Dialect(
        numpy=bool(NUMPY.search(typed)),
        implied_identity=implied == "identity",
        implied_brackets=implied == "brackets",
    )
    notation = Notation(
        partial(read_formula, dialect=dialect),
        symbolic=True,
        free=FREE_CONSTANT in vocabulary.extents,
        called=called,
    )
    return conclude(typed, vocabulary, notation)


@dataclass(frozen=True)
class Numbers:
    """A number or a matrix, as it was typed."""

    conclusion: Conclusion
    node: Node
    array: Array  # it has two axes, and is shared, so it must not be changed

    @property
    def latex(self) -> str:
        return self.conclusion.latex(_NO_SYMBOLS, self.node)

    def last_places(self, values: Array) -> Array:
        """The place value of the last digit typed for each, or NaN if it is not a numeral."""
        return _last_places(self.node, values)


@lru_cache(maxsize=256)  # small numbers recur from one variant to the next
def read_numbers(
    typed: str,
    called: tuple[str, ...] = (),
    *,
    matrix: bool,
    either_sign: bool = False,
    counts: bool = False,
) -> Numbers:
    """Working whose sides differ is refused, as it could be two guesses."""
    if not matrix and len(typed) <= limits.MAX_LENGTH and (twice := _IN_BRACKETS.fullmatch(typed)):
        typed = _restated(twice, counts)
    notation = Notation(
        partial(_read_side, matrix=matrix, either_sign=either_sign),
        gather=as_matrix if matrix else None,
        free=either_sign,
        max_length=limits.MAX_MATRIX_LENGTH if matrix else limits.MAX_LENGTH,
        called=called,
    )
    conclusion = conclude(typed, _COUNTS if counts else _NO_SYMBOLS, notation)
    node = conclusion.node
    for link in reversed(conclusion.links):
        if not _holds(link, either_sign):
            raise false_link(link)
        if link.after is node and link.relation != "∝" and _is_cruder(link, counts):
            node = link.before  # 2/9 ≈ 0.22 has given the exact value
    return Numbers(conclusion, node, constant_value(node))


def _restated(twice: re.Match[str], counts: bool) -> str:
    """Reads 2/9 (0.222) as 2/9 ≈ 0.222, since nobody multiplies a number by its own rounding."""
    linked = f"{twice[1]}≈{twice[2]}"
    try:
        links = read_numbers(linked, matrix=False, counts=counts).conclusion.links
    except Unreadable:
        links = ()
    differ = links and not np.allclose(*_sides(links[-1]), rtol=1e-9, atol=0)
    if (links and "%" in linked) or (differ and _is_rounded_off(linked)):
        return linked
    if links or (_NUMERAL.fullmatch(twice[1]) and _NUMERAL.fullmatch(twice[2])):
        cause = "This could be a product, or a remark. Put * or = before the bracket."
        raise Unreadable(cause, position=twice.end(1))
    return twice[0]


def false_link(link: Link) -> Unreadable:
    if link.relation == "or":
        return Unreadable(TWO_VALUES, position=link.position)
    return Unreadable(f"The two sides of this are not equal. {ONE_ANSWER}", position=link.position)


def _read_side(text: Text, vocabulary: Vocabulary, *, matrix: bool, either_sign: bool) -> Node:
    if either_sign:
        text = text.sub(_PLUS_OR_MINUS, [])
    return read_constant(text.sub(_LAST_AND, [", "]) if matrix else text, vocabulary, matrix=matrix)


def _sides(link: Link) -> tuple[Array, Array]:
    before, after = constant_value(link.before), constant_value(link.after)
    return (before.T if before.shape != after.shape and 1 in before.shape else before), after


def _holds(link: Link, either_sign: bool) -> bool:
    before, after = _sides(link)
    if before.shape != after.shape:
        return False
    if link.relation == "∝":
        return _USUAL.proportional(after, before)
    if link.relation == "or" and either_sign and _USUAL.close(-after, before).all():
        return True
    with np.errstate(all="ignore"):
        rounded = is_rounded(after, before, _last_places(link.after, after))
        whole = is_multiple(after, 1.0) & (link.relation != "≈")
        exact = np.abs(after - before) <= 1e-9 * np.maximum(np.abs(before), 1)
    rough = link.before.op != "number" and any(map(_is_rounded_off, _numerals(link.before)))
    close = _USUAL.close(after, before) | _USUAL.close(before, after)
    near = _FROM_ROUNDED.close(after, before) & rough
    return bool((exact | near | (~whole & (close | rounded))).all())


def _is_cruder(link: Link, counts: bool) -> bool:
    """Whether the later side is the earlier one, rounded further than an answer may be."""
    before, after = _sides(link)
    with np.errstate(all="ignore"):
        close = (
            Tolerance(0, 0, None, True).close(after, before)
            if counts
            else _USUAL.close(after, before)
        )
        rounded = is_rounded(after, before, _last_places(link.after, after))
    exact = not any(map(_is_rounded_off, _numerals(link.before))) or link.before.op == "number"
    return exact and bool((close | rounded).all() and not close.all())


def _is_rounded_off(numeral: str) -> bool:
    return bool(re.search(r"\.0*[1-9]\d", numeral))


def _numerals(node: Node) -> list[str]:
    return [node.text] if node.op == "number" else [n for a in node.args for n in _numerals(a)]


def _last_places(node: Node, values: Array) -> Array:
    """A value is matched to a numeral by its digits, so that 12% and 1.2e-1 both give 0.01."""
    figures: dict[str, int] = {}
    for numeral in _numerals(node):
        digits = numeral.partition("e")[0]
        digits = digits.replace(".", "").lstrip("0") if "." in digits else digits.strip("0")
        figures[digits.rstrip("0")] = max(figures.get(digits.rstrip("0"), 0), len(digits))

    def last_place(value: float) -> float:
        digits, _, exponent = f"{abs(value):.11e}".partition("e")
        count = figures.get(digits.replace(".", "").rstrip("0"))
        return 10.0 ** (int(exponent) - count + 1) if count else np.nan

    return np.reshape([last_place(value) for value in values.flat], values.shape)
