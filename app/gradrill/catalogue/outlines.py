"""A question as plain data, from a form or a quiz file. `writing` makes a problem file of it.

Text is Markdown with LaTeX between dollar signs, unless it is said to be plain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gradrill_graders.reports import Difficulty, Kind, ProblemInfo


@dataclass(frozen=True)
class Drawn:
    """The number that has this name in each of the outline's variants."""

    name: str


@dataclass(frozen=True)
class Option:
    """`credit` is its share of the marks. Where many are ticked, any above zero is right."""

    text: str
    credit: float = 0
    feedback: str = ""
    last: bool = False


@dataclass(frozen=True)
class Choice:
    """With `weighted`, many ticks earn the sum of their credits, in place of the usual score."""

    options: Sequence[Option]
    many: bool = False
    shuffle: bool = True
    weighted: bool = False


@dataclass(frozen=True)
class TrueFalse:
    holds: bool
    right: str = ""
    wrong: str = ""


@dataclass(frozen=True)
class Value:
    """With no tolerance, the usual rule applies. With `up_to`, it is the low end of a range."""

    number: float | Drawn
    absolute: float | Drawn | None = None
    relative: float | None = None
    credit: float = 1
    feedback: str = ""
    up_to: float | None = None


@dataclass(frozen=True)
class Number:
    """The first value that an answer matches decides. `otherwise` is feedback on all the rest."""

    values: Sequence[Value]
    otherwise: str = ""


@dataclass(frozen=True)
class Wording:
    """Its text is plain."""

    text: str
    credit: float = 1
    feedback: str = ""


@dataclass(frozen=True)
class Text:
    wordings: Sequence[Wording]
    otherwise: str = ""
    case: bool = False
    wildcards: bool = False


@dataclass(frozen=True)
class Pair:
    item: str
    answer: str
    feedback: str = ""


@dataclass(frozen=True)
class Matching:
    pairs: Sequence[Pair]
    distractors: Sequence[str] = ()


@dataclass(frozen=True)
class Gap:
    answer: Text | Number | Choice
    weight: float = 1


@dataclass(frozen=True)
class Blanks:
    pieces: Sequence[str | Gap]


@dataclass(frozen=True)
class Order:
    steps: Sequence[str]


@dataclass(frozen=True)
class Expression:
    """The key is written as students type it. A symbol is a domain, or a shape."""

    key: str
    symbols: Mapping[str, str | Sequence[str | int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Point:
    text: str
    marks: float = 1


@dataclass(frozen=True)
class Prose:
    model: str
    points: Sequence[Point]


Answer = Choice | TrueFalse | Number | Text | Matching | Blanks | Order | Expression | Prose


@dataclass(frozen=True)
class Part:
    prompt: str
    answer: Answer
    marks: float = 1


@dataclass(frozen=True)
class Outline:
    """The title, topic, source and remarks are plain.

    A student is dealt one of the `variants`, which fills the text's placeholders and gives the
    numbers that are `Drawn`. `remarks` tell whoever reads the file where those came from.
    """

    title: str
    topic: str
    statement: str
    parts: Sequence[Part]
    minutes: int = 2
    hints: Sequence[str] = ()
    solution: str = ""
    source: str = ""
    difficulty: Difficulty = "medium"
    variants: Sequence[Mapping[str, str | float]] = ()
    remarks: Sequence[str] = ()

    @property
    def kind(self) -> Kind:
        answers = [part.answer for part in self.parts]
        for blanks in [answer for answer in answers if isinstance(answer, Blanks)]:
            answers += [gap.answer for gap in blanks.pieces if isinstance(gap, Gap)]
        if any(isinstance(answer, Expression) for answer in answers):
            return "derive"
        return "by-hand" if any(isinstance(answer, Number) for answer in answers) else "concept"

    @property
    def info(self) -> ProblemInfo:
        """What its file says of itself."""
        return ProblemInfo(
            self.title, self.topic, "", self.minutes, self.difficulty, self.source, self.kind
        )
