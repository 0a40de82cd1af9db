"""Reads an attempt's history. Whatever shows tries, a part's standing or points reads it here.

- In a sitting, only the last submission counts.
- A try is a different answer that got a mark when it was first graded. Sending it again is not
  another, and an answer that only a regrade could mark uses none.
- A submission is a try at every part, unless it checks only some. A question has had as many tries
  as the part that has had most.
- Each try earns what it adds to the best before it, times what that try is worth. So a retry never
  lowers a mark, and what was earned in time keeps its value.
- An answer that a fault of ours left unmarked takes the mark that it got when it was sent again, as
  of its own time. Until it has one, or while an answer is pending, the mark is not final.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, defer, joinedload

from gradrill.work.models.assignments import Assignment
from gradrill.work.models.attempts import Attempt, Grading, Submission
from gradrill.work.models.marks import Improvement, Unsettled
from gradrill.work.rules.terms import Terms
from gradrill_graders.reports import Grade, PartGrade
from gradrill_graders.verdicts import TAKEN


class Tries:
    """Different answers, counted against the parts that they were a try at."""

    def __init__(self) -> None:
        self.digests: set[str] = set()
        self._at_all, self._at_some = 0, Counter[str]()

    def add(self, submission: Submission) -> None:
        if submission.digest not in self.digests:
            self.digests.add(submission.digest)
            self._at_all += submission.parts is None
            self._at_some.update(submission.parts or ())

    def count(self, parts: Sequence[str] | None = None) -> int:
        """At whichever of these parts, or of all, has had most."""
        return self._at_all + max((self._at_some[p] for p in parts or self._at_some), default=0)

    @property
    def are_by_parts(self) -> bool:
        return bool(self._at_some)


@dataclass(frozen=True)
class Marked:
    """A submission that has a mark, when its answers came, and which try that was."""

    submission: Submission
    at: datetime
    number: int
    score: float
    awaits: bool  # a person, for some of its marks

    @property
    def grade(self) -> Grade:
        return self.submission.gradings[-1].grade


@dataclass(frozen=True)
class PartStanding:
    """Of a part that has been answered. Scores are from 0 to 1, or None while they are awaited."""

    first: float | None
    best: float | None
    at: datetime  # of the first answer
    self_marked: bool


@dataclass
class Tally:
    last: Submission | None = None
    marked: list[Marked] = field(default_factory=list)
    tried: Tries = field(default_factory=Tries)  # the answers that used a try
    spent: Tries = field(default_factory=Tries)  # with those that yet may
    pending: bool = False
    faulty: list[Submission] = field(default_factory=list)

    @property
    def tries(self) -> int:
        return self.tried.count()

    @property
    def best(self) -> float:
        return max((marked.score for marked in self.marked), default=0)

    @property
    def unsettled(self) -> Unsettled | None:
        if self.pending or self.faulty:
            return "grading" if self.pending else "fault"
        if not any(marked.awaits for marked in self.marked):
            return None
        if self.marked[-1].awaits:
            return "marking"
        # A try that leaves a part blank does not withdraw the answer before it.
        parts = (part for marked in self.marked for part in marked.grade.parts)
        last = {part.id: part.verdict for part in parts if part.verdict != "unanswered"}
        return "marking" if "awaiting" in last.values() else None

    @property
    def improvements(self) -> list[Improvement]:
        found: list[Improvement] = []
        for marked in self.marked:
            if marked.score > (found[-1].score if found else 0):
                found.append(Improvement(marked.at, marked.number, marked.score))
        return found

    @property
    def parts(self) -> dict[str, PartStanding]:
        answers = defaultdict(list)
        for marked in self.marked:
            for part in marked.grade.parts:
                if part.verdict != "unanswered":
                    answers[part.id].append((marked.at, part))
        return {id: _standing(own) for id, own in answers.items()}


def _standing(answers: Sequence[tuple[datetime, PartGrade]]) -> PartStanding:
    (at, first), scores = answers[0], [p.score for _, p in answers if p.verdict != "awaiting"]
    return PartStanding(
        None if first.verdict == "awaiting" else first.score,
        max(scores, default=None),
        at,
        self_marked=bool(first.by_hand and first.by_hand.marker == "student"),
    )


def tally(
    attempt: Attempt, history: Sequence[Submission], regraded: Mapping[str, Grade] | None = None
) -> Tally:
    """`history` is oldest first. `regraded` has grades that a dry run would give, by submission."""
    found = Tally(last=history[-1] if history else None)
    counted = history[-1:] if attempt.is_timed else history
    grades: dict[Submission, Grade | Grading] = {
        s: (regraded or {}).get(s.id, s.gradings[-1]) for s in counted if s.gradings
    }
    with_marks = {s.digest: s for s, grade in grades.items() if grade.verdict in TAKEN}
    for submission in counted:
        verdict = grades[submission].verdict if submission in grades else None
        marked = with_marks.get(submission.digest) if verdict == "fault" else submission
        if marked in grades and grades[marked].verdict in TAKEN:
            at, score = submission.received_at, grades[marked].score
            number = found.tried.count(submission.parts) + 1
            awaits = grades[marked].verdict == "awaiting"
            found.marked.append(Marked(marked, at, number, score, awaits))
        if any(g.verdict in TAKEN and g.reason is None for g in submission.gradings):
            found.tried.add(submission)
            found.spent.add(submission)
        if submission.pending:
            found.pending = True
            found.spent.add(submission)
        elif not marked:
            found.faulty.append(submission)
    return found


def points(
    improvements: Sequence[Improvement], marks: int, assignment: Assignment, terms: Terms
) -> tuple[float, bool]:
    """What they earn of these marks, and whether any of it was late."""
    best = lost = 0.0
    late = False
    for step in improvements:
        worth = assignment.worth_of_try(step.number)
        # An exam takes nothing late, though it is handed in a moment after its end.
        if assignment.kind == "homework" and step.at >= terms.closes_at:
            late, worth = True, worth * assignment.late_credit * (step.at < terms.ends_at)
        lost += (step.score - best) * (1 - worth)
        best = step.score
    return max(best - lost, 0) * marks, late


def histories(
    session: Session, attempts: Iterable[Attempt], *, in_full: bool = False
) -> dict[Attempt, list[Submission]]:
    """Unless wanted `in_full`, answers and feedback are read only when they are asked for."""
    if not (by_id := {attempt.id: attempt for attempt in attempts}):
        return {}
    query = select(Submission).where(Submission.attempt_id.in_(by_id))
    if not in_full:
        light = defer(Submission.answers), joinedload(Submission.gradings).defer(Grading.grade)
        query = query.options(*light)
    found: dict[Attempt, list[Submission]] = {attempt: [] for attempt in by_id.values()}
    for submission in session.scalars(query.order_by(Submission.received_at)).unique():
        found[by_id[submission.attempt_id]].append(submission)
    return found


def tallies(
    session: Session, attempts: Iterable[Attempt], *, in_full: bool = False
) -> dict[Attempt, Tally]:
    found = histories(session, attempts, in_full=in_full)
    return {attempt: tally(attempt, history) for attempt, history in found.items()}


def tally_of(session: Session, attempt: Attempt) -> Tally:
    return tallies(session, [attempt])[attempt]
