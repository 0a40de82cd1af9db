"""Checks the steps that lead up to a one-line answer, and refuses a rival answer among them."""

from itertools import pairwise

from gradrill_graders.answers.maths import algebra, printing
from gradrill_graders.answers.maths.tokens import ONE_ANSWER, is_maths, names_in
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.statements import asked, definitions, titles, words
from gradrill_graders.answers.statements.definitions import definition_in
from gradrill_graders.answers.statements.grammar import Chain, Statement, Step
from gradrill_graders.answers.statements.reader import Formula, Link, Reader, sets_to_zero
from gradrill_graders.verdicts import Unreadable

TWO_VALUES = "This gives two values. Give one answer only: the one that is asked for."


class Steps:
    def __init__(self, statement: Statement, reader: Reader):
        self.statement, self.reader = statement, reader
        self.declared, self.notation = reader.declared, reader.notation

    def follow(self, working: list[Step], last: Step, main: Chain, answer: Node) -> None:
        """Checks what can be checked of the steps that lead to the answer. An equation in the
        unknown must hold at the answer, and any other equation between symbols may be a premise."""
        named = definition_in(main, self.declared)
        unknown = named.name if named and not (named.parameter or answer.indices) else ""
        if unknown and not is_maths(unknown, self.reader.vocabulary):
            self.reader.vocabulary = definitions.with_value(self.reader.vocabulary, unknown, answer)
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
                    self.reader.links.append(Link(read[-1].node, answer, "or", after.position))
            first, *rest = step.chains[-1].sides
            introduced = not rest and words.is_prose(first.written.chars, self.declared)

    def is_rival(self, chain: Chain, read: list[Formula], main: Chain, answer: Node) -> bool:
        """Whether either could be the answer, as in "σ² = 13.2, so σ = 3.63"."""
        called, unlabelled = self.notation.called, main.sides[0].span in self.reader.formulas
        if asked.is_asked(main, called) or (unlabelled and not asked.is_asked(chain, called)):
            return False
        first, node = chain.sides[0], read[-1].node
        related = read[0].side is first and len(chain.sides) > 1
        equation = related and names_in(first.formula, self.reader.vocabulary)
        if equation or sets_to_zero(chain) or asked.labels(chain) & asked.labels(main):
            return False
        named = definition_in(chain, self.declared)
        if named and any(
            named.name in definitions.uses(other, self.reader.vocabulary)
            for step in self.statement.steps
            for other in step.chains
            if other is not chain
        ):
            return False
        alike = (node.extent, node.op == "shape") == (answer.extent, answer.op == "shape")
        return alike and printing.plain(node) != printing.plain(answer)

    def working(self, chain: Chain, unknown: str) -> list[Formula]:
        if any(side.span in self.reader.formulas for side in chain.sides) or chain.aside:
            if len(chain.sides) == 1:
                words.check_label(chain.sides[0].written)
            return [
                Formula(s, self.reader.formulas[s.span])
                for s in chain.sides
                if s.span in self.reader.formulas
            ]
        if len(chain.sides) == 1 and titles.is_name(chain.sides[0].formula, self.declared):
            words.check_label(chain.sides[0].written)
            return []
        read = self.reader.chain(chain, self.notation.read)
        solved = unknown in self.reader.vocabulary.local and any(
            unknown in names_in(side.formula, self.reader.vocabulary) for side, _ in read
        )
        labelled = bool(read) and read[0].side is not chain.sides[0]
        for side, _ in read * solved:  # the answer has been put in, so they are shown as written
            del self.reader.formulas[side.span]
        if solved or not self.notation.symbolic:
            self.reader.link(read)
        elif labelled:
            self.reader.link([each for each in read if algebra.whole_number(each.node) != 0])
        return read

    def says_the_same(self, chain: Chain, after: Step, main: Chain, unknown: str) -> bool:
        """Whether an earlier chain gives the answer too, and so must agree with it."""
        if after.joint == "or":
            return True
        named = definition_in(chain, self.declared)
        if len(main.sides) == 1:
            # In "k = 5, which gives 94%", either number could be the answer.
            idle = named and named.name not in definitions.uses(main, self.reader.vocabulary)
            rival = bool(idle) and not self.notation.symbolic
            return len(chain.sides) == 1 or after.joint == "that is" or rival
        both = all(asked.is_asked(each, self.notation.called) for each in (chain, main))
        same = (both and chain.sides[-1].relation != "∝") or (named and named.name == unknown)
        if not same or sets_to_zero(chain):
            return False
        return unknown not in definitions.uses(chain, self.reader.vocabulary)
