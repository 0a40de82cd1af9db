"""How hard each part is, and whether it tells strong students from weak ones."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gradrill.reports.insight.first_tries import Scores, Tries
from gradrill.reports.insight.schemas import Finding, Item

MIN_FOR_MEAN = 10
MIN_FOR_CORRELATION = 20
_MIN_OTHER_QUESTIONS = 2
_MIN_APART = 5  # students who differ from the commonest score, or a correlation rests on a handful
_POOR = 0.15


def items(questions: Sequence[Tries]) -> Iterator[Item]:
    if not questions:
        return
    students = np.concatenate([tries.students for tries in questions])
    # About each question's mean, so that a hard draw from a pool does not make a student weak.
    leads = [tries.scores - tries.scores.mean() for tries in questions]
    totals, counts = np.bincount(students, np.concatenate(leads)), np.bincount(students)
    for tries, lead in zip(questions, leads, strict=True):
        others = counts[tries.students] - 1
        known = others >= _MIN_OTHER_QUESTIONS
        strength = (totals[tries.students] - lead)[known] / others[known]
        for part in sorted(set().union(*tries.parts)):
            scores = np.array([parts.get(part, math.nan) for parts in tries.parts])
            asked = ~np.isnan(scores)
            r, interval = _correlation(scores[known & asked], strength[asked[known]])
            yield Item(
                assignment=tries.assignment,
                place=tries.place,
                problem=tries.slug,
                part=part,
                students=(count := int(asked.sum())),
                mean=scores[asked].mean() if count >= MIN_FOR_MEAN else None,
                discrimination=r,
                interval=interval,
                suspect=bool(interval and interval[1] < _POOR),
                query=Finding(
                    problem=tries.slug, assignment=tries.assignment, place=tries.place, part=part
                ).query,
            )


def _correlation(
    scores: Scores, strength: Scores
) -> tuple[float | None, tuple[float, float] | None]:
    """Pearson's r, with Fisher's interval tanh(artanh r ± 1.96 / √(n − 3))."""
    if (n := len(scores)) < MIN_FOR_CORRELATION or strength.std() < 1e-9:
        return None, None
    if n - np.unique(scores, return_counts=True)[1].max() < _MIN_APART:
        return None, None
    r = float(np.corrcoef(scores, strength)[0, 1])
    z, margin = math.atanh(min(max(r, -0.999999), 0.999999)), 1.96 / math.sqrt(n - 3)
    return r, (math.tanh(z - margin), math.tanh(z + margin))
