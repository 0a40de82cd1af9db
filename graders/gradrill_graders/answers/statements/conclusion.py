"""Finds the one formula that a statement gives as its answer, and the links that must hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from gradrill_graders.answers.maths import algebra, limits, printing
from gradrill_graders.answers.maths.names import FREE_CONSTANT, Vocabulary
from gradrill_graders.answers.maths.reading import check_work
from gradrill_graders.answers.maths.text import Text, tidy
from gradrill_graders.answers.maths.tokens import ONE_ANSWER, is_maths, names_in
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.statements import asked, definitions, titles, words
from gradrill_graders.answers.statements.definitions import Definition, definition_in
from gradrill_graders.answers.statements.entries import Entries
from gradrill_graders.answers.statements.grammar import Chain, Side, Statement, Step, parse
from gradrill_graders.answers.statements.showing import typeset
from gradrill_graders.verdicts import Unreadable

TWO_VALUES = "This gives two values. Give one answer only: the one that is asked for."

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


@dataclass(frozen=True)
class Conclusion:
    node: Node
    links: Sequence[Link]
    text: Text
    formulas: dict[tuple[int, int], Node]  # all that were read, by their spans in the text

    def latex(self, vocabulary: Vocabulary, marked: Node | None = None) -> str:
        """Where there are several formulas, the one that is marked is boxed."""
        shown = {}
        for span, node in self.formulas.items():
            latex = printing.latex(node, vocabulary)
            boxed = node is (marked or self.node) and len(self.formulas) > 1
            shown[span] = rf"\boxed{{{latex}}}" if boxed else latex
        return typeset(self.text.chars, shown)


def conclude(typed: str, vocabulary: Vocabulary, notation: Notation) -> Conclusion:
    if len(typed) > (limit := notation.max_length):
        raise Unreadable(f"This is too long: the limit is {limit} characters.", position=limit)
    text = tidy(typed)
    if notation.free and (said := words.FREEDOM.search(text.chars)):
        text = text.sub(re.compile(rf"[ ,(]*{said[0]}\)?\Z"), [])
    statement = parse(text, vocabulary, lists=notation.gather is not None)
    return _Reader(statement, vocabulary, notation).conclude()


def _sets_to_zero(chain: Chain) -> bool:
    return len(chain.sides) > 1 and chain.sides[-1].formula.chars == "0"


class _Read(NamedTuple):
    side: Side
    node: Node


class _Reader:
    def __init__(self, statement: Statement, vocabulary: Vocabulary, notation: Notation):
        self.statement, self.notation = statement, notation
        self.declared = self.vocabulary = vocabulary  # the second gains the answer's own names
        self.links: list[Link] = []
        self.formulas: dict[tuple[int, int], Node] = {}
        self.undefined: dict[str, Unreadable] = {}  # why each failed definition could not be read
        self.work = self.size = 0

    def conclude(self) -> Conclusion:
        called, lists = self.notation.called, self.notation.gather is not None
        *working, last = asked.focused(self.statement.steps, called, lists=lists)
        if working and last.joint != "or" and not any(map(self.has_value, last.chains)):
            before = working.pop()  # as in "19, which is the largest"
            last = replace(before, chains=before.chains + last.chains)
        main = [chain for chain in last.chains if not chain.aside and self.has_value(chain)]
        if self.notation.symbolic:  # a starting value, as in "h_t = …, h_0 = 0"
            main[1:] = [chain for chain in main[1:] if not _sets_to_zero(chain)]
        main = self.unused(main) or [self.only_hope(last)]
        others = [chain for chain in last.chains if chain not in main]
        self.define([chain for step in working for chain in step.chains], others, main)
        for chain in others:
            self.check_aside(chain)
        node = self.gather(main) if len(main) > 1 else self.answer(main[0])
        if working:
            self.follow(working, last, main[0], node)
        return Conclusion(node, self.links, self.statement.text, self.formulas)

    # Which chain is the answer

    def has_value(self, chain: Chain) -> bool:
        """Whether it is more than a remark such as "a column vector"."""
        [first, *rest] = chain.sides
        return bool(rest or (first.formula.chars and not self.describes(first)))

    def unused(self, chains: list[Chain]) -> list[Chain]:
        """Those that are not definitions for the others, as r = y - p is in X^T r, r = y - p."""
        if len(chains) < 2:
            return chains
        named = [definition_in(chain, self.declared) for chain in chains]
        spelling = definitions.knowing(self.declared, [d.name for d in named if d])
        used = [  # P(A) = P(B) = 0.3 makes no use of P(C) = 0.4
            definitions.uses(chain, spelling) - {d and d.parameter and d.name}
            for chain, d in zip(chains, named, strict=True)
        ]
        unused = [
            chain
            for place, (chain, d) in enumerate(zip(chains, named, strict=True))
            if not (d and d.name in set().union(*used[:place], *used[place + 1 :]))
        ]
        return unused or chains

    def only_hope(self, step: Step) -> Chain:
        """With no main chain, one whose reading will say what is wrong."""
        for side in step.chains[0].sides:
            if side.relation == "<":
                raise Unreadable("Give a value, not an inequality.", position=side.joint)
        if len(step.chains) > 1 and step.chains[0].aside:
            return step.chains[-1]  # as in "with k = 4 and Z = 1/4", whose last part is the news
        return step.chains[0]

    def answer(self, chain: Chain) -> Node:
        read = self.chain(chain, self.notation.read, required=True)
        symbolic, first = self.notation.symbolic, chain.sides[0]
        if symbolic and [node.constant for _, node in read[-2:]] == [False, True]:
            raise titles.unsolved(read[-1].side.joint)  # as in w - X^T a = 0
        asked.check_label(chain, self.notation.called)
        if read[0].side is not first:
            titles.check_solved(first.formula, symbolic=symbolic)
        self.link(read)
        node, gather = read[-1].node, self.notation.gather
        labels = chain.sides[: chain.sides.index(read[0].side)]
        if gather and len(labels) > 1 and node.op != "shape" and node.extent.is_scalar:
            return self.spanning([chain], gather([(side.written, node) for side in labels])) or node
        return node

    def gather(self, chains: list[Chain]) -> Node:
        entries: list[tuple[Text, Node]] = []
        gather, read_entry = (
            self.notation.gather,
            self.notation.read_definition or self.notation.read,
        )
        if all(re.fullmatch(r"-?\d+,\d+", chain.sides[-1].formula.chars) for chain in chains):
            cause = "These commas could be decimal points. Use points, or put a space after each."
            raise Unreadable(cause, position=chains[0].sides[-1].formula.positions[0])
        if gather and all(len(chain.sides) > 1 for chain in chains):
            for chain in chains:
                read = self.chain(chain, read_entry, required=True)
                self.link(read)
                labels = chain.sides[: chain.sides.index(read[0].side)] or chain.sides[:1]
                entries += [(side.written, read[-1].node) for side in labels]
            # The first may have the whole list's label in front of its own.
            node = gather(entries) or (gather(entries[1:]) if len(entries) > len(chains) else None)
            if node := self.spanning(chains, node):
                return node
        raise Unreadable(ONE_ANSWER, position=chains[1].sides[0].written.positions[0])

    def spanning(self, chains: list[Chain], whole: Node | None) -> Node | None:
        """Shows the whole that labelled entries make, in their place."""
        if whole:
            start, end = chains[0].sides[0].span[0], chains[-1].sides[-1].span[1]
            self.formulas = {s: n for s, n in self.formulas.items() if not start <= s[0] < end}
            self.formulas[start, end] = whole
        return whole

    # The sides of one chain

    def chain(self, chain: Chain, read: Read, *, required: bool = False) -> list[_Read]:
        """The sides that are formulas. If a value is `required`, the last side must give it,
        unless that only names what came before."""
        found: list[_Read] = []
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
                    found.append(_Read(side, node))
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

    def link(self, read: Sequence[_Read]) -> None:
        self.links += [
            Link(before.node, node, side.relation, side.joint)
            for before, (side, node) in pairwise(read)
        ]

    # Asides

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
            and not _sets_to_zero(chain)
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
        read: list[_Read] = []
        for side in sides:
            try:
                node = self.side(side, [], self.notation.read_definition or self.notation.read)
                read.append(_Read(side, node))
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

    def check_aside(self, chain: Chain) -> None:
        [first, *rest] = chain.sides
        for side in chain.sides:
            if side.span not in self.formulas:
                (words.check_label if rest else words.check_remark)(side.written)
        chars = first.formula.chars
        names = re.fullmatch(r"(?:(?:all|each|every) )?[^\W\d](?:, ?[^\W\d])*|", chars)
        if not (rest or names or words.is_prose(first.written.chars, self.declared)):
            raise Unreadable(ONE_ANSWER, position=first.written.positions[0])

    # Earlier steps

    def follow(self, working: list[Step], last: Step, main: Chain, answer: Node) -> None:
        """Checks what can be checked of the steps that lead to the answer. An equation in the
        unknown must hold at the answer, and any other equation between symbols may be a premise."""
        named = definition_in(main, self.declared)
        unknown = named.name if named and not (named.parameter or answer.indices) else ""
        if unknown and not is_maths(unknown, self.vocabulary):
            self.vocabulary = definitions.with_value(self.vocabulary, unknown, answer)
        introduced = False  # by words, as in "each step gives …"
        for step, after in pairwise([*working, last]):
            for chain in step.chains:
                read = self.working(chain, unknown)
                final = chain is step.chains[-1] or after.joint == "or"
                same = self.says_the_same(chain, after, main, unknown)
                if after.joint == "or" and (self.notation.symbolic or not read):
                    raise Unreadable(ONE_ANSWER, position=after.position)
                if not read or chain.aside or (introduced and after.joint == "so"):
                    continue
                rival = not same and self.is_rival(chain, read, main, answer)
                if rival and self.notation.symbolic:  # where a false link would cost the mark
                    raise Unreadable(TWO_VALUES, position=after.position)
                if rival or (final and same):
                    self.links.append(Link(read[-1].node, answer, "or", after.position))
            first, *rest = step.chains[-1].sides
            introduced = not rest and words.is_prose(first.written.chars, self.declared)

    def is_rival(self, chain: Chain, read: list[_Read], main: Chain, answer: Node) -> bool:
        """Whether either could be the answer, as in "σ² = 13.2, so σ = 3.63"."""
        called, unlabelled = self.notation.called, main.sides[0].span in self.formulas
        if asked.is_asked(main, called) or (unlabelled and not asked.is_asked(chain, called)):
            return False
        first, node = chain.sides[0], read[-1].node
        related = read[0].side is first and len(chain.sides) > 1
        equation = related and names_in(first.formula, self.vocabulary)
        if equation or _sets_to_zero(chain) or asked.labels(chain) & asked.labels(main):
            return False
        named = definition_in(chain, self.declared)
        if named and any(
            named.name in definitions.uses(other, self.vocabulary)
            for step in self.statement.steps
            for other in step.chains
            if other is not chain
        ):
            return False
        alike = (node.extent, node.op == "shape") == (answer.extent, answer.op == "shape")
        return alike and printing.plain(node) != printing.plain(answer)

    def working(self, chain: Chain, unknown: str) -> list[_Read]:
        if any(side.span in self.formulas for side in chain.sides) or chain.aside:
            if len(chain.sides) == 1:
                words.check_label(chain.sides[0].written)
            return [_Read(s, self.formulas[s.span]) for s in chain.sides if s.span in self.formulas]
        if len(chain.sides) == 1 and titles.is_name(chain.sides[0].formula, self.declared):
            words.check_label(chain.sides[0].written)
            return []
        read = self.chain(chain, self.notation.read)
        solved = unknown in self.vocabulary.local and any(
            unknown in names_in(side.formula, self.vocabulary) for side, _ in read
        )
        labelled = bool(read) and read[0].side is not chain.sides[0]
        for side, _ in read * solved:  # the answer has been put in, so they are shown as written
            del self.formulas[side.span]
        if solved or not self.notation.symbolic:
            self.link(read)
        elif labelled:
            self.link([each for each in read if algebra.whole_number(each.node) != 0])
        return read

    def says_the_same(self, chain: Chain, after: Step, main: Chain, unknown: str) -> bool:
        """Whether an earlier chain gives the answer too, and so must agree with it."""
        if after.joint == "or":
            return True
        named = definition_in(chain, self.declared)
        if len(main.sides) == 1:
            # In "k = 5, which gives 94%", either number could be the answer.
            idle = named and named.name not in definitions.uses(main, self.vocabulary)
            rival = bool(idle) and not self.notation.symbolic
            return len(chain.sides) == 1 or after.joint == "that is" or rival
        both = all(asked.is_asked(each, self.notation.called) for each in (chain, main))
        same = (both and chain.sides[-1].relation != "∝") or (named and named.name == unknown)
        if not same or _sets_to_zero(chain):
            return False
        return unknown not in definitions.uses(chain, self.vocabulary)
