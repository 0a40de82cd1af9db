"""Reads the sides of a statement, learning its definitions and noting the links that must hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from gradrill_graders.answers.maths import algebra, limits
from gradrill_graders.answers.maths.names import FREE_CONSTANT, Vocabulary
from gradrill_graders.answers.maths.reading import check_work
from gradrill_graders.answers.maths.text import Text
from gradrill_graders.answers.maths.tokens import is_maths, names_in
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.statements import definitions, titles, words
from gradrill_graders.answers.statements.definitions import Definition, definition_in
from gradrill_graders.answers.statements.entries import Entries
from gradrill_graders.answers.statements.grammar import Chain, Side
from gradrill_graders.verdicts import Unreadable

Read = Callable[[Text, Vocabulary], Node]


@dataclass(frozen=True)
class Notation:
    """How one kind of answer is written."""

    read: Read
    read_definition: Read | None = None  # if a name's value is not written as the answer is
    gather: Callable[[Entries], Node | None] | None = None  # if it is a list of entries
    symbolic: bool = False  # it is a formula, so its sides are equal only if they always are
    free: bool = False  # a sign, a factor or a constant is free, and the answer may say so
    max_length: int = limits.MAX_LENGTH
    called: tuple[str, ...] = ()  # the names of what is asked for, from `asked.names`


class Link(NamedTuple):
    """Two formulas that the statement says are equal, or nearly, or in proportion."""

    before: Node
    after: Node
    relation: str
    position: int


def sets_to_zero(chain: Chain) -> bool:
    return len(chain.sides) > 1 and chain.sides[-1].formula.chars == "0"


class Formula(NamedTuple):
    side: Side
    node: Node


class Reader:
    def __init__(self, vocabulary: Vocabulary, notation: Notation):
        self.notation = notation
        self.declared = self.vocabulary = vocabulary  # the second gains the answer's own names
        self.links: list[Link] = []
        self.formulas: dict[tuple[int, int], Node] = {}
        self.undefined: dict[str, Unreadable] = {}  # why each failed definition could not be read
        self.work = self.size = 0

    # The sides of one chain

    def chain(self, chain: Chain, read: Read, *, required: bool = False) -> list[Formula]:
        """The sides that are formulas. If a value is `required`, the last side must give it,
        unless that only names what came before."""
        found: list[Formula] = []
        labels: list[Side] = []
        for side in chain.sides:
            last = side is chain.sides[-1]
            if self.is_label(side, after=bool(found), last=last):
                labels.append(side)
            else:
                try:
                    node = self.side(side, labels, read)
                except Unreadable as error:
                    if self.must_be_read(side, error) or (
                        required and last and not (found and self.describes(side))
                    ):
                        raise self.cause(side, error) from None
                    labels += [side] * (not found)
                else:
                    found.append(Formula(side, node))
                    continue
            (words.check_remark if found and last else words.check_label)(side.written)
        return found

    def is_label(self, side: Side, *, after: bool, last: bool) -> bool:
        if not (last or after) and words.names_by_number(side.written.chars, self.declared):
            return True
        if last != after or not titles.is_name(side.formula, self.declared):
            return False
        return (
            not after
            or self.declared.spellings.get(side.formula.chars) not in self.declared.derived
        )

    def describes(self, side: Side) -> bool:
        """Whether it only says what a value is, as in "19 is the largest"."""
        remark = words.is_remark(side.written.chars, self.declared)
        return remark and not words.could_be_value(side.formula.chars, self.declared)

    def must_be_read(self, side: Side, error: Unreadable) -> bool:
        """Only names that the question lacks excuse a side from being checked."""
        too_much = error.message in (limits.TOO_LONG, limits.TOO_DEEP, limits.TOO_LARGE)
        chars = side.formula.chars
        return too_much or bool(chars and not re.search(r"[^\W\d]|[∂∇∫⊙∀]|\.\.|\A\W+\Z", chars))

    def cause(self, side: Side, error: Unreadable) -> Unreadable:
        """If a side fails for want of a definition, what is wrong with that is more use."""
        spelling = definitions.knowing(self.vocabulary, list(self.undefined))
        wanted = names_in(side.formula, spelling) & self.undefined.keys()
        lacking = [name for name in sorted(wanted) if not is_maths(name, self.vocabulary)]
        return self.undefined[lacking[0]] if lacking else error

    def side(self, side: Side, labels: Sequence[Side], read: Read) -> Node:
        formula = side.formula if side.formula.chars else side.written
        node = read(formula, self.vocabulary)
        if side.relation in ("+=", "-="):
            if not labels or not labels[-1].formula.chars:
                raise Unreadable(f"Put a symbol before {side.relation}.", position=side.joint)
            change = node if side.relation == "+=" else algebra.negate(node, side.joint)
            node = algebra.add([read(labels[-1].formula, self.vocabulary), change])
            side = replace(side, span=(labels[-1].span[0], side.span[1]))
        for label in labels:
            whole = titles.by_entries(node, label.written)
            if whole is not node and side.relation == "∝":  # p(w_i) may be one factor of p(w)
                raise Unreadable("Give the whole formula, not one entry's.", position=side.joint)
            node = whole
        self.work, self.size = self.work + node.work, self.size + node.size
        check_work(self.work, self.vocabulary, node.position)
        if self.size > limits.MAX_NODES:
            raise Unreadable(limits.TOO_LONG, position=node.position)
        self.formulas[side.span] = node
        return node

    def link(self, read: Sequence[Formula]) -> None:
        self.links += [
            Link(before.node, node, side.relation, side.joint)
            for before, (side, node) in pairwise(read)
        ]

    # Definitions

    def define(self, earlier: list[Chain], asides: list[Chain], main: list[Chain]) -> None:
        """An earlier step may update a symbol or set a gradient to 0, which defines nothing."""
        if not earlier and not asides:
            return
        declared = self.declared
        answer = definition_in(main[0], declared)
        found = [
            (d, chain)
            for chain in earlier
            if (d := definition_in(chain, declared))
            and not self.is_given(d.name)
            and not sets_to_zero(chain)
            and not (answer and d.name == answer.name)
        ]
        found += [(d, chain) for chain in asides if (d := definition_in(chain, declared))]
        if len(found) > limits.MAX_DEFINITIONS:
            raise Unreadable(limits.TOO_LONG, position=found[-1][1].sides[0].joint)
        for definition, chain in definitions.in_order(found, declared):
            self.learn(definition, chain)

    def is_given(self, name: str) -> bool:
        return name in self.declared.extents.keys() - self.declared.derived - {FREE_CONSTANT}

    def learn(self, definition: Definition, chain: Chain) -> None:
        name, outer = definition.name, self.vocabulary
        label, *sides = chain.sides
        if definition.parameter:
            self.vocabulary = definitions.with_parameter(outer, definition.parameter)
        read: list[Formula] = []
        for side in sides:
            try:
                node = self.side(side, [], self.notation.read_definition or self.notation.read)
                read.append(Formula(side, node))
            except Unreadable as error:
                if self.must_be_read(side, error):
                    raise
                self.undefined[name] = error
                words.check_label(side.written)
        self.vocabulary = outer
        if not read:
            return
        (side, node), position = read[-1], label.written.positions[0]
        if name in outer.local or name in outer.local_functions:
            self.links.append(Link(outer.local.get(name, node), node, "=", position))
        if node.constant and self.is_given(name):
            cause = f"{name} is one of the question's symbols. Do not give it a value."
            raise Unreadable(cause, position=position)
        if definition.parameter:
            for side, _ in read:  # its parameter has no value, so it is shown as written
                del self.formulas[side.span]
        else:
            self.link(read)
        try:
            if not definition.parameter:
                self.vocabulary = definitions.with_value(outer, name, node, definition.places)
            else:
                self.vocabulary = definitions.with_function(outer, definition, side.formula, node)
        except Unreadable as error:
            self.undefined[name] = error
