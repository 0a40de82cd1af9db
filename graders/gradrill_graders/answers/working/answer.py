"""An answer that is a derivation, with a step to a line."""

from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction
from inspect import cleandoc
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.answers.maths import calculus, printing
from gradrill_graders.answers.maths.functions import Array
from gradrill_graders.answers.symbols import Declaration, Symbol
from gradrill_graders.answers.working import agreement
from gradrill_graders.answers.working.method import Milestone, read_way
from gradrill_graders.answers.working.reading import Reading
from gradrill_graders.answers.working.review import Review
from gradrill_graders.answers.working.task import task_for
from gradrill_graders.reports import ShownSymbol, WorkedLine
from gradrill_graders.verdicts import Diagnosis, Unreadable, verdict_of


class Working(Answer):
    """Any route from the definitions in `where` to `key` is right, if every line of it is true.

    `find` is a derivative or a name in `where`; or, with `solve`, the unknown.
    """

    kind = "working"

    def __init__(
        self,
        find: str,
        key: str,
        symbols: Mapping[str, Declaration],
        where: Mapping[str, str | Symbol] | None = None,
        functions: Mapping[str, str] | None = None,
        solve: bool = False,
        *,
        model: str = "",
        milestones: Sequence[Milestone] = (),
        show_that: bool = False,
        in_terms_of: Sequence[str] | None = None,
    ):
        self.task = task = task_for(find, key, symbols, where or {}, functions or {}, solve)
        self.find, self.key, self.model = find, key, cleandoc(model)
        self.milestones, self.show_that = tuple(milestones), show_that
        if not all(isinstance(milestone, Milestone) for milestone in self.milestones):
            raise TypeError("`milestones` must be a list of Milestone.")
        self._ways = [[read_way(way, task) for way in each.ways] for each in self.milestones]
        self._marks = sum(Fraction(each.marks) for each in self.milestones) + Fraction(1)

        used = calculus.names(task.key)
        self._allowed = None if task.variable else used
        if in_terms_of is not None:
            self._allowed = set(in_terms_of)
            if strange := self._allowed - task.vocabulary.extents.keys():
                raise ValueError(f"`in_terms_of` lists {min(strange)}, which is not declared.")
            if missing := used - self._allowed - set(task.vocabulary.sizes):
                raise ValueError(f"The key uses {min(missing)}, which `in_terms_of` leaves out.")

    def out_of(self, marks: float) -> Self:
        if not marks or not self.milestones:
            return self
        if sum(each.marks for each in self.milestones) >= marks:
            raise ValueError("The milestones must leave some of the part's marks for finishing.")
        twin = copy(self)
        twin._marks = Fraction(marks)
        return twin

    @property
    def symbols_shown(self) -> tuple[ShownSymbol, ...]:
        return self.task.expression.symbols_shown

    def at(self, **values: ArrayLike) -> Array:
        """The key's value, given those of `symbols`."""
        return self.task.expression.at(**values)

    def lines(self, typed: str) -> tuple[WorkedLine, ...]:
        """How each line is read, whatever is true. Raises Unreadable if the text is too long."""
        return Reading(typed, self.task).lines()

    def preview(self, typed: str) -> str:
        shown = (line.latex for line in self.lines(typed) if line.latex)
        return r"\begin{array}{l} " + r" \\ ".join(shown) + r" \end{array}"

    def value(self, typed: str) -> str:
        return typed

    @property
    def trivial(self) -> bool:
        return self.task.expression.trivial

    @property
    def key_text(self) -> str:
        return self.model or self.bare

    @property
    def bare(self) -> str:
        """The answer with no working."""
        return f"{self.find} = {self.key}"

    @property
    def key_latex(self) -> str:
        task = self.task
        sides = (task.find, task.expression.formula.node)
        return " = ".join(printing.latex(side, task.vocabulary) for side in sides)

    def wrong_text(self, mistake: Mistake) -> str:
        return f"{self.find} = {self.task.expression.wrong_text(mistake)}"

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        return self._check(typed, mistakes, final=False)

    def check_finally(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        return self._check(typed, mistakes, final=True)

    def reached(self, typed: str) -> list[Milestone]:
        with np.errstate(all="ignore"):
            return self._reached(Review(Reading(typed, self.task), self._allowed))

    def _reached(self, review: Review) -> list[Milestone]:
        each = zip(self.milestones, self._ways, strict=True)
        return [milestone for milestone, ways in each if any(map(review.method.reaches, ways))]

    def _check(self, typed: str, mistakes: Sequence[Mistake], *, final: bool) -> Check:
        try:
            reading = Reading(typed, self.task)
            if reading.unreadable and not (final and reading.claims):
                return _sent_back(reading.lines())
            if not reading.claims:
                cause = f"There is no equation here. Write a step to a line, up to {self.find} = …"
                return Check("unreadable", message=cause, lines=reading.lines())
            with np.errstate(all="ignore"):
                return self._marked(Review(reading, self._allowed), mistakes, final)
        except Unreadable as error:
            return Check("unreadable", message=error.message)
        except Exception as error:  # it must cost no mark
            return Check("fault", message=f"Marking failed with {type(error).__name__}.")

    def _marked(self, review: Review, mistakes: Sequence[Mistake], final: bool) -> Check:
        ending, false, lines = review.ending, review.first_false, review.lines()
        reached = self._reached(review)
        shown = (
            not (self.milestones or self.show_that) or bool(reached) or review.method.has_stepped()
        )
        sound = ending.reached and not false
        if sound and review.undecided:  # it cannot pass as it is, and it may not be wrong
            lines = review.lines(undecided="unreadable", judged=final)
            if not final:
                return _sent_back(lines)
        elif sound and shown:
            return Check("correct", Fraction(1), lines=lines)

        method = sum(Fraction(milestone.marks) for milestone in self.milestones)
        earned = sum((Fraction(milestone.marks) for milestone in reached), Fraction(0))
        if ending.reached and not self.show_that:
            earned += (self._marks - method) / (1 if sound and not review.undecided else 2)
        score = earned / self._marks
        named = self._named(review, mistakes)
        slips = [review.slip] if review.slip and not named else named
        notes = tuple(f"Marks for {m.name or f'`{m.ways[0]}`'}: {m.marks:g}." for m in reached)
        return Check(
            verdict_of(float(score)), score, self._summary(review), None, tuple(slips), notes, lines
        )

    def _named(self, review: Review, mistakes: Sequence[Mistake]) -> list[Diagnosis]:
        """The author's mistakes that the last form given for the answer makes."""
        ends, found = review.ending.offers[-1:], []
        for mistake in mistakes if not review.ending.reached else ():
            wrong = self.task.expression.reading_of(mistake)
            if any(
                printing.plain(end) == printing.plain(wrong)
                or agreement.same(review.scenes.free, end, wrong)
                for end in ends
            ):
                found.append(Diagnosis(mistake.id, mistake.message))
        return found

    def _summary(self, review: Review) -> str:
        ending = review.ending
        if review.first_false:
            end = ", though the end is right" if ending.reached else ""
            return f"Line {review.first_false.line} is false{end}."
        if ending.reached and review.undecided:
            return f"The end is right, but line {review.undecided[0].line} could not be checked."
        if ending.reached:
            given = "This was given in the question" if self.show_that else "The end is right"
            return f"{given}. Show the steps that lead to it."
        if ending.unwanted and self._allowed:
            names = ", ".join(sorted(self._allowed))
            return f"Nothing is false, but there is more to do. Simplify it, in terms of {names}."
        return f"Nothing is false, but there is more to do. End with {self.find} worked out."


def _sent_back(lines: tuple[WorkedLine, ...]) -> Check:
    first = next(line for line in lines if line.status == "unreadable")
    return Check("unreadable", message=f"Line {first.number}: {first.message}", lines=lines)
