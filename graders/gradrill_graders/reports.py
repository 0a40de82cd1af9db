"""What a judge reports: plain data that is stored, and sent to users as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Annotated, Any, Literal

from msgspec import Meta

from gradrill_graders.figures import Figures
from gradrill_graders.verdicts import Diagnosis, PartVerdict, Verdict, verdict_of

Parameters = dict[str, Any]
Difficulty = Literal["easy", "medium", "hard"]
Kind = Literal["concept", "derive", "by-hand", "code"]
LineStatus = Literal["read", "words", "unreadable", "true", "false", "follows", "unchecked"]

# A judge runs an author's code, so these bounds are checked again as its report is read.
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Line = Annotated[str, Meta(max_length=300)]
Names = Annotated[tuple[Line, ...], Meta(max_length=100)]
Score = Annotated[float, Meta(ge=0, le=1)]
MAX_POINTERS = 3


@dataclass(frozen=True)
class ProblemInfo:
    title: Name
    topic: Name
    summary: Line
    minutes: Annotated[int, Meta(ge=1, le=600)]
    difficulty: Difficulty
    source: Line
    kind: Kind = "by-hand"
    related: Names = ()


@dataclass(frozen=True)
class ShownOption:
    id: str
    text: str
    label: str = ""  # such as "B", if the options keep their order


@dataclass(frozen=True)
class ShownGap:
    """A blank in a sentence, or an item to match with one of its part's options."""

    id: str  # its number, from 1
    kind: str  # "text", "number" or "choice"
    text: str = ""  # of an item
    options: tuple[ShownOption, ...] = ()
    many: bool = False


@dataclass(frozen=True)
class ShownSymbol:
    text: str  # what to type
    latex: str
    description: str


@dataclass(frozen=True)
class ShownPart:
    """A part as the student sees it. The prompt is Markdown with LaTeX."""

    id: str
    kind: str
    prompt: str
    marks: float
    label: str = ""
    starter: str = ""
    symbols: tuple[ShownSymbol, ...] = ()
    options: tuple[ShownOption, ...] = ()
    many: bool = False
    find: str = ""  # what a working must arrive at, as it is typed
    sentence: str = ""  # Markdown, with ⟦1⟧ where the first blank is, and so on
    gaps: tuple[ShownGap, ...] = ()

    @property
    def dealt(self) -> list[str]:
        in_gaps = (f"{gap.id}:{option.id}" for gap in self.gaps for option in gap.options)
        return [*(option.id for option in self.options), *in_gaps]

    def options_of(self, gap: ShownGap) -> tuple[ShownOption, ...]:
        return gap.options or self.options


@dataclass(frozen=True)
class WorkedLine:
    """One line of a working, numbered from 1. Blank lines are counted but not listed.

    Until it is checked, a line is only "read", "unreadable" or "words". One that "follows" is
    not true, but is a fair step from a false line. One that is "unchecked" was not decided.
    """

    number: int
    status: LineStatus
    text: str  # as it was typed
    latex: str = ""  # as it was read, unless it is words or unreadable
    message: str = ""  # plain text
    position: int | None = None  # of what is unreadable, from 0 in this line


@dataclass(frozen=True)
class SchemePoint:
    """Something that a written answer should say. The text is Markdown with LaTeX."""

    id: str
    text: str
    marks: float


@dataclass(frozen=True)
class PartHelp:
    """The hints and the worked solution that belong to one part."""

    hints: tuple[str, ...] = ()
    solution: str = ""


@dataclass(frozen=True)
class GivenFile:
    """A file that the student may download, and that their code may read."""

    name: str
    size: int
    digest: str


@dataclass(frozen=True)
class Variant:
    """One drawing of a problem. Only the statement, figures and parts may be shown at once."""

    parameters: Parameters
    statement: str
    parts: tuple[ShownPart, ...]
    hints: tuple[str, ...]
    solution: str
    keys: dict[str, str]
    typeset_keys: dict[str, str] = field(default_factory=dict)  # LaTeX, for typed parts
    explanations: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of keys
    figures: Figures = ()
    solution_figures: Figures = ()
    help: dict[str, PartHelp] = field(default_factory=dict)
    schemes: dict[str, tuple[SchemePoint, ...]] = field(default_factory=dict)  # of prose
    workings: dict[str, tuple[WorkedLine, ...]] = field(default_factory=dict)  # the models
    files: tuple[GivenFile, ...] = ()

    @property
    def dealt(self) -> dict[str, list[str]]:
        return {part.id: part.dealt for part in self.parts}


@dataclass(frozen=True)
class Reading:
    """How typed text is read, as LaTeX; or else why it cannot be, and where, counting from 0."""

    latex: str = ""
    message: str = ""
    position: int | None = None
    lines: tuple[WorkedLine, ...] = ()  # of a working; of code, those with a syntax error


