"""Several numbers or texts, each with its own share of the marks and its own feedback."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from gradrill_graders.answers.base import Answer, Check, Mistake, exact_share
from gradrill_graders.answers.number import Number
from gradrill_graders.answers.text import Text
from gradrill_graders.verdicts import Diagnosis, verdict_of


@dataclass(frozen=True)
class Alternative:
    """Short of the full share, its explanation is reported under the name `mistake`."""

    answer: Number | Text
    share: float = 1
    explanation: str = ""
    mistake: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.answer, Number | Text):
            raise TypeError("An alternative is a Number or a Text.")
        exact_share(self.share)


class AnyOf(Answer):
    """The first alternative that matches decides. If none does, `otherwise` is the feedback."""

    def __init__(self, alternatives: Sequence[Alternative], otherwise: str = "") -> None:
        if not all(isinstance(each, Alternative) for each in alternatives):
            raise TypeError("`alternatives` must be a list of Alternative.")
        if len({each.answer.kind for each in alternatives}) > 1:
            raise ValueError("Alternatives are all numbers, or all texts.")
        if not (right := [each.answer for each in alternatives if exact_share(each.share) == 1]):
            raise ValueError("One alternative must earn all of the marks.")
        self._alternatives, self._otherwise = alternatives, otherwise
        self._key, self.kind = right[0], right[0].kind

    def check(self, typed: str, mistakes: Sequence[Mistake] = ()) -> Check:
        for place, each in enumerate(self._alternatives, 1):
            if each.answer.check(typed).verdict != "correct":
                continue
            score = max(exact_share(each.share), Fraction(0))
            if score == 1:
                return Check("correct", score, notes=(each.explanation,) * bool(each.explanation))
            found = Diagnosis(each.mistake or f"alternative-{place}", each.explanation)
            return Check(verdict_of(float(score)), score, mistakes=(found,) * bool(found.message))
        check = self._key.check(typed, mistakes)
        is_named = any(found.id == m.id for found in check.mistakes for m in mistakes)
        if check.verdict != "incorrect" or is_named or not self._otherwise:
            return check
        return replace(check, mistakes=(*check.mistakes, Diagnosis("otherwise", self._otherwise)))

    def preview(self, typed: str) -> str:
        return self._key.preview(typed)

    def value(self, typed: str) -> Any:
        return self._key.value(typed)

    @property
    def trivial(self) -> bool:
        return self._key.trivial

    @property
    def key_text(self) -> str:
        return self._key.key_text

    def wrong_text(self, mistake: Mistake) -> str:
        return self._key.wrong_text(mistake)

    def texts(self) -> Iterator[str]:
        yield from (each.explanation for each in self._alternatives)
        yield self._otherwise
