"""Picks a day's problems. It knows no database, so that it can be run on simulated students.

New problems first get the minutes that they need if all are to be met before the exam. The rest go
to whatever has the most to gain: a weak problem or topic, above all if its review is due. A topic
waits its turn once it has had one.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from fsrs import Rating

from gradrill.reports.planner.memory import Memory

_UNTRIED = [0.5, 0.5]  # what is assumed of a topic, until marks outweigh it
_MOST_NEW = 0.8  # the share of a day that is kept for new problems, when not all can be met
_CATCHING_UP = 1.5  # days of new problems to each day left, beyond which not all can be met
_TOPIC_WEIGHT = 0.3  # in a problem's expected mark, since its own few marks are noisy
_LEARNT = 0.3  # the share of its dropped marks that practice is assumed to have won back
_EACH_REVIEW = 0.3  # each leaves this much less for the next to do
_FRESH_DAYS = 7  # until which a review does less, as the last is still remembered
_DUE = 1.3
_SAME_TOPIC = 0.8  # a problem's priority falls by this for each of its topic that is picked
_SAME_KIND = 0.9  # and by this for each of its kind
_OVERRUN = 1.1
_WEAK = 0.45


@dataclass(frozen=True)
class Candidate:
    slug: str
    topic: str
    kind: str
    minutes: int


@dataclass(frozen=True)
class Pick:
    slug: str
    why: str


def topic_strengths(
    candidates: Sequence[Candidate], memories: Mapping[str, Memory], day: date
) -> dict[str, float]:
    marks = {candidate.topic: list(_UNTRIED) for candidate in candidates}
    for candidate in candidates:
        if memory := memories.get(candidate.slug):
            untried = fmean(_UNTRIED) * (1 - memory.reached)
            marks[candidate.topic].append(memory.expected_mark(day) + untried)
    return {topic: fmean(found) for topic, found in marks.items()}


def minutes_to_meet_all(
    candidates: Sequence[Candidate], memories: Mapping[str, Memory], days_left: int
) -> int:
    """A day, to try every new problem with a fifth of the time to spare."""
    unseen = sum(candidate.minutes for candidate in candidates if candidate.slug not in memories)
    return math.ceil(unseen / max(days_left - days_left // 5, 1))


def plan(
    candidates: Sequence[Candidate],
    memories: Mapping[str, Memory],
    today: date,
    exam: date | None,
    minutes: int,
    leave_out: Collection[str] = (),
    spent: int = 0,
) -> list[Pick]:
    """Ties go to the earlier of `candidates`. An exam that has passed counts as none.

    `spent` is how many of the minutes are taken already.
    """
    exam = exam if exam and exam >= today else None
    day = _Day(candidates, memories, today, exam, minutes, spent)
    open_ = [c for c in candidates if c.slug not in leave_out and not day.done(c)]
    day.fill([c for c in open_ if c.slug not in memories], day.new_minutes(), urgent=True)
    day.fill(open_, minutes)
    return [Pick(candidate.slug, day.why(candidate)) for candidate in day.interleaved()]


class _Day:
    def __init__(
        self,
        candidates: Sequence[Candidate],
        memories: Mapping[str, Memory],
        today: date,
        exam: date | None,
        minutes: int,
        spent: int,
    ) -> None:
        self.picked: list[Candidate] = []
        self._spent = spent
        self._candidates, self._memories = candidates, memories
        self._today, self._exam, self._minutes = today, exam, minutes
        self._strengths = topic_strengths(candidates, memories, today)
        self._seen_minutes = sum(c.minutes for c in candidates if c.slug in memories)
        self._gains = {candidate: self._gain(candidate) for candidate in candidates}

    def done(self, candidate: Candidate) -> bool:
        memory = self._memories.get(candidate.slug)
        return memory is not None and memory.reviewed >= self._today

    def new_minutes(self) -> float:
        if not self._exam:
            return 0
        days_left = (self._exam - self._today).days
        needed = minutes_to_meet_all(self._candidates, self._memories, days_left)
        hopeless = needed > self._minutes * _CATCHING_UP
        return _MOST_NEW * self._minutes if hopeless else min(needed, self._minutes)

    def fill(self, among: Sequence[Candidate], target: float, *, urgent: bool = False) -> None:
        """If `urgent`, a problem is taken when half of it fits."""
        while (used := self._spent + sum(candidate.minutes for candidate in self.picked)) < target:
            room = 2 * (self._minutes - used) if urgent else self._minutes * _OVERRUN - used
            # A day may be one long problem, or those would never be met.
            fitting = [c for c in among if c not in self.picked and (c.minutes <= room or not used)]
            if not fitting:
                return
            self.picked.append(max(fitting, key=self._priority))

    def _priority(self, candidate: Candidate) -> float:
        topic = sum(other.topic == candidate.topic for other in self.picked)
        kind = sum(other.kind == candidate.kind for other in self.picked)
        return self._gains[candidate] * _SAME_TOPIC**topic * _SAME_KIND**kind

    def interleaved(self) -> list[Candidate]:
        waiting = sorted(self.picked, key=lambda c: (self._strengths[c.topic], -self._gains[c]))
        order: list[Candidate] = []
        while waiting:
            others = (c for c in waiting if not order or c.topic != order[-1].topic)
            order.append(chosen := next(others, waiting[0]))
            waiting.remove(chosen)
        return order

    def why(self, candidate: Candidate) -> str:
        if not (memory := self._memories.get(candidate.slug)):
            if self._strengths[candidate.topic] < _WEAK:
                return "New, in one of your weaker topics."
            met = (c.slug in self._memories for c in self._candidates if c.topic == candidate.topic)
            return "New to you." if any(met) else "New, in a topic that you have not tried."
        days = (self._today - memory.reviewed).days
        when = "yesterday" if days == 1 else f"{days} days ago"
        if memory.partly:
            return f"You did only part of this {when}."
        if memory.rating == Rating.Again:
            return f"You found this hard {when}."
        if memory.rating == Rating.Hard:
            return f"You needed a hint or another try {when}, or dropped marks."
        if memory.due <= self._today:
            return f"Due for review: you solved it {when}."
        purpose = "Once more before the exam" if self._exam else "Early, as you have time"
        return f"{purpose}: you solved it {when}."

    def _gain(self, candidate: Candidate) -> float:
        topic = self._strengths[candidate.topic]
        if not (memory := self._memories.get(candidate.slug)):
            return _room(topic)
        mark = memory.average + _TOPIC_WEIGHT * (topic - memory.average)
        faded = math.sqrt(min(max((self._today - memory.reviewed).days, 0) / _FRESH_DAYS, 1))
        gain = _room(mark + _LEARNT * (1 - mark)) * faded / (1 + _EACH_REVIEW * memory.reviews)
        gain *= _DUE if self._is_due(memory) else 1
        return memory.reached * gain + (1 - memory.reached) * _room(topic)

    def _is_due(self, memory: Memory) -> bool:
        if memory.due <= self._today or not self._exam:
            return memory.due <= self._today
        # The last round starts in time for everything to be seen once more.
        last_round = self._exam - timedelta(math.ceil(self._seen_minutes / self._minutes))
        return memory.reviewed < last_round <= self._today


def _room(mark: float) -> float:
    """What practice can add: most where marks are low, though a little less at none at all."""
    return (1 - mark) * (mark + 0.5)
