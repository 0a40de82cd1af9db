"""One variant of a problem. All text is Markdown with LaTeX between dollar signs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from inspect import cleandoc
from itertools import chain, repeat
from string import ascii_lowercase
from typing import Any, get_args

from numpy.random import Generator

from gradrill_graders.answers import (
    Answer,
    AnyOf,
    Blanks,
    Choice,
    Expression,
    Matching,
    Mistake,
    Prose,
    Shape,
    Working,
)
from gradrill_graders.answers.base import MathsAnswer
from gradrill_graders.answers.gapped import Gapped
from gradrill_graders.answers.selection import Option, Selection
from gradrill_graders.authoring.text import fill
from gradrill_graders.code.display import show_call, show_expected
from gradrill_graders.code.task import Code
from gradrill_graders.figures import Figure
from gradrill_graders.files.pictures import addressed
from gradrill_graders.flaws import Flaw, current_line
from gradrill_graders.reports import (
    Parameters,
    PartHelp,
    SchemePoint,
    ShownGap,
    ShownOption,
    ShownPart,
    Variant,
)

Dealt = Mapping[str, Sequence[str]]  # by part, the ids of the options shown


@dataclass(frozen=True, eq=False)
class Part:
    """One thing to answer. Unless it is given an `id`, it is "a", "b" and so on by its place.

    A part that `uses` earlier ones may rebuild its answer from what the student gave for them:

    - `carry` gives a second right answer, so that one slip costs marks only once. It returns None
      if the slip has left nothing to do, and is given None for a part that was left blank.
    - `joint` gives the only right answer, when the earlier ones are right but not unique.
    """

    prompt: str
    answer: Answer | Code
    marks: float = 1
    _: KW_ONLY
    id: str = ""
    label: str = ""
    hints: Sequence[str] = ()
    solution: str = ""
    mistakes: Sequence[Mistake] = ()
    uses: Sequence["Part"] = ()
    carry: Callable[..., Answer | None] | None = None
    joint: Callable[..., Answer] | None = None
    line: int | None = field(default_factory=current_line, init=False)

    def __post_init__(self) -> None:
        _expect(str, prompt=self.prompt, label=self.label, solution=self.solution)
        _expect(list[str], hints=self.hints)
        _expect(list[Mistake], mistakes=self.mistakes)
        if not isinstance(self.answer, Answer | Code):
            raise TypeError(
                "An answer is a Number, Matrix, Shape, Expression, Working, Prose, Text, AnyOf, "
                "Choice, TrueFalse, Order, Matching, Blanks or Code."
            )
        if self.mistakes and isinstance(self.answer, Code):
            raise ValueError("Name a mistake in code with `code.mistake(...)`.")
        if not 0 <= self.marks <= 1000:
            raise ValueError("A part is worth from 0 to 1,000 marks.")
        if isinstance(self.answer, Prose) and sum(p.marks for p in self.answer.scheme) < self.marks:
            raise ValueError("The points of a scheme must add up to at least the part's marks.")
        if isinstance(self.answer, Answer):
            object.__setattr__(self, "answer", self.answer.out_of(self.marks))
        if not re.fullmatch(r"[\w.-]{0,100}", self.id):
            raise ValueError("An id has up to 100 letters, digits, dots and hyphens.")

    def indistinct_mistakes(self) -> Iterator[Mistake]:
        """Those that, for these numbers, give the key or the same as another mistake."""
        for mistake in self.mistakes:
            assert isinstance(self.answer, Answer)
            try:
                typed = self.answer.wrong_text(mistake)
            except (TypeError, ValueError) as error:
                raise Flaw("mistake", f"The mistake {mistake.id}: {error}", mistake.line) from None
            check = self.answer.check(typed, self.mistakes)
            if {found.id for found in check.mistakes} != {mistake.id}:
                yield mistake


class Question:
    """Placeholders in any of its text are filled from the parameters and from `values`."""

    def __init__(
        self,
        statement: str,
        parts: Sequence[Part],
        hints: Sequence[str] = (),
        solution: str = "",
        values: Mapping[str, Any] | None = None,
        figures: Sequence[Figure] = (),
        solution_figures: Sequence[Figure] = (),
    ) -> None:
        _expect(str, statement=statement, solution=solution)
        _expect(list[Part], parts=parts)
        _expect(list[str], hints=hints)
        _expect(list[Figure], figures=figures, solution_figures=solution_figures)
        self.line = current_line()
        self.figures, self.solution_figures = figures, solution_figures
        self.statement, self.hints, self.solution = statement, hints, solution
        self.values = dict(values or {})
        self.addresses: Mapping[str, str] = {}  # of the files that its text may show, by name
        if not all(part.id for part in parts[len(ascii_lowercase) :]):
            raise ValueError("After (z), each part needs an `id`.")
        self.parts = {part.id or ascii_lowercase[place]: part for place, part in enumerate(parts)}
        if len(self.parts) != len(parts):
            raise ValueError("Two parts have the same id.")
        if not sum(part.marks for part in parts):
            raise ValueError("A question needs a part that carries marks.")
        for place, part in enumerate(parts):
            if any(used not in parts[:place] for used in part.uses):
                raise ValueError("A part can use only the parts that come before it.")
            if bool(part.uses) != bool(part.carry or part.joint):
                raise ValueError("`uses` goes together with `carry` or `joint`.")
            linked = (part, *part.uses) if part.uses else ()
            if any(isinstance(p.answer, Code | Prose | Working) for p in linked):
                raise ValueError("Nothing can be carried to or from code, prose or a working.")

    def text(self, template: str) -> str:
        return addressed(fill(cleandoc(template), self.values), self.addresses)

    def label(self, part: Part) -> str:
        (id,) = (id for id, other in self.parts.items() if other is part)
        return part.label or (f"({id})" if len(self.parts) > 1 else "")

    def undealt(self, id: str) -> Answer | Code:
        """A part's answer with all of its options, under the ids that this variant gives them."""
        answer = self.parts[id].answer
        return answer.filled(cache(self.text)) if isinstance(answer, Answer) else answer

    def deal(self, rng: Generator) -> Dealt:
        answers = {id: self.undealt(id) for id in self.parts}
        return {id: a.deal(rng) for id, a in answers.items() if isinstance(a, Answer)}

    def answer(self, id: str, dealt: Dealt) -> Answer | Code:
        """A part's answer, offering only the options that this student was shown."""
        answer = self.undealt(id)
        return answer.showing(dealt.get(id, ())) if isinstance(answer, Answer) else answer

    def variant(self, parameters: Parameters, dealt: Dealt) -> Variant:
        answers = {id: self.answer(id, dealt) for id in self.parts}
        return Variant(
            parameters,
            self.text(self.statement),
            tuple(self._shown(id, answer) for id, answer in answers.items()),
            tuple(map(self.text, self.hints)),
            self.text(self.solution),
            {
                id: self.text(answer.model) if isinstance(answer, Prose) else answer.key_text
                for id, answer in answers.items()
            },
            {
                id: a.key_latex
                for id, a in answers.items()
                if isinstance(a, Answer) and _is_maths(a)
            },
            {
                id: tuple(map(self.text, answer.check(answer.key_text).notes))
                for id, answer in answers.items()
                if isinstance(answer, Choice | AnyOf | Gapped)
            },
            tuple(map(self._described, self.figures)),
            tuple(map(self._described, self.solution_figures)),
            {
                id: PartHelp(tuple(map(self.text, part.hints)), self.text(part.solution))
                for id, part in self.parts.items()
                if part.hints or part.solution
            },
            {
                id: tuple(SchemePoint(p.id, self.text(p.text), p.marks) for p in answer.scheme)
                for id, answer in answers.items()
                if isinstance(answer, Prose)
            },
            {id: a.lines(a.key_text) for id, a in answers.items() if isinstance(a, Working)},
        )

    def _described(self, figure: Figure) -> Figure:
        return replace(figure, alt=" ".join(self.text(figure.alt).split()))

    def _shown(self, id: str, answer: Answer | Code) -> ShownPart:
        part = self.parts[id]
        prompt, marks = self.text(part.prompt), float(part.marks)
        shown = ShownPart(id, answer.kind, prompt, marks, self.label(part))
        match answer:
            case Code():
                examples = (
                    f"**Example**\n\n```python\n{show_call(call)}\n```\n\n"
                    f"returns\n\n```python\n{show_expected(call)}\n```"
                    for call in answer.examples
                )
                harness = f"**How we call your code**\n\n```python\n{answer.harness}```"
                prompt = "\n\n".join(
                    [prompt, answer.rules, *[harness] * bool(answer.harness), *examples]
                )
                return replace(shown, prompt=prompt, starter=answer.starter)
            case Selection():
                options = self._options(answer.options, answer.labels)
                many = isinstance(answer, Choice) and answer.many
                return replace(shown, options=options, many=many)
            case Matching():
                items = zip(answer.gaps, answer.pairs, strict=True)
                gaps = (ShownGap(id, "choice", self.text(pair.item)) for id, pair in items)
                return replace(shown, options=self._options(answer.options), gaps=tuple(gaps))
            case Blanks():
                gaps = (self._blank(id, gap.answer) for id, gap in answer.gaps.items())
                return replace(shown, sentence=self.text(answer.sentence), gaps=tuple(gaps))
            case Expression() | Shape():
                return replace(shown, symbols=answer.symbols_shown)
            case Working():
                return replace(shown, symbols=answer.symbols_shown, find=answer.find)
        return shown

    def _blank(self, id: str, answer: Answer) -> ShownGap:
        if not isinstance(answer, Choice):
            return ShownGap(id, answer.kind)
        options = self._options(answer.options, answer.labels)
        return ShownGap(id, answer.kind, options=options, many=answer.many)

    def _options(
        self, options: Mapping[str, Option], labels: Sequence[str] = ()
    ) -> tuple[ShownOption, ...]:
        labelled = zip(options.items(), chain(labels, repeat("")), strict=False)
        return tuple(ShownOption(id, self.text(o.text), label) for (id, o), label in labelled)


def _is_maths(answer: Answer) -> bool:
    return isinstance(answer, MathsAnswer | Working) or answer.kind == "number"


def _expect(kind: type, **arguments: object) -> None:
    """Fails here, on the author's own line, what would otherwise fail later on none."""
    for name, value in arguments.items():
        match get_args(kind):
            case (item,):
                if not isinstance(value, list | tuple) or not all(
                    isinstance(v, item) for v in value
                ):
                    raise TypeError(f"`{name}` must be a list of {item.__name__}.")
            case _ if not isinstance(value, kind):
                raise TypeError(f"`{name}` must be a {kind.__name__}.")
