"""Reads one side of a relation, in each of the ways in which it could be meant."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product

from gradrill_graders.answers.maths import algebra, calculus, indices
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.reading import read_formula
from gradrill_graders.answers.maths.scope import Dialect
from gradrill_graders.answers.maths.text import BREAK, Text
from gradrill_graders.answers.maths.tree import Length, Node, make
from gradrill_graders.answers.statements import words
from gradrill_graders.answers.working import notation
from gradrill_graders.answers.working.chains import Piece
from gradrill_graders.answers.working.task import symbol
from gradrill_graders.verdicts import Unreadable

_READINGS = 72  # of one side
_REREAD = 8000  # characters, in a whole working
_GAP = rf"[ {BREAK}]*"
_CONSTANT = re.compile(rf"(?:\A|[-+]){_GAP}(const(?:ant)?s?\.?|[CcK](?:_?\d|')?){_GAP}(?=[-+]|\Z)")
_AT = re.compile(rf"{_GAP}\|_\{{(?:[^{{}}=]*=)?([^=]+)\}}\Z")
_OPTIMUM = re.compile(
    rf"(?:\\?arg{_GAP}(min|max)|\\underset\{{[^{{}}]*\}}\{{{_GAP}\\?arg{_GAP}(min|max){_GAP}\}})"
    rf"{_GAP}(?:_(?:{notation.GROUP}|[^\W_]+))?"
)


@dataclass
class Style:
    """What the whole working shows of how it is written, and how much it has cost to read."""

    numpy: bool = False
    differentials: bool = False
    einstein: bool = False  # an index that is only on the right is summed over
    reread: int = 0


@dataclass(eq=False)
class Side:
    piece: Piece
    node: Node  # the first reading whose shapes fit, if any does
    constant: bool = False  # it says "+ const"
    exhausted: bool = False  # there was no time to try every reading
    _known: list[Node] = field(default_factory=list)
    _others: Iterator[Node] = field(default_factory=lambda: iter(()))

    @property
    def line(self) -> int:
        return self.piece.line

    def readings(self) -> Iterator[Node]:
        yield self.node
        place = 0
        while place < len(self._known) or (node := next(self._others, None)):
            if place == len(self._known):
                assert node
                self._known.append(node)
            yield self._known[place]
            place += 1


def read_side(
    piece: Piece, vocabulary: Vocabulary, style: Style, ranges: Mapping[str, Length] | None = None
) -> Side:
    """`ranges` are those of the free indices on the first side."""
    text, constant = _without_constant(words.in_signs(piece.text), vocabulary)
    point = None
    if vocabulary.variable and text.chars.count("|") % 2 and (bar := _AT.search(text.chars)):
        value = notation.spelt(text.cut(*bar.span(1)), vocabulary)
        point, text = read_formula(value, vocabulary, Dialect()), text.cut(0, bar.start())
        point = None if point.op == "name" and point.text == vocabulary.variable else point
    if optimum := _OPTIMUM.match(text.chars):
        text = text.cut(optimum.end(), len(text.chars))
    text = notation.spelt(text, vocabulary, differentials=style.differentials).strip()
    if not text.chars:
        raise Unreadable("Something is missing here.", position=piece.text.positions[0])
    dialect = Dialect(numpy=style.numpy, ranges=ranges or {})

    def read(dialect: Dialect) -> Node:
        node = read_formula(text, vocabulary, dialect)
        if point and point.extent == vocabulary.extents[vocabulary.variable] and not point.indices:
            node = calculus.at(node, point)
        if optimum:
            return _optimum(optimum[1] or optimum[2], node, vocabulary)
        return _summed(node, ranges) if style.einstein and ranges is not None else node

    def others() -> Iterator[Node]:
        doubts = dict(dialect.doubts)
        choices = islice(product(*map(range, doubts.values())), 1, 8 * _READINGS)
        for count, choice in enumerate(sorted(choices, key=lambda c: sum(map(bool, c)))):
            style.reread += len(text.chars)
            if style.reread > _REREAD or count == _READINGS:
                side.exhausted = True
                return
            try:
                node = read(replace(dialect, chosen=dict(zip(doubts, choice, strict=True))))
            except Unreadable:
                continue
            if not node.misfit:
                yield node

    side = Side(piece, read(dialect), constant, _others=others())
    if side.node.misfit:
        side.node = next(side._others, side.node)
    return side


def _without_constant(text: Text, vocabulary: Vocabulary) -> tuple[Text, bool]:
    def dropped(match: re.Match[str]) -> list[str | int]:
        return [0] if vocabulary.spellings.get(match[1]) in vocabulary.extents else []

    rest = text.sub(_CONSTANT, dropped).strip()
    if rest.chars == text.chars or (not rest.chars and len(text.chars) < len("const")):
        return text, False
    return rest if rest.chars else Text("0", [text.positions[0]] * 2), True


def _optimum(kind: str, objective: Node, vocabulary: Vocabulary) -> Node:
    if not vocabulary.variable or not objective.extent.is_scalar or objective.indices:
        cause = f"arg{kind} takes a scalar that depends on the unknown."
        raise Unreadable(cause, position=objective.position)
    unknown = symbol(vocabulary.variable, vocabulary)
    return make("optimum", objective.position, objective, unknown, text=kind, extent=unknown.extent)


def _summed(node: Node, free: Mapping[str, Length]) -> Node:
    terms = []
    for term in node.args if node.op == "add" else [node]:
        for index in sorted(term.indices.keys() - free.keys()):
            term = indices.bind("sum", index, term.indices[index], term, term.position)
        terms.append(term)
    return algebra.add(terms)
