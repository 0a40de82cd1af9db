"""What blanks and matching share: numbered gaps, each of which is marked alone."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any, ClassVar, Self

from gradrill_graders import gaps
from gradrill_graders.answers.base import Answer, Check, Mistake
from gradrill_graders.reports import WorkedLine
from gradrill_graders.verdicts import Diagnosis, Unreadable, verdict_of

MAX_GAPS = 100

_SAID = {"incorrect": "wrong", "partial": "partly right", "unreadable": "unreadable"}


@dataclass(frozen=True)
class Gap:
    """The part's marks are shared among its gaps in proportion to their weights."""

    answer: Answer
    weight: float = 1

    def __post_init__(self) -> None:
        if not 0 <= self.weight < inf:
            raise ValueError("A gap's weight is at least 0.")


class Gapped(Answer):
    _noun: ClassVar[str]  # what a student knows a gap as

    def __init__(self, all: Sequence[Gap]) -> None:
        if len(all) > MAX_GAPS or not sum(gap.weight for gap in all):
            raise ValueError(f"There must be 1 to {MAX_GAPS} {self._noun}s that carry marks.")
        self.gaps = {str(number): gap for number, gap in enumerate(all, 1)}

    def filled(self, fill: Callable[[str], str]) -> Self:
        return self._with(lambda _, answer: answer.filled(fill))

    def _with(self, change: Callable[[str, Answer], Answer]) -> Self:
        twin = copy(self)
        twin.gaps = {id: Gap(change(id, gap.answer), gap.weight) for id, gap in self.gaps.items()}
        return twin

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        check = self.check_finally(typed)
        if not check.lines:
            return check
        first = check.lines[0]
        return Check("unreadable", message=f"{self._name(first.number)}: {first.message}")

    def check_finally(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        """A gap that cannot be read costs only its own marks, and is listed for a person."""
        try:
            given = gaps.split(typed, self.gaps)
        except Unreadable as error:
            return Check("unreadable", message=error.message)
        if not given:
            return Check("unreadable", message="Nothing has been filled in.")
        checks = {id: self.gaps[id].answer.check(text) for id, text in given.items()}
        if fault := next((check for check in checks.values() if check.verdict == "fault"), None):
            return fault
        weights = {id: Fraction(gap.weight) for id, gap in self.gaps.items()}
        earned = sum((weights[id] * check.score for id, check in checks.items()), Fraction(0))
        score = earned / sum(weights.values())
        if score == 1:
            notes = (self._of(id, note) for id, check in checks.items() for note in check.notes)
            return Check("correct", score, notes=tuple(notes))
        return Check(
            verdict_of(float(score)),
            score,
            self._summary(checks),
            mistakes=tuple(
                Diagnosis(f"{self._noun}-{id}-{found.id}", self._of(id, found.message))
                for id, check in checks.items()
                for found in check.mistakes
            ),
            lines=tuple(
                WorkedLine(int(id), "unreadable", given[id], message=check.message)
                for id, check in checks.items()
                if check.verdict == "unreadable"
            ),
        )

    def _summary(self, checks: dict[str, Check]) -> str:
        states: dict[str | None, list[str]] = {}
        for id in self.gaps:
            state = _SAID.get(checks[id].verdict) if id in checks else "empty"
            states.setdefault(state, []).append(id)
        return " ".join(
            f"{self._noun.capitalize()}s {', '.join(ids[:-1])} and {ids[-1]} are {state}."
            if ids[1:]
            else f"{self._name(ids[0])} is {state}."
            for state, ids in states.items()
            if state
        )

    def _name(self, id: str | int) -> str:
        return f"{self._noun.capitalize()} {id}"

    def _of(self, id: str, markdown: str) -> str:
        lead = f"**{self._name(id)}.**" * (len(self.gaps) > 1)
        return (lead + ("\n\n" if "\n" in markdown else " ") + markdown).strip()

    def preview(self, typed: str) -> str:
        """Only numbers can be read in more than one way, so only they are shown."""
        read = []
        for id, text in gaps.split(typed, self.gaps).items():
            try:
                latex = self.gaps[id].answer.preview(text)
            except Unreadable as error:
                raise Unreadable(f"{self._name(id)}: {error.message}") from None
            if self.gaps[id].answer.kind == "number":
                read.append(rf"\text{{{self._noun} {id}: }} {{{latex}}}")
        return r",\quad ".join(read)

    def value(self, typed: str) -> dict[int, Any]:
        """By its number, what is in each gap that is not empty."""
        given = gaps.split(typed, self.gaps)
        return {int(id): self.gaps[id].answer.value(text) for id, text in given.items()}

    @property
    def trivial(self) -> bool:
        return False

    @property
    def key_text(self) -> str:
        return gaps.join({id: gap.answer.key_text for id, gap in self.gaps.items()})

    def wrong_text(self, mistake: Mistake) -> str:
        raise ValueError(f"Give the feedback on the {self._noun} that it concerns.")

    def texts(self) -> Iterator[str]:
        return (text for gap in self.gaps.values() for text in gap.answer.texts())
