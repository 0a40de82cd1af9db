"""The grammar of a statement, and the tree that it gives. `joints` makes its tokens."""

from collections.abc import Iterator
from dataclasses import dataclass

from lark import UnexpectedToken

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.grammar import parser_for
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import Text
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.answers.statements import joints, words
from gradrill_graders.verdicts import Unreadable

GRAMMAR = """
start: step (THEN step)*
step: WHERE? chain ((AND | WHERE) chain)* REASON?
chain: RELATION? PHRASE (RELATION PHRASE)*

%declare PHRASE RELATION AND WHERE THEN REASON
"""
_PARSER = parser_for(GRAMMAR)


@dataclass(frozen=True)
class Side:
    relation: str  # to the side before it: =, ≈, ∝, ←, +=, -=, or < for any inequality
    written: Text
    formula: Text  # without the plain words round it, so it may be empty
    span: tuple[int, int]  # of the formula, in the statement
    joint: int  # the position of its relation, as typed


@dataclass(frozen=True)
class Chain:
    sides: tuple[Side, ...]
    aside: bool  # it follows "where" or "let", or is an inequality


@dataclass(frozen=True)
class Step:
    joint: str  # to the step before it: "so", "that is" or "or"
    position: int
    chains: tuple[Chain, ...]


@dataclass(frozen=True)
class Statement:
    text: Text
    steps: tuple[Step, ...]


def parse(text: Text, vocabulary: Vocabulary, *, lists: bool = False) -> Statement:
    """With `lists`, commas and spaces may separate the entries of a value."""
    text = joints.spell_out(text, vocabulary, lists=lists)
    tokens = joints.scan(text, vocabulary, lists=lists)
    if not any(token.kind == "PHRASE" for token in tokens):
        raise Unreadable("Type an answer.", position=text.positions[-1])
    if sum(token.kind == "PHRASE" for token in tokens) > limits.MAX_SIDES:
        raise Unreadable(limits.TOO_LONG, position=text.positions[0])
    try:
        syntax: Syntax = _PARSER.parse(tokens)  # type: ignore[assignment]
    except UnexpectedToken as error:
        token = error.token.value or tokens[-1]
        raise Unreadable(
            "Something is missing here.", position=text.positions[token.position]
        ) from None
    thens = [Syntax("THEN", "", 0), *syntax.parts[1::2]]
    steps = (
        Step(joint.text, text.positions[joint.position], tuple(_chains(step, text, vocabulary)))
        for joint, step in zip(thens, syntax.parts[::2], strict=True)
    )
    return Statement(text, tuple(steps))


def _chains(step: Syntax, text: Text, vocabulary: Vocabulary) -> Iterator[Chain]:
    # An opening "let" lasts until a comma, and a later "where" to the end of the step.
    opening, aside = step.parts[0].kind == "WHERE", False
    for place, part in enumerate(step.parts):
        if part.kind == "WHERE":
            aside, opening = True, opening and not place
        elif part.kind == "AND" and opening and part.gap != "and":
            aside = opening = False
        elif part.kind == "chain":
            sides = tuple(_sides(part, text, vocabulary))
            yield Chain(sides, aside or any(side.relation == "<" for side in sides))


def _sides(chain: Syntax, text: Text, vocabulary: Vocabulary) -> Iterator[Side]:
    relation = Syntax("RELATION", "", chain.position)
    for part in chain.parts:
        if part.kind == "RELATION":
            relation = part
            continue
        written = text.cut(part.position, part.position + len(part.text))
        stated = words.PRECISION.search(part.text)
        value = written
        if stated and stated.end() == len(part.text):
            value = written.cut(0, stated.start()).strip()
        start, end = words.formula_in(value, vocabulary)
        span = part.position + start, part.position + end
        formula = words.in_signs(written.cut(start, end))
        yield Side(relation.text, written, formula, span, text.positions[relation.position])
