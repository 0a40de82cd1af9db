"""How well a problem is remembered, by FSRS. Each attempt on a fresh variant is one review."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from fsrs import Card, Rating, Scheduler, State

_HINT_COST = 0.25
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

    @property
    def unaided(self) -> float:
        """The first mark, less a quarter for each hint."""
        return self.first * max(1 - _HINT_COST * self.hints, 0)


@dataclass(frozen=True)
class Memory:
    stability: float
    difficulty: float
    reviewed: date
    due: date
    unaided: float  # this and the next two are of the last review
    best: float
    rating: Rating
    average: float  # of the unaided marks, each counting twice as much as the one before
    reviews: int

    def recall(self, day: date) -> float:
        return _SCHEDULER.get_card_retrievability(self.card, _noon(day))

    def expected_mark(self, day: date) -> float:
        return self.unaided * self.recall(day)

    @property
    def card(self) -> Card:
        due, reviewed = _noon(self.due), _noon(self.reviewed)
        return Card(0, State.Review, None, self.stability, self.difficulty, due, reviewed)


def rate(outcome: Outcome, before: Memory | None) -> Rating:
    if outcome.unaided == 1:
        return Rating.Easy if not before or before.unaided == 1 else Rating.Good
    solved = outcome.best == 1 and outcome.tries + outcome.hints <= _FEW_TRIES
    return Rating.Hard if solved or outcome.unaided >= _NEARLY else Rating.Again


def remember(before: Memory | None, outcome: Outcome, day: date) -> Memory:
    rating = rate(outcome, before)
    card, _ = _SCHEDULER.review_card(before.card if before else Card(0), rating, _noon(day))
    assert card.stability
    assert card.difficulty
    mark, due = outcome.unaided, card.due.date()
    average, reviews = ((before.average + mark) / 2, before.reviews + 1) if before else (mark, 1)
    return Memory(
        card.stability, card.difficulty, day, due, mark, outcome.best, rating, average, reviews
    )


def _noon(day: date) -> datetime:
    """Time passes in the student's own days, so last night's review is a day old this morning."""
    return datetime.combine(day, time(12), UTC)
