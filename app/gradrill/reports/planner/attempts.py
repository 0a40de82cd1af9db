"""Reads one attempt for the planner: how far it has got, how well it went, and its slips."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from gradrill.reports.planner.memory import Outcome
from gradrill.work.marks.tally import Marked, Tally
from gradrill.work.marks.unaided import unaided
from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import PartGrade


@dataclass(frozen=True)
class Work:
    """An attempt as it was last left."""

    attempt_id: str
    at: datetime
    finished: bool  # every part is right, given up or marked by hand, or its sitting is over
    to_mark: bool  # some prose awaits a mark
    reached: float
    best: float
    self_marked: bool


class Reading:
    def __init__(self, attempt: Attempt, found: Tally) -> None:
        self.attempt, self._unaided = attempt, unaided(attempt, found)
        self._worth = {part.id: part.marks for part in attempt.variant.parts}
        self._gave_up = {
            id: at
            for id in self._worth
            if (at := attempt.help(id).gave_up_at or attempt.gave_up_at)
        }
        # Each part's different answers, until its solution was shown.
        self.answers: dict[str, list[tuple[Marked, PartGrade]]] = {id: [] for id in self._worth}
        seen, self._closed = set(), set[str]()
        for marked in found.marked:
            for part in marked.grade.parts:
                answer = part.id, marked.submission.answers.get(part.id), part.score
                if answer not in seen and self._counts(marked, part):
                    seen.add(answer)
                    self.answers[part.id].append((marked, part))
                    if part.score == 1 or part.by_hand:
                        self._closed.add(part.id)

    def _counts(self, marked: Marked, part: PartGrade) -> bool:
        if part.verdict == "unanswered" or part.id in self._closed or part.id not in self._worth:
            return False
        return part.id not in self._gave_up or marked.at < self._gave_up[part.id]

    @cached_property
    def times(self) -> list[datetime]:
        """At which it was answered, marked by its student or given up, in order."""
        answers = [answer for own in self.answers.values() for answer in own]
        marking = (_when_self_marked(marked, part) for marked, part in answers)
        sent = (marked.at for marked, _ in answers)
        return sorted([*sent, *filter(None, marking), *self._gave_up.values()])

    @cached_property
    def outcome(self) -> Outcome | None:
        if not (found := self._unaided):
            return None
        best = {id: max((p.score for _, p in own), default=0) for id, own in self.answers.items()}
        return Outcome(
            first=found.first,
            best=sum(marks * best[id] for id, marks in self._worth.items())
            / sum(self._worth.values()),
            tries=max(map(len, self.answers.values())),
            hints=self.attempt.hints_seen + max(self.attempt.help(id).hints for id in self._worth),
            mark=found.mark,
            reached=found.reached,
            self_marked=found.self_marked,
        )

    @property
    def work(self) -> Work:
        attempt, outcome = self.attempt, self.outcome
        over = self._closed | self._gave_up.keys()
        left = [id for id, marks in self._worth.items() if marks and id not in over]
        to_mark = any(part.verdict == "awaiting" for id in left for _, part in self.answers[id])
        return Work(
            attempt.id,
            self.times[-1] if self.times else attempt.created_at,
            finished=not left or (attempt.is_timed and bool(outcome) and not to_mark),
            to_mark=to_mark,
            reached=outcome.reached if outcome else 0,
            best=outcome.best if outcome else 0,
            self_marked=bool(outcome and outcome.self_marked),
        )


def _when_self_marked(marked: Marked, part: PartGrade) -> datetime | None:
    if not part.by_hand or part.by_hand.marker != "student":
        return None
    return next(
        grading.graded_at
        for grading in marked.submission.gradings
        if any(other.id == part.id and other.by_hand for other in grading.grade.parts)
    )
