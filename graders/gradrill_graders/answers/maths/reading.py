"""Reads one formula into a node: the whole pipeline, and the checks that need the finished tree."""

import re
from dataclasses import replace

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.evaluate import constant_value
from gradrill_graders.answers.maths.grammar import parse
from gradrill_graders.answers.maths.layout import arrange
from gradrill_graders.answers.maths.meaning import interpret
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.scope import Dialect
from gradrill_graders.answers.maths.terms import ambiguous
from gradrill_graders.answers.maths.text import Text
from gradrill_graders.answers.maths.tokens import scan
from gradrill_graders.answers.maths.tree import FITTING, Node, Syntax
from gradrill_graders.verdicts import Unreadable

# As in (0,707; -0,707). With single digits in square brackets, [0,1; 0,2], it is a matrix.
_COLUMN_OF_DECIMALS = re.compile(
    r"(?s)(?=.*,\d\d|(?!\[))[(\[ ]*-?0,\d+(?: *[;\n] *-?0,\d+)+[)\] ]*"
)
# MATLAB prints a matrix of large or small entries under the power of ten that they share.
_COMMON_FACTOR = re.compile(r"(?s)\A(1\.0+e[+-]\d+ \*) *\n(.*)")
_BLOCKS = re.compile(r"\[[A-Z]\w*(?: [A-Z]\w*)+\]")  # nobody brackets a whole product so
_OPERAND = r"(\w+|\([^()]*\))"
_CHOOSE = re.compile(rf"(?:\A|(?<=[({{])) *{_OPERAND} +choose +{_OPERAND} *(?=[)}}]|\Z)")


def read_constant(text: Text, vocabulary: Vocabulary, *, matrix: bool) -> Node:
    """A formula that has one value, a number or a matrix."""
    if matrix and _COLUMN_OF_DECIMALS.fullmatch(text.chars):
        cause = "These commas could be decimal points. Use points, or put a space after each comma."
        raise Unreadable(cause, position=text.positions[text.chars.index(",")])
    syntax = syntax_of(text.sub(_COMMON_FACTOR, [1, "[", 2, "]"]), vocabulary, matrix=matrix)
    node = _meaning(syntax, vocabulary, Dialect())
    if node.misfit:
        raise Unreadable(node.misfit, position=node.position)
    if node.extent == FITTING:
        raise Unreadable("Give the size of I, as in I_2.", position=node.position)
    if not node.constant:
        raise Unreadable("An index cannot be used here.", position=node.position)
    return node


def read_formula(text: Text, vocabulary: Vocabulary, dialect: Dialect) -> Node:
    syntax = syntax_of(text, vocabulary)
    if len(syntax.parts) > 1 or len(syntax.parts[0].parts) > 1:
        second = [entry for row in syntax.parts for entry in row.parts][1]
        raise Unreadable("Give one expression only.", position=second.position)
    node = _meaning(syntax, vocabulary, dialect)
    # Shapes that do not fit may fit under another convention, which must then be the one meant.
    if node.misfit and dialect.numpy:
        node = _if_it_fits(syntax, vocabulary, replace(dialect, broadcasts=True)) or node
    if node.misfit and vocabulary.rows:
        node = _if_it_fits(syntax, vocabulary, replace(dialect, flat_rows=True)) or node
    if (node.misfit and "[" in text.chars) or _BLOCKS.fullmatch(text.chars):
        node = _if_it_fits(syntax, vocabulary, replace(dialect, blocks=True)) or node
    _check_constants(node)
    return node


def check_work(work: int, vocabulary: Vocabulary, position: int) -> None:
    if work > limits.MAX_CONSTANT_WORK or work * vocabulary.points > limits.MAX_WORK:
        raise Unreadable(limits.TOO_LARGE, position=position)


def syntax_of(text: Text, vocabulary: Vocabulary, *, matrix: bool = False) -> Syntax:
    text = text.sub(_CHOOSE, ["binom(", 1, ", ", 2, ")"])
    tokens = _indexed_sums(scan(text, vocabulary, matrix=matrix))
    return parse(arrange(tokens, text.positions[-1], matrix=matrix))


def _indexed_sums(tokens: list[Syntax]) -> list[Syntax]:
    """Reads sum(y_i - p_i) x_i as Σ (y_i - p_i) x_i, while sum(y) x stays a function of y."""
    brackets: list[int | None] = []  # for each open bracket, the place of the "sum" before it
    indexed = set()
    for place, token in enumerate(tokens):
        if token.kind == "OPEN":
            before = tokens[place - 1] if place else token
            brackets.append(
                place - 1 if (before.kind, before.text) == ("FUNCTION", "sum") else None
            )
        elif token.kind == "SUBSCRIPT" and token.text.islower():
            indexed.update([head for head in brackets if head is not None][-1:])
        elif token.kind == "CLOSE" and brackets and brackets.pop() in indexed:
            for power in tokens[place + 1 : place + 2]:
                if power.kind == "POWER":
                    raise ambiguous(power, "sum(x_i^2)", "(sum(x_i))^2")
    return [
        token._replace(kind="SERIES") if place in indexed else token
        for place, token in enumerate(tokens)
    ]


def _meaning(syntax: Syntax, vocabulary: Vocabulary, dialect: Dialect) -> Node:
    node = interpret(syntax, vocabulary, dialect)
    check_work(node.work, vocabulary, syntax.position)
    return node


def _if_it_fits(syntax: Syntax, vocabulary: Vocabulary, dialect: Dialect) -> Node | None:
    try:
        node = _meaning(syntax, vocabulary, dialect)
    except Unreadable:
        return None
    return None if node.misfit else node


def _check_constants(node: Node, *, exponent: bool = False) -> None:
    """Refuses a part such as 1/0 or 9^9^9, which no values of the symbols could rescue."""
    if node.constant and not node.misfit:
        value = constant_value(node)
        if exponent and abs(value).max() > limits.MAX_EXPONENT:
            raise Unreadable(limits.TOO_LARGE, position=node.position)
        return
    for place, arg in enumerate(node.args):
        _check_constants(arg, exponent=place == 1 and node.op.endswith("power"))
    divisor = node.args[1] if node.op == "divide" and not node.misfit else None
    if divisor and divisor.constant and not constant_value(divisor).all():
        raise Unreadable("This divides by zero.", position=node.position)
