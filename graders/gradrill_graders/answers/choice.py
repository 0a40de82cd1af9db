"""An answer that is one statement, or several, picked from a pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from numpy.random import Generator

from gradrill_graders.answers import placing
from gradrill_graders.answers.base import Check, exact_share
from gradrill_graders.answers.selection import Option, Selection, shuffled
from gradrill_graders.verdicts import Diagnosis, Unreadable, verdict_of


@dataclass(frozen=True, eq=False)
class Statement(Option):
    """`share` is how much of the marks picking it earns, or costs. `last` pins it to the end."""

    holds: bool
    share: float | None = None
    last: bool = False

    def __post_init__(self) -> None:
        if self.share is not None:
            exact_share(self.share)


def true(
    text: str,
    explanation: str = "",
    mistake: str = "",
    *,
    share: float | None = None,
    last: bool = False,
) -> Statement:
    return Statement(text, explanation, mistake, True, share, last)


def false(
    text: str,
    explanation: str = "",
    mistake: str = "",
    *,
    share: float | None = None,
    last: bool = False,
) -> Statement:
    return Statement(text, explanation, mistake, False, share, last)


NONE_OF_THESE = Statement("None of these.", "", "", holds=False)


class Choice(Selection[Statement]):
    """The student picks the true statement, or with `many`, all of them, from `show` of the pool.

    "None of these" is offered with `many` or `none`, and is sometimes right. With `pick=False` it
    is the false statements that are wanted.

    With `many`, the score is the share of wanted statements ticked less the share of the others
    ticked, and at least zero. One of the others is always dealt, so ticking all earns nothing.
    Statements that have a `share` of their own are all shown, and scored by it.

    They are shuffled, unless `shuffle` is off or one of them names others by their places.
    """

    kind = "choice"

    def __init__(
        self,
        pool: Sequence[Statement],
        *,
        many: bool = False,
        show: int | None = None,
        none: bool | None = None,
        pick: bool = True,
        shuffle: bool = True,
    ) -> None:
        # It stays on offer where it is not dealt, for variants that already have it.
        super().__init__([*pool, NONE_OF_THESE] if many or none else pool)
        self.many, self._pick = many, pick
        self._show = len(pool) if show is None else show
        self.is_pool = self._show < len(pool)
        texts = [] if self.is_pool else [statement.text for statement in pool]
        self._none = many and not any(map(placing.is_none, texts)) if none is None else none
        self._shuffle = shuffle and not placing.needs_order(texts)
        self.labels = placing.labels_cited(texts) or (() if shuffle else placing.LETTERS)

        wanted, others = len(self._wanted), len(self._others)
        counts = range(0 if self._none else 1, self._show if many else 2)
        self._counts = [n for n in counts if n <= wanted and 0 < self._show - n <= others]
        has_shares = any(statement.share is not None for statement in pool)
        if has_shares and show is not None:
            raise ValueError("Statements that have a `share` are all shown, so leave out `show`.")
        if wanted and show is None and (has_shares or (many and not self._none)):
            self._counts = [wanted]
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

    def deal(self, rng: Generator) -> list[str]:
        # "None of these" is right no more often than any one statement, so it is a poor guess.
        odds = [(2 if self.many else self._show) if count else 1 for count in self._counts]
        count = rng.choice(self._counts, p=[odd / sum(odds) for odd in odds])
        wanted, others = shuffled(rng, self._wanted), shuffled(rng, self._others)
        dealt = shuffled(rng, wanted[:count] + others[: self._show - count])
        listed = [statement for statement in self._statements if statement in dealt]
        if self._shuffle:
            last = [each for each in listed if each.last or placing.sums_up(each.text)]
        else:
            dealt, last = listed, [each for each in listed if each.last]
        dealt = [each for each in dealt if each not in last] + last
        return self._ids(dealt + [NONE_OF_THESE] * self._none)

    def value(self, typed: str) -> list[Statement]:
        chosen = super().value(typed)
        if len(chosen) > 1 and not self.many:
            raise Unreadable("Choose one only.", position=0)
        return chosen

    @property
    def key_text(self) -> str:
        best_first = sorted(self._wanted, key=self._share, reverse=True)
        wanted = self._wanted if self.many else best_first[:1]
        return ",".join(self._ids(wanted or [NONE_OF_THESE]))

    def _share(self, statement: Statement) -> Fraction:
        if statement.share is not None:
            return exact_share(statement.share)
        if statement.holds == self._pick:
            return Fraction(1, len(self._wanted) if self.many else 1)
        return Fraction(-1, len(self._others))

    def _mark(self, chosen: list[Statement]) -> Check:
        wanted = self._wanted
        found = [statement for statement in wanted if statement in chosen]
        wrong = [statement for statement in self._others if statement in chosen]
        if NONE_OF_THESE in chosen:
            score = Fraction(len(chosen) == 1 and not wanted)
        elif self.many and found == wanted and not wrong:
            score = Fraction(1)  # however its shares were rounded
        else:
            score = min(max(sum(map(self._share, chosen), Fraction(0)), Fraction(0)), Fraction(1))
        if score == 1:
            notes = tuple(s.said(_truth(s)) for s in self._statements)
            has_reasons = any(statement.explanation for statement in self._statements)
            return Check("correct", score, notes=notes * has_reasons)
        if score and not self.many:
            return Check("partial", score, mistakes=(chosen[0].diagnosis("**Partly right:**"),))

        mistakes = [statement.diagnosis(_truth(statement)) for statement in wrong]
        if len(found) < len(wanted) and (self.many or not wrong):
            # Which one is not said, so that a second try still takes thought.
            sought = "true" if self._pick else "false"
            mistakes.append(Diagnosis("statement-missed", f"You missed a {sought} statement."))
        return Check(verdict_of(float(score)), score, mistakes=tuple(mistakes))


def _truth(statement: Statement) -> str:
    return "**True:**" if statement.holds else "**False:**"


class TrueFalse(Choice):
    """Whether the prompt holds. `right` and `wrong` are the feedback on each outcome."""

    def __init__(self, holds: bool, *, right: str = "", wrong: str = "") -> None:
        if holds not in (True, False):
            raise TypeError("The key is True or False.")
        sides = (("True", bool(holds)), ("False", not holds))
        super().__init__([true(t, right) if is_key else false(t, wrong) for t, is_key in sides])
        self._shuffle = False

    def _mark(self, chosen: list[Statement]) -> Check:
        said = (chosen[0].explanation,) * bool(chosen[0].explanation)
        if chosen[0].holds:
            return Check("correct", Fraction(1), notes=said)
        return Check("incorrect", mistakes=tuple(Diagnosis("opposite", text) for text in said))
