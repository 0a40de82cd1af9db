"""Finds the one formula that a statement gives as its answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gradrill_graders.answers.maths import printing
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import Text, tidy
from gradrill_graders.answers.maths.tokens import ONE_ANSWER
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.statements import asked, definitions, titles, words
from gradrill_graders.answers.statements.definitions import definition_in
from gradrill_graders.answers.statements.grammar import Chain, Statement, Step, parse
from gradrill_graders.answers.statements.reader import Link, Notation, Reader, sets_to_zero
from gradrill_graders.answers.statements.showing import typeset
from gradrill_graders.answers.statements.steps import Steps
from gradrill_graders.verdicts import Unreadable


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
    return _Chooser(statement, Reader(vocabulary, notation)).conclude()


class _Chooser:
    def __init__(self, statement: Statement, reader: Reader):
        self.statement, self.reader = statement, reader
        self.declared, self.notation = reader.declared, reader.notation

    def conclude(self) -> Conclusion:
        called, lists = self.notation.called, self.notation.gather is not None
        *working, last = asked.focused(self.statement.steps, called, lists=lists)
        if working and last.joint != "or" and not any(map(self.has_value, last.chains)):
            before = working.pop()  # as in "19, which is the largest"
            last = replace(before, chains=before.chains + last.chains)
        main = [chain for chain in last.chains if not chain.aside and self.has_value(chain)]
        if self.notation.symbolic:  # a starting value, as in "h_t = …, h_0 = 0"
            main[1:] = [chain for chain in main[1:] if not sets_to_zero(chain)]
        main = self.unused(main) or [self.only_hope(last)]
        others = [chain for chain in last.chains if chain not in main]
        self.reader.define([chain for step in working for chain in step.chains], others, main)
        for chain in others:
            self.check_aside(chain)
        node = self.gather(main) if len(main) > 1 else self.answer(main[0])
        if working:
            Steps(self.statement, self.reader).follow(working, last, main[0], node)
        return Conclusion(node, self.reader.links, self.statement.text, self.reader.formulas)

    def has_value(self, chain: Chain) -> bool:
        """Whether it is more than a remark such as "a column vector"."""
        [first, *rest] = chain.sides
        return bool(rest or (first.formula.chars and not self.reader.describes(first)))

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
        read = self.reader.chain(chain, self.notation.read, required=True)
        symbolic, first = self.notation.symbolic, chain.sides[0]
        if symbolic and [node.constant for _, node in read[-2:]] == [False, True]:
            raise titles.unsolved(read[-1].side.joint)  # as in w - X^T a = 0
        asked.check_label(chain, self.notation.called)
        if read[0].side is not first:
            titles.check_solved(first.formula, symbolic=symbolic)
        self.reader.link(read)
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
                read = self.reader.chain(chain, read_entry, required=True)
                self.reader.link(read)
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
            self.reader.formulas = {
                s: n for s, n in self.reader.formulas.items() if not start <= s[0] < end
            }
            self.reader.formulas[start, end] = whole
        return whole

    def check_aside(self, chain: Chain) -> None:
        [first, *rest] = chain.sides
        for side in chain.sides:
            if side.span not in self.reader.formulas:
                (words.check_label if rest else words.check_remark)(side.written)
        chars = first.formula.chars
        names = re.fullmatch(r"(?:(?:all|each|every) )?[^\W\d](?:, ?[^\W\d])*|", chars)
        if not (rest or names or words.is_prose(first.written.chars, self.declared)):
            raise Unreadable(ONE_ANSWER, position=first.written.positions[0])
