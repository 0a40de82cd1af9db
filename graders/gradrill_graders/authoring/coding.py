"""What a coding problem is written with. Stored problems import these names, so they are public."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gradrill_graders.authoring.question import Part, Question
from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.comparison import close, difference
from gradrill_graders.code.task import Code, each
from gradrill_graders.code.values import Callback
from gradrill_graders.figures import Figure
from gradrill_graders.references import Array

__all__ = [
    "Array",
    "Call",
    "Callback",
    "Cases",
    "Code",
    "CodeQuestion",
    "Failure",
    "Stages",
    "close",
    "difference",
    "each",
]

Cases = Iterator[Call]
Stages = Iterator[tuple[str, Call]]


class CodeQuestion(Question):
    """A question with one part, which takes code. `task` is that part's prompt."""

    def __init__(
        self,
        code: Code,
        statement: str,
        task: str,
        hints: Sequence[str] = (),
        solution: str = "",
        values: Mapping[str, Any] | None = None,
        figures: Sequence[Figure] = (),
        solution_figures: Sequence[Figure] = (),
    ) -> None:
        parts = [Part(task, code)]
        super().__init__(statement, parts, hints, solution, values, figures, solution_figures)
