"""An answer that fills the blanks in a sentence, or in a longer text."""

from collections.abc import Iterator, Sequence
from typing import Self

from numpy.random import Generator

from gradrill_graders import gaps
from gradrill_graders.answers.base import Answer
from gradrill_graders.answers.gapped import Gap, Gapped

_KINDS = ("text", "number", "choice")


class Blanks(Gapped):
    """`pieces` are strings of Markdown, with an answer or a `Gap` wherever there is a blank."""

    kind = "blanks"
    _noun = "blank"

    def __init__(self, pieces: Sequence[str | Answer | Gap]) -> None:
        self.sentence = ""
        blanks: list[Gap] = []
        for piece in pieces:
            if isinstance(piece, str):
                self.sentence += piece
                continue
            blanks.append(piece if isinstance(piece, Gap) else Gap(piece))
            if getattr(blanks[-1].answer, "kind", None) not in _KINDS:
                raise TypeError("A blank is a Text, Number, AnyOf or Choice.")
            self.sentence += gaps.marker(str(len(blanks)))
        if len(gaps.MARKER.findall(self.sentence)) > len(blanks):
            raise ValueError(
                "A number between ⟦ and ⟧ stands for a blank, so no text may have one."
            )
        super().__init__(blanks)
        self.is_pool = any(gap.answer.is_pool for gap in blanks)

    def deal(self, rng: Generator) -> list[str]:
        return [f"{n}:{id}" for n, gap in self.gaps.items() for id in gap.answer.deal(rng)]

    @property
    def offered(self) -> set[str]:
        return {f"{n}:{id}" for n, gap in self.gaps.items() for id in gap.answer.offered}

    def showing(self, ids: Sequence[str]) -> Self:
        own: dict[str, list[str]] = {number: [] for number in self.gaps}
        for number, _, id in (each.partition(":") for each in ids):
            own[number].append(id)
        return self._with(lambda number, answer: answer.showing(own[number]))

    def texts(self) -> Iterator[str]:
        yield self.sentence
        yield from super().texts()
