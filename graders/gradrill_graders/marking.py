"""Marks a whole question from its parts."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from gradrill_graders.authoring.question import Question
from gradrill_graders.code.execution import CannotRun, RunStudent
from gradrill_graders.code.marking import mark_code
from gradrill_graders.reports import Grade, PartGrade
from gradrill_graders.verdicts import Unreadable, verdict_of


def mark(
    question: Question, answers: Mapping[str, str], seed: int | None, run: RunStudent
) -> Grade:
    if not any(answers.get(id, "").strip() for id in question.parts):
        return Grade("unreadable", message="There is nothing to mark: the answer is empty.")
    grades = []
    for place, (id, part) in enumerate(question.parts.items()):
        # The part's place also keeps these cases apart from the variant drawn with the same seed.
        rng = None if seed is None else np.random.default_rng([seed, place + 1])
        try:
            if answers.get(id, "").strip():
                grades.append(mark_code(id, part.answer, answers[id], rng, run))
            else:
                grades.append(PartGrade(id, "incorrect", message="Not answered."))
        except Unreadable as error:
            grades.append(PartGrade(id, "unreadable", message=error.message, line=error.line))
        except CannotRun as error:
            return Grade("fault", message=str(error))
    if unreadable := tuple(grade for grade in grades if grade.verdict == "unreadable"):
        return Grade("unreadable", message=unreadable[0].message, parts=unreadable)
    marks = [Fraction(part.marks) for part in question.parts.values()]
    earned = sum(worth * Fraction(grade.score) for worth, grade in zip(marks, grades, strict=True))
    score = float(earned / sum(marks))
    return Grade(verdict_of(score), score, parts=tuple(grades))
