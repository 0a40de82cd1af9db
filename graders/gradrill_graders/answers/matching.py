"""An answer that gives each of several items its match, from one list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, cast

from numpy.random import Generator

from gradrill_graders.answers.base import Check
from gradrill_graders.answers.gapped import Gap, Gapped
from gradrill_graders.answers.selection import Option, Selection, shuffled
from gradrill_graders.verdicts import Diagnosis, Unreadable


@dataclass(frozen=True)
class Pair:
    """The explanation is shown to a student who matches the item wrongly, and once all is right."""

    item: str
    match: str
    explanation: str = ""


class _Row(Selection[Option]):
    kind = "choice"

    def __init__(self, pair: Pair, options: dict[str, Option]) -> None:
        self.options, self._explanation = options, pair.explanation
        self._key = options[Option(pair.match, "", "").id]

    def deal(self, rng: Generator) -> list[str]:
        return self._ids(shuffled(rng, list(self.options.values())))

    def value(self, typed: str) -> list[Option]:
        if len(chosen := super().value(typed)) > 1:
            raise Unreadable("Choose one only.")
        return chosen

    @property
    def key_text(self) -> str:
        return self._ids([self._key])[0]

    def _mark(self, chosen: list[Option]) -> Check:
        said = (self._explanation,) * bool(self._explanation)
        if chosen[0] is self._key:
            return Check("correct", Fraction(1), notes=said)
        return Check("incorrect", mistakes=tuple(Diagnosis("mismatched", text) for text in said))


class Matching(Gapped):
    """Items keep their order and share the marks equally. Several may have the same match.

    The matches are always shuffled with the distractors, since their order would be the key.
    """

    kind = "matching"
    _noun = "item"

    def __init__(self, pairs: Sequence[Pair], distractors: Sequence[str] = ()) -> None:
        if not all(isinstance(pair, Pair) for pair in pairs) or isinstance(distractors, str):
            raise TypeError("Matching takes a list of Pair, and a list of distractors.")
        matches = [*(pair.match for pair in pairs), *distractors]
        texts = [*(pair.item for pair in pairs), *matches]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise ValueError("Each item, match and distractor is a string that is not empty.")
        if len({" ".join(pair.item.split()) for pair in pairs}) < len(pairs):
            raise ValueError("Two items have the same text.")
        self.pairs = pairs
        options = {option.id: option for option in (Option(m, "", "") for m in matches)}
        if len(options) < 2:
            raise ValueError("There must be at least two matches to choose from.")
        super().__init__([Gap(_Row(pair, options)) for pair in pairs])

    @property
    def _row(self) -> _Row:
        """Any of them, since all have the same options."""
        return cast(_Row, self.gaps["1"].answer)

    @property
    def options(self) -> dict[str, Option]:
        return self._row.options

    def deal(self, rng: Generator) -> list[str]:
        return self._row.deal(rng)

    @property
    def offered(self) -> set[str]:
        return self._row.offered

    def showing(self, ids: Sequence[str]) -> Self:
        return self._with(lambda _, row: row.showing(ids))

    def texts(self) -> Iterator[str]:
        yield from (text for pair in self.pairs for text in (pair.item, pair.explanation))
        yield from (option.text for option in self.options.values())
