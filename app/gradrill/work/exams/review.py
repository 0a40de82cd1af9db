"""A question's parts as a review or a printed paper shows them, with marks that add up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import Grade, PartGrade, ShownPart

_STEPS = 100  # in a mark, as it is shown


@dataclass(frozen=True)
class MarkedPart:
    part: ShownPart
    given: str  # empty if it was not answered
    late: list[str]  # other texts, which came after the end
    grade: PartGrade | None
    earned: float
    out_of: float


def marked_parts(attempt: Attempt, grade: Grade | None) -> list[MarkedPart]:
    parts = attempt.variant.parts
    grades = {part.id: part for part in (grade.parts if grade else ())}
    share = (attempt.marks or 0) / sum(part.marks for part in parts)
    worth = rounded_together([share * part.marks for part in parts])
    scores = [grades[part.id].score if part.id in grades else 0 for part in parts]
    total = sum(share * part.marks * score for part, score in zip(parts, scores, strict=True))
    found = []
    for part, earned, out_of in zip(parts, _earned(worth, scores, total), worth, strict=True):
        given = _answer(part, attempt.draft)
        late = dict.fromkeys(_answer(part, draft) for draft in attempt.late_drafts)
        others = [text for text in late if text.strip() not in ("", given.strip())]
        found.append(MarkedPart(part, given, others, grades.get(part.id), earned, out_of))
    return found


def rounded_together(marks: Sequence[float]) -> list[float]:
    """Each goes up or down to a hundredth, so that they add up to their rounded total."""
    exact = [round(_STEPS * mark, 6) for mark in marks]
    steps = list(map(math.floor, exact))
    nearest = sorted(range(len(marks)), key=lambda place: steps[place] - exact[place])
    for place in nearest[: round(sum(exact)) - sum(steps)]:
        steps[place] += 1
    return [step / _STEPS for step in steps]


def _earned(worth: Sequence[float], scores: Sequence[float], total: float) -> list[float]:
    """A right part shows all that it is worth, and those that are partly right share the rest."""
    earned = [marks * score for marks, score in zip(worth, scores, strict=True)]
    partial = sum(marks for marks, score in zip(earned, scores, strict=True) if score < 1)
    scale = max(total - (sum(earned) - partial), 0) / partial if partial else 1
    scaled = (m if score == 1 else m * scale for m, score in zip(earned, scores, strict=True))
    return rounded_together(list(map(min, scaled, worth)))


def _answer(part: ShownPart, answers: dict[str, str]) -> str:
    """Starter code that has not been touched is none."""
    text = answers.get(part.id, "")
    return "" if text.split() in ([], part.starter.split()) else text
