"""One variant of a problem. All text is Markdown with LaTeX between dollar signs."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import cleandoc
from string import ascii_lowercase

from gradrill_graders.code.display import show_call, show_expected
from gradrill_graders.code.task import Code
from gradrill_graders.reports import Parameters, ShownPart, Variant


@dataclass(frozen=True)
class Part:
    """Unless it is given an `id`, a part is "a", "b" and so on by its place."""

    prompt: str
    answer: Code
    marks: float = 1
    id: str = ""

    def shown(self, id: str) -> ShownPart:
        examples = [
            f"**Example**\n\n```python\n{show_call(call)}\n```\n\n"
            f"returns\n\n```python\n{show_expected(call)}\n```"
            for call in self.answer.examples
        ]
        prompt = "\n\n".join([cleandoc(self.prompt), *examples])
        return ShownPart(id, self.answer.kind, prompt, self.marks, self.answer.starter)


class Question:
    def __init__(
        self,
        statement: str,
        parts: Sequence[Part],
        hints: Sequence[str] = (),
        solution: str = "",
    ) -> None:
        self.statement = cleandoc(statement)
        self.parts = {part.id or ascii_lowercase[place]: part for place, part in enumerate(parts)}
        self.hints = tuple(map(cleandoc, hints))
        self.solution = cleandoc(solution)
        if len(self.parts) != len(parts):
            raise ValueError("Two parts have the same id.")
        if not sum(part.marks for part in parts) > 0 or any(part.marks < 0 for part in parts):
            raise ValueError("A question needs a part that carries marks, and none below zero.")

    def variant(self, parameters: Parameters) -> Variant:
        parts = tuple(part.shown(id) for id, part in self.parts.items())
        return Variant(parameters, self.statement, parts, self.hints, self.solution)
