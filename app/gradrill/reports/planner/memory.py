"""How well a problem is remembered, by FSRS. Each attempt on a fresh variant is one review."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from fsrs import Card, Rating, Scheduler, State

from gradrill.work.marks.unaided import HINT_COST

_NEARLY = 0.8
_FEW_TRIES = 3
# A problem takes minutes where a flashcard takes seconds, so reviews are spaced further than the
# library's default of 0.9 would have them, and there are no steps within a day.
_SCHEDULER = Scheduler(
    desired_retention=0.8, learning_steps=(), relearning_steps=(), enable_fuzzing=False
)


@dataclass(frozen=True)
class Outcome:
    """What came of an attempt, up to when it was solved or its solution was seen."""

    first: float
    best: float
    tries: int
    hints: int
    mark: float | None = None  # if each hint was for the whole question, it need not be given
    reached: float = 1  # the share of the marks that `first` and `mark` are about
    self_marked: bool = False

    @property
    def unaided(self) -> float:
        """The first mark, less what hints cost."""
        if self.mark is None:
            return self.first * max(1 - HINT_COST * self.hints, 0)
        return self.mark


@dataclass(frozen=True)
class Memory:
    stability: float
    difficulty: float
    reviewed: date
    due: date
    unaided: float  # on the parts that have been reached
    rating: Rating
    average: float  # of the unaided marks, each counting twice as much as the one before
    reviews: int
    reached: float = 1  # the largest share of the problem that any review has covered
    partly: bool = False  # the last review left some parts out
    self_marked: bool = False

    def recall(self, day: date) -> float:
        return _SCHEDULER.get_card_retrievability(self.card, _noon(day))

    def expected_mark(self, day: date) -> float:
        """A part that has never been reached earns nothing, like a problem that is untried."""
        return self.reached * self.unaided * self.recall(day)

    @property
    def card(self) -> Card:
        due, reviewed = _noon(self.due), _noon(self.reviewed)
        return Card(0, State.Review, None, self.stability, self.difficulty, due, reviewed)


def rate(outcome: Outcome, before: Memory | None) -> Rating:
    if outcome.unaided == 1 and outcome.reached == 1:
        return Rating.Easy if not before or before.unaided == 1 else Rating.Good
    solved = outcome.best >= outcome.reached and outcome.tries + outcome.hints <= _FEW_TRIES
    return Rating.Hard if solved or outcome.unaided >= _NEARLY else Rating.Again


def remember(before: Memory | None, outcome: Outcome, day: date) -> Memory:
    rating = rate(outcome, before)
    card, _ = _SCHEDULER.review_card(before.card if before else Card(0), rating, _noon(day))
    assert card.stability
    assert card.difficulty
    mark, reached, self_marked = outcome.unaided, outcome.reached, outcome.self_marked
    if before and before.reached > reached:  # the parts that were left out stand as they did
        left_out = before.unaided * before.recall(day)
        mark = left_out + (mark - left_out) * reached / before.reached
        reached, self_marked = before.reached, self_marked or before.self_marked
    average, reviews = ((before.average + mark) / 2, before.reviews + 1) if before else (mark, 1)
    return Memory(
        *(card.stability, card.difficulty, day, card.due.date(), mark, rating, average, reviews),
        reached=reached,
        partly=outcome.reached < 1,
        self_marked=self_marked,
    )


def _noon(day: date) -> datetime:
    """Time passes in the student's own days, so last night's review is a day old this morning."""
    return datetime.combine(day, time(12), UTC)
