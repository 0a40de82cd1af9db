"""An answer that is one statement, or several, picked from a pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from numpy.random import Generator

from gradrill_graders.answers.base import Check
from gradrill_graders.answers.selection import Option, Selection, shuffled
from gradrill_graders.verdicts import Diagnosis, Unreadable, verdict_of


@dataclass(frozen=True, eq=False)
class Statement(Option):
    holds: bool


def true(text: str, explanation: str, mistake: str = "") -> Statement:
    return Statement(text, explanation, mistake, holds=True)


def false(text: str, explanation: str, mistake: str = "") -> Statement:
    return Statement(text, explanation, mistake, holds=False)


NONE_OF_THESE = Statement("None of these.", "", "", holds=False)


class Choice(Selection[Statement]):
    """The student picks the true statement, or with `many`, all of them, from `show` of the pool.

    "None of these" is offered with `many` or `none`, and is sometimes right. With `pick=False` it
    is the false statements that are wanted.

    With `many`, the score is the share of wanted statements ticked less the share of the others
    ticked, and at least zero. One of the others is always shown, so ticking all earns nothing.
    """

    kind = "choice"

    def __init__(
        self,
        pool: Sequence[Statement],
        *,
        many: bool = False,
        show: int | None = None,
        none: bool = False,
        pick: bool = True,
    ) -> None:
        self.many, self._none, self._pick = many, many or none, pick
        super().__init__([*pool, NONE_OF_THESE] if self._none else pool)
        self._show = len(pool) if show is None else show
        wanted, others = len(self._wanted), len(self._others)
        counts = range(0 if self._none else 1, self._show if many else 2)
        self._counts = [n for n in counts if n <= wanted and 0 < self._show - n <= others]
        if not self._counts:
            raise ValueError(
                f"Cannot show {self._show} statements from {wanted} to pick and {others} not to."
            )

    @property
    def _statements(self) -> list[Statement]:
        return [option for option in self.options.values() if option is not NONE_OF_THESE]

    @property
    def _wanted(self) -> list[Statement]:
        return [statement for statement in self._statements if statement.holds == self._pick]

    @property
    def _others(self) -> list[Statement]:
        return [statement for statement in self._statements if statement.holds != self._pick]

    @property
    def is_pool(self) -> bool:
        return self._show < len(self._statements)

    def deal(self, rng: Generator) -> list[str]:
        # "None of these" is right no more often than any one statement, so it is a poor guess.
        odds = [(2 if self.many else self._show) if count else 1 for count in self._counts]
        count = rng.choice(self._counts, p=[odd / sum(odds) for odd in odds])
        wanted, others = shuffled(rng, self._wanted), shuffled(rng, self._others)
        dealt = shuffled(rng, wanted[:count] + others[: self._show - count])
        return [statement.id for statement in dealt + [NONE_OF_THESE] * self._none]

    def value(self, typed: str) -> list[Statement]:
        chosen = super().value(typed)
        if len(chosen) > 1 and not self.many:
            raise Unreadable("Choose one only.", position=0)
        return chosen

    @property
    def key_text(self) -> str:
        wanted = self._wanted if self.many else self._wanted[:1]
        return ",".join(statement.id for statement in wanted or [NONE_OF_THESE])

    def _mark(self, chosen: list[Statement]) -> Check:
        wanted, others = self._wanted, self._others
        found = [statement for statement in wanted if statement in chosen]
        wrong = [statement for statement in others if statement in chosen]
        if NONE_OF_THESE in chosen:
            score = Fraction(len(chosen) == 1 and not wanted)
        elif self.many and wanted:
            score = Fraction(len(found), len(wanted)) - Fraction(len(wrong), len(others))
        else:
            score = Fraction(len(found))
        if score == 1:
            notes = (f"{_truth(s)} “{s.text}” {s.explanation}" for s in self._statements)
            return Check("correct", score, notes=tuple(notes))

        mistakes = [statement.diagnosis(_truth(statement)) for statement in wrong]
        if len(found) < len(wanted) and (self.many or not wrong):
            # Which one is not said, so that a second try still takes thought.
            sought = "true" if self._pick else "false"
            mistakes.append(Diagnosis("statement-missed", f"You missed a {sought} statement."))
        score = max(score, Fraction(0))
        return Check(verdict_of(float(score)), score, mistakes=tuple(mistakes))


def _truth(statement: Statement) -> str:
    return "**True:**" if statement.holds else "**False:**"
