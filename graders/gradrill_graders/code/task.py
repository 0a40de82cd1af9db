"""A coding exercise, as a problem file declares it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any, ClassVar, Self

from numpy.random import Generator

from gradrill_graders.code.calls import Call
from gradrill_graders.code.comparison import Comparator
from gradrill_graders.code.starter import starter_from
from gradrill_graders.flaws import current_line
from gradrill_graders.jobs import MAX_SUBMISSION_SECONDS
from gradrill_graders.sandbox.libraries import LIBRARIES
from gradrill_graders.verdicts import Diagnosis

DrawCases = Callable[[Generator], Iterable[Call]]
Edit = dict[str, str]

_USUAL_SECONDS_IN_ALL = 12.0
_FROM_THE_SOLUTION = "\0"  # as an empty starter asks for an empty editor


def each(old: str, *new: str) -> list[Edit]:
    """One edit for each way of replacing the same text."""
    return [{old: text} for text in new]


@dataclass(frozen=True)
class Group:
    name: str
    weight: int
    draw: DrawCases
    line: int | None = field(default_factory=current_line)


@dataclass(frozen=True)
class Bug:
    """A named mistake, with one wrong solution for each way of making it."""

    diagnosis: Diagnosis
    sources: tuple[str, ...]
    fits: Callable[..., bool] | None
    only_when: Callable[..., object] | None
    line: int | None = field(default_factory=current_line)


@dataclass(eq=False)
class Code:
    """The answer is Python that defines `functions`, which are given here as their references.

    `solution` is the model answer, and the text that mistakes edit. Unless a `starter` is given, it
    is the solution's imports, signatures and docstrings. The optional hooks are:

    - `compare(result, expected, *arguments)`, where right answers are not unique. It is called
      once shapes are known to match, and returns the property that fails, or None.
    - `canonical(result, *arguments)`, which goes with it: arrays that are the same for any two
      programs that differ only in the freedoms allowed, even when both are wrong.
    - `stages(*arguments)`, for a run in steps: a name and a call for each step in turn.

    For an answer such as a class, `harness` is Python that defines `functions` in terms of what
    the student `defines`: names, each with its parameters. `forbidden` lists library functions,
    by their full names, that would do the exercise for them.
    """

    kind: ClassVar[str] = "code"

    functions: Sequence[Callable[..., Any]]
    starter: str = _FROM_THE_SOLUTION
    solution: str = ""
    libraries: Sequence[str] = ("numpy",)
    seconds: float = 2
    compare: Comparator | None = None
    canonical: Callable[..., Sequence[Any]] | None = None
    stages: Callable[..., Iterable[tuple[str, Call]]] | None = None
    harness: str = ""
    defines: Mapping[str, Sequence[str]] = field(default_factory=dict)
    forbidden: Sequence[str] = ()

    line: int | None = field(default_factory=current_line, init=False)
    equivalents: list[str] = field(default_factory=list, init=False)
    groups: list[Group] = field(default_factory=list, init=False)
    bugs: list[Bug] = field(default_factory=list, init=False)
    alternatives: dict[str, str] = field(default_factory=dict, init=False)
    examples: tuple[Call, ...] = field(default=(), init=False)

    def __post_init__(self) -> None:
        if not self.solution:
            raise ValueError("Code needs a `solution`.")
        self.solution = _tidy(self.solution)
        if unknown := set(self.libraries) - set(LIBRARIES):
            raise ValueError(f"No library {min(unknown)}: choose from {', '.join(LIBRARIES)}.")
        if not 0 < self.seconds <= MAX_SUBMISSION_SECONDS:
            raise ValueError(f"A case may be given up to {MAX_SUBMISSION_SECONDS:g} seconds.")
        if bool(self.harness) != bool(self.defines):
            raise ValueError("`harness` goes together with `defines`.")
        self.harness = self.harness and _tidy(self.harness)
        self.defines = self.defines or {
            function.__name__: list(inspect.signature(function).parameters)
            for function in self.functions
        }
        if self.starter == _FROM_THE_SOLUTION:
            self.starter = starter_from(self.solution, self.defines)
        self.starter = _tidy(self.starter)

    @property
    def key_text(self) -> str:
        return self.solution

    @property
    def seconds_in_all(self) -> float:
        """For all the cases together."""
        is_long = self.seconds > _USUAL_SECONDS_IN_ALL
        return MAX_SUBMISSION_SECONDS if is_long else _USUAL_SECONDS_IN_ALL

    @property
    def rules(self) -> str:
        """What may be imported and called, as Markdown for the statement."""
        allowed = [f"`{name}`" for name in dict.fromkeys(["numpy", *self.libraries])]
        rules = f"You may import {', '.join(allowed)} and Python's standard library."
        if not self.forbidden:
            return rules
        *others, last = (f"`{name}`" for name in self.forbidden)
        banned = f"{', '.join(others)} or {last}" if others else last
        return f"{rules} Your answer may not call {banned}, though your own checks of it may."

    def cases(self, name: str, weight: int = 1) -> Callable[[DrawCases], DrawCases]:
        """Declares a group of hidden cases, which scores all or nothing."""

        def declare(draw: DrawCases) -> DrawCases:
            self.groups.append(Group(name, weight, draw))
            return draw

        return declare

    def case_table(
        self, name: str, make: Callable[..., Call], rows: Sequence[Sequence[Any]], weight: int = 1
    ) -> None:
        """Declares a group with one case for each row, which is `make(rng, *row)`."""
        self.cases(name, weight)(lambda rng: (make(rng, *row) for row in rows))

    def alternative(self, style: str, source: str) -> None:
        """Declares another correct solution."""
        self.alternatives[style] = _tidy(source)

    def mistake(
        self,
        id: str,
        message: str,
        *edits: Edit,
        fits: Callable[..., bool] | None = None,
        only_when: Callable[..., object] | None = None,
    ) -> None:
        """Declares a named mistake. Each edit, `{old: new}`, turns `solution` into a wrong one.

        It is named when the student's results match one of those on every case, and of several
        that match, the first wins. Where programs with the mistake differ among themselves, give:

        - `only_when(*arguments)`, if they are right on every case for which it is false; or
        - `fits(result, expected, *arguments)`, to decide each case. `result` may be a `Failure`.
        """
        sources = tuple(self._edited(id, edit) for edit in edits)
        self.bugs.append(Bug(Diagnosis(id, message), sources, fits, only_when))

    def equivalent(self, mutated: str, why: str) -> None:
        """Declares that a mutant of `solution`, known by its changed text, is right as well."""
        self.equivalents.append(mutated)

    def with_examples(self, *examples: Call) -> Self:
        """The exercise for one variant, whose statement works these calls."""
        variant = copy(self)
        variant.examples = examples
        return variant

    def _edited(self, id: str, edit: Edit) -> str:
        source = self.solution
        for old, new in edit.items():
            if (found := source.count(old)) != 1:
                raise ValueError(f"Mistake {id} edits {old!r}, which occurs {found} times.")
            source = source.replace(old, new)
        return source


def _tidy(source: str) -> str:
    return dedent(source).strip() + "\n"