@dataclass(frozen=True)
class CaseDetail:
    """One call in full. Every field is plain text, and `call` is Python that repeats it."""

    call: str
    expected: str
    actual: str = ""
    traceback: str = ""
    printed: str = ""
    astray: str = ""

    @property
    def is_whole(self) -> bool:
        """Whether `call` can be run, and was not shortened for showing."""
        return "..." not in self.call and not self.call.startswith("#")


@dataclass(frozen=True)
class CaseResult:
    """Of the hidden cases, only the smallest that failed has a `detail`."""

    name: str
    group: str
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    detail: CaseDetail | None = None


@dataclass(frozen=True)
class GroupResult:
    """A group earns its `share` of the part's marks if all of its cases pass."""

    name: str
    share: float
    passed: int
    cases: int


@dataclass(frozen=True)
class OwnRun:
    """What some code did with an `input` of its author's own, in plain text. It has no verdict."""

    input: str
    printed: str = ""
    error: str = ""
    line: int | None = None  # of the code, where the error arose


@dataclass(frozen=True)
class Beneath:
    """What a part had before a person marked it, and has again if they take that back."""

    verdict: PartVerdict
    score: Score = 0
    message: str = ""


@dataclass(frozen=True)
class ByHand:
    """Who marked a part, the points of its scheme that they ticked, and their plain text."""

    marker: Literal["student", "staff"]
    ticked: tuple[str, ...] = ()
    comment: str = ""
    beneath: Beneath | None = None  # unless it was only awaiting them


@dataclass(frozen=True)
class Pointer:
    """A line of the student's code to look at. `id` and the Markdown `message` say for what.

    `line` counts from 1 through all of a notebook's code cells. `place` is for a person to read:
    "line 4", or "cell 2, line 1".
    """

    line: int
    place: str
    id: str
    message: str


@dataclass(frozen=True)
class Explanation:
    """Why some code is wrong. It is found after the mark, which never depends on it.

    `pattern` is Markdown that says which results are wrong, and on which inputs. `astray` is plain
    text that goes with the failing case that is shown.
    """

    mistakes: tuple[Diagnosis, ...] = ()
    pointers: Annotated[tuple[Pointer, ...], Meta(max_length=MAX_POINTERS)] = ()
    pattern: str = ""
    astray: str = ""


@dataclass(frozen=True)
class PartGrade:
    """`score` runs from 0 to 1. Mistakes and `notes` are Markdown, and all else plain text."""

    id: str
    verdict: PartVerdict
    score: Score = 0
    message: str = ""
    line: int | None = None
    position: int | None = None
    mistakes: tuple[Diagnosis, ...] = ()
    notes: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    groups: tuple[GroupResult, ...] = ()
    tests: tuple[CaseResult, ...] = ()
    printed: str = ""
    by_hand: ByHand | None = None
    lines: tuple[WorkedLine, ...] = ()  # of a working
    pointers: tuple[Pointer, ...] = ()
    pattern: str = ""

    @property
    def failed_tests(self) -> bool:
        return any(test.status == "failed" for test in self.tests)

    def explained(self, why: Explanation) -> "PartGrade":
        tests = tuple(
            replace(test, detail=replace(test.detail, astray=why.astray)) if test.detail else test
            for test in self.tests
        )
        return replace(
            self, mistakes=why.mistakes, pointers=why.pointers, pattern=why.pattern, tests=tests
        )

    @property
    def unread(self) -> bool:
        """Whether some or all of the answer could not be read, so that a person should look."""
        return "unreadable" in (self.verdict, *(line.status for line in self.lines))


@dataclass(frozen=True)
class Grade:
    """With no mark (unreadable or fault), the score is 0 and only the parts at issue are listed.

    While it is awaiting a person, the score is what the other parts have earned.
    """

    verdict: Verdict
    score: Score = 0
    message: str = ""
    parts: tuple[PartGrade, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[PartGrade], marks: Sequence[float]) -> "Grade":
        # In fractions, so that six parts worth 1/6 each make exactly 1.
        earned = (Fraction(m) * Fraction(part.score) for m, part in zip(marks, parts, strict=True))
        score = float(sum(earned) / sum(map(Fraction, marks)))
        awaits = any(part.verdict == "awaiting" for part in parts)
        return cls("awaiting" if awaits else verdict_of(score), score, parts=tuple(parts))

    @property
    def mistakes(self) -> list[Diagnosis]:
        return [mistake for part in self.parts for mistake in part.mistakes]

    @property
    def pointed_lines(self) -> list[int]:
        lines = dict.fromkeys(pointer.line for part in self.parts for pointer in part.pointers)
        return sorted(list(lines)[:MAX_POINTERS])

    @property
    def can_be_explained(self) -> bool:
        return any(part.failed_tests for part in self.parts)

    def explained(self, by_part: Mapping[str, Explanation]) -> "Grade":
        """The same marks. A later explanation of a part replaces an earlier one."""
        parts = (p.explained(by_part[p.id]) if p.id in by_part else p for p in self.parts)
        return replace(self, parts=tuple(parts))
