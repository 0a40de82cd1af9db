"""Is a student who works from the numbers as they are shown marked right?"""

import math
import re
from collections.abc import Iterator
from typing import Any

from gradrill_graders.answers import Answer, Blanks, Prose
from gradrill_graders.authoring import Problem, Question
from gradrill_graders.flaws import Doubt, Flaw
from gradrill_graders.marking import TypedAnswers
from gradrill_graders.reports import Parameters, Variant


def flaws(problem: Problem, question: Question, variant: Variant) -> Iterator[Flaw]:
    parts = question.parts.values()
    sentences = (part.answer.sentence for part in parts if isinstance(part.answer, Blanks))
    given = " ".join([question.statement, *(part.prompt for part in parts), *sentences])
    shown = {*re.findall(r"<<\+?(\w+)>>", given)} & variant.parameters.keys()
    names = sorted(name for name in shown if _is_rounded(question.values[name]))
    if not names:
        return
    seen = variant.parameters | {name: _rounded(variant.parameters[name]) for name in names}
    failed = _failed_part(problem, question, variant, seen)
    for name in names:
        said = f"<<{name}>> is shown to five figures"
        if failed:
            message = f"{said}, and the answer to part {failed} from those is marked wrong."
            yield Flaw("key", f"{message} Round it in `draw`.", question.line, f"<<{name}>>")
        else:
            message = f"{said}, but the key may use more. Round it."
            yield Doubt("text", message, question.line, f"<<{name}>>")


def _failed_part(
    problem: Problem, question: Question, variant: Variant, seen: Parameters
) -> str | None:
    """The first that loses marks with the keys of a question that reads just the same, but whose
    parameters are as they are seen."""
    try:
        twin = problem.question(seen).variant(seen, variant.dealt)
    except Exception:  # it may need exact values, such as probabilities that add up to 1
        return None
    if (twin.statement, twin.parts) != (variant.statement, variant.parts):
        return None
    answers = TypedAnswers(question)
    for id, part in question.parts.items():
        answer = question.answer(id, variant.dealt)
        if isinstance(answer, Answer) and not isinstance(answer, Prose):
            grade = answers.mark(id, part, answer, twin.keys[id])
            if grade.verdict in ("incorrect", "partial") and twin.keys[id] != variant.keys[id]:
                return id
    return None


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _is_rounded(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_is_rounded, value))
    return isinstance(value, float) and not math.isclose(value, _rounded(value), abs_tol=1e-12)
