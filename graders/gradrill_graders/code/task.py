"""A coding exercise, as a problem file declares it."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import Any, ClassVar, Self

from numpy.random import Generator

from gradrill_graders.code.calls import Call
from gradrill_graders.code.comparison import Comparator
from gradrill_graders.sandbox.libraries import LIBRARIES
from gradrill_graders.verdicts import Diagnosis

DrawCases = Callable[[Generator], Iterable[Call]]
Edit = dict[str, str]


def each(old: str, *new: str) -> list[Edit]:
    """One edit for each way of replacing the same text."""
    return [{old: text} for text in new]


@dataclass(frozen=True)
class Group:
    name: str
    weight: int
    draw: DrawCases


@dataclass(frozen=True)
class Bug:
    """A named mistake, with one wrong solution for each way of making it."""

    diagnosis: Diagnosis
    sources: tuple[str, ...]
    fits: Callable[..., bool] | None
    only_when: Callable[..., object] | None

    @cached_property
    def programs(self) -> list[dict[str, Any]]:
        namespaces: list[dict[str, Any]] = [{} for _ in self.sources]
        for source, namespace in zip(self.sources, namespaces, strict=True):
            exec(source, namespace)
        return namespaces


@dataclass
class Code:
    """The answer is Python that defines `functions`, which are given here as their references.

    `solution` is the model answer, and the text that mistakes edit. The optional hooks are:

    - `compare(result, expected, *arguments)`, where right answers are not unique. It is called
      once shapes are known to match, and returns the property that fails, or None.
    - `canonical(result, *arguments)`, which goes with it: arrays that are the same for any two
      programs that differ only in the freedoms allowed, even when both are wrong.
    - `stages(*arguments)`, for a run in steps: a name and a call for each step in turn.
    """

    kind: ClassVar[str] = "code"

    functions: Sequence[Callable[..., Any]]
    starter: str
    solution: str
    libraries: Sequence[str] = ("numpy",)
    seconds: float = 2
    compare: Comparator | None = None
    canonical: Callable[..., Sequence[Any]] | None = None
    stages: Callable[..., Iterable[tuple[str, Call]]] | None = None

    groups: list[Group] = field(default_factory=list, init=False)
    bugs: list[Bug] = field(default_factory=list, init=False)
    alternatives: dict[str, str] = field(default_factory=dict, init=False)
    examples: tuple[Call, ...] = field(default=(), init=False)

    def __post_init__(self) -> None:
        self.starter, self.solution = _tidy(self.starter), _tidy(self.solution)
        if unknown := set(self.libraries) - set(LIBRARIES):
            raise ValueError(f"No library {min(unknown)}: choose from {', '.join(LIBRARIES)}.")

    def cases(self, name: str, weight: int = 1) -> Callable[[DrawCases], DrawCases]:
        """Declares a group of hidden cases, which scores all or nothing."""

        def declare(draw: DrawCases) -> DrawCases:
            self.groups.append(Group(name, weight, draw))
            return draw

        return declare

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
