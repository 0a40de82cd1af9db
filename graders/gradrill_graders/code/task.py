"""A coding exercise, as a problem file declares it."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator

from gradrill_graders.code.calls import Call
from gradrill_graders.code.cells import files_in, joined
from gradrill_graders.code.comparison import TOLERANCE, Comparator
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.modules import homes_of
from gradrill_graders.code.sampling import CHANCE
from gradrill_graders.code.scoring import Measure, Scale
from gradrill_graders.code.standins import from_solution
from gradrill_graders.code.starter import starter_from
from gradrill_graders.flaws import current_line
from gradrill_graders.jobs import MAX_SUBMISSION_SECONDS
from gradrill_graders.sandbox.libraries import LIBRARIES, pip_name
from gradrill_graders.verdicts import Diagnosis

DrawCases = Callable[[Generator], Iterable[Call]]
DrawScored = Callable[[Generator], Iterable[tuple[Call, Any]]]
Edit = dict[str, str]

_USUAL_SECONDS_IN_ALL = 12.0
_LEAST_DRAWS = 500
_LEAST_WITHIN = 3  # as the same program's time can double from one run to the next
_RANDOM_RULE = (
    "Some tests call it many times, and compare the spread of its results with ours. The chance "
    f"that a right answer fails any of them is at most 1 in {1 / CHANCE:,.0f}."
)
_TOLERANCE_RULE = (
    f"Each result must be right to within $10^{{{np.log10(TOLERANCE):g}}}$ of its largest expected "
    "magnitude."
)
_FROM_THE_SOLUTION = "\0"  # as an empty starter asks for an empty editor


def each(old: str, *new: str) -> list[Edit]:
    """One edit for each way of replacing the same text."""
    return [{old: text} for text in new]


@dataclass(frozen=True)
class Group:
    name: str
    weight: int
    draw: DrawCases
    rule: str = ""  # how it is marked, if that is not the usual way
    within: float | None = None  # times the solution's processor time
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

    A reference may be a class. It may also be just a name, and is then the solution's own.
    `solution` is the model answer, and the text that mistakes edit. Unless a `starter` is given, it
    is the solution's imports, signatures and docstrings. The optional hooks are:

    - `compare(result, expected, *arguments)`, where right answers are not unique. It is called
      once shapes are known to match, and returns the property that fails, or None.
    - `canonical(result, *arguments)`, which goes with it: arrays that are the same for any two
      programs that differ only in the freedoms allowed, even when both are wrong.
    - `stages(*arguments)`, for a run in steps: a name and a call for each step in turn.

    Where a Call cannot say enough, `harness` is Python that defines `functions` in terms of what
    the student `defines`: names, each with its parameters. `forbidden` lists library functions,
    by their full names, that would do the exercise for them.
    """

    kind: ClassVar[str] = "code"

    functions: Sequence[Any]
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
    loops: bool = True

    homes: dict[str, str] = field(default_factory=dict, init=False)  # if it has several files
    line: int | None = field(default_factory=current_line, init=False)
    equivalents: list[str] = field(default_factory=list, init=False)
    groups: list[Group] = field(default_factory=list, init=False)
    bugs: list[Bug] = field(default_factory=list, init=False)
    alternatives: dict[str, str] = field(default_factory=dict, init=False)
    examples: tuple[Call, ...] = field(default=(), init=False)

    def __post_init__(self) -> None:
        self.solution = _tidy(self.solution)
        self.functions = [
            from_solution(given, self.solution) if isinstance(given, str) else given
            for given in self.functions
        ]
        by_pip_name = {pip_name(library): library for library in LIBRARIES}
        self.libraries = [by_pip_name.get(name, name) for name in self.libraries]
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
        if self.files:
            self.homes = homes_of(self.defines, Listing(self.solution).statements)
        if self.starter == _FROM_THE_SOLUTION:
            self.starter = self._outline()
        self.starter = _tidy(self.starter)

    @property
    def files(self) -> dict[str, str]:
        """The solution's, by name, if it has several."""
        return {name: text for name, text in files_in(self.solution).items() if name}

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
        """What may be imported and called, and what is accepted, as Markdown for the statement."""
        allowed = [f"`{name}`" for name in dict.fromkeys(["numpy", *self.libraries])]
        rules = [f"You may import {', '.join(allowed)} and Python's standard library."]
        if self.forbidden:
            banned = _listed(self.forbidden, "or")
            rules.append(f"Your answer may not call {banned}, though your own checks of it may.")
        if not self.loops:
            rules.append(
                "It may have no loops: no `for` or `while`, no comprehension, and nothing that "
                "stands in for one, such as `map`, recursion or `np.vectorize`."
            )
        if self.files:
            rules.append(
                f"Your answer is in {_listed(self.files, 'and')}. In the editor, each file starts "
                "at its `# %% file:` line."
            )
        given = (value for call in self.examples for value in call.arguments)
        if not self.harness and any(isinstance(value, np.ndarray) for value in given):
            rules.append("You may overwrite the arguments.")
        unusual = list(dict.fromkeys(group.rule for group in self.groups if group.rule))
        results = (array for call in self.examples for array in call.outputs.values())
        if not unusual and not self.compare and any(array.dtype.kind == "f" for array in results):
            rules.append(_TOLERANCE_RULE)
        return " ".join([*rules, *unusual])

    def call(self, name: str, *arguments: Any) -> Call:
        """A case for one of `functions`, by its name."""
        for function in self.functions:
            if function.__name__ == name:
                return Call(function, *arguments)
        raise ValueError(f"{name} is not one of `functions`.")

    def cases(self, name: str, weight: int = 1) -> Callable[[DrawCases], DrawCases]:
        """Declares a group of hidden cases, which scores all or nothing."""

        def declare(draw: DrawCases) -> DrawCases:
            self.groups.append(Group(name, weight, draw))
            return draw

        return declare

    def scored_cases(
        self, name: str, measure: Measure, *, zero: float, full: float, weight: int = 1
    ) -> Callable[[DrawScored], DrawScored]:
        """Declares cases that are marked on a scale. Each is a call and its held-out truth.

        The judge works out `measure(result, truth)`. The group earns the mean of its cases' marks.
        """
        scale = Scale(measure, zero, full)
        rule = f"“{name}” is marked on a scale, from nothing at {zero:g} to full marks at {full:g}."

        def declare(draw: DrawScored) -> DrawScored:
            def scored(rng: Generator) -> Iterator[Call]:
                for case in draw(rng):
                    if not isinstance(case, tuple) or not isinstance(case[0], Call):
                        raise TypeError(f"“{name}” must `yield call, truth` for each case.")
                    call, truth = case
                    yield call.with_arguments(call.arguments, scale=scale, truth=np.array(truth))

            self.groups.append(Group(name, weight, scored, rule))
            return draw

        return declare

    def random_cases(
        self, name: str, *, draws: int = 4000, weight: int = 1
    ) -> Callable[[DrawCases], DrawCases]:
        """Declares cases whose results, over many draws, must be spread as the reference's are."""
        if draws < _LEAST_DRAWS:
            raise ValueError(f"It takes at least {_LEAST_DRAWS} draws to tell anything.")

        def declare(draw: DrawCases) -> DrawCases:
            def repeated(rng: Generator) -> Iterator[Call]:
                calls = list(draw(rng))
                for call in calls:
                    chance = CHANCE / len(self.groups) / len(calls)
                    yield call.with_arguments(call.arguments, draws=draws, chance=chance)

            self.groups.append(Group(name, weight, repeated, _RANDOM_RULE))
            return draw

        return declare

    def timed_cases(
        self, name: str, *, within: float = 10, weight: int = 1
    ) -> Callable[[DrawCases], DrawCases]:
        """Declares cases that may take at most `within` times as long as the solution does."""
        if not within >= _LEAST_WITHIN:
            raise ValueError(f"`within` must be at least {_LEAST_WITHIN}, or luck would decide.")
        rule = f"In “{name}”, it may take up to {within:g} times the processor time that ours does."

        def declare(draw: DrawCases) -> DrawCases:
            self.groups.append(Group(name, weight, draw, rule, within))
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

    def _outline(self) -> str:
        if not self.files:
            return starter_from(self.solution, self.defines)
        outlines = {}
        for file, text in self.files.items():
            own = {name: p for name, p in self.defines.items() if f"{self.homes[name]}.py" == file}
            outlines[file] = starter_from(text, own)
        return joined(outlines)

    def _edited(self, id: str, edit: Edit) -> str:
        source = self.solution
        for old, new in edit.items():
            if (found := source.count(old)) != 1:
                raise ValueError(f"Mistake {id} edits {old!r}, which occurs {found} times.")
            source = source.replace(old, new)
        return source


def _listed(names: Iterable[str], conjunction: str) -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _tidy(source: str) -> str:
    return dedent(source).strip() + "\n"
