"""Where in a formula the reader is: what `meaning` shares with `terms` and `calls`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.tree import Length, Node, Syntax, make
from gradrill_graders.verdicts import Unreadable

Read = Callable[[Syntax], Node]
Doubt = tuple[str, int]  # what could be read in several ways, and where
Option = TypeVar("Option")


@dataclass(frozen=True)
class Dialect:
    """Conventions on which writers differ."""

    numpy: bool = False  # A * B is entry by entry, even for square matrices
    broadcasts: bool = False  # and so is a matrix * a vector
    flat_rows: bool = False  # X_i is a row, though x_i is still a column
    blocks: bool = False  # [A B] is two blocks side by side
    implied_identity: bool = False  # A + λ is A + λI
    implied_brackets: bool = False  # 1/a + 1 is 1/(a + 1), and a sum takes all later terms
    # For a working, whose steps are given the benefit of the doubt.
    chosen: Mapping[Doubt, int] = field(default_factory=dict)  # if it is not the first option
    doubts: dict[Doubt, int] = field(default_factory=dict)  # is told how many options each has
    ranges: Mapping[str, Length] = field(default_factory=dict)  # of the indices of other sides


class Scope:
    def __init__(self, vocabulary: Vocabulary, dialect: Dialect):
        self.vocabulary, self.dialect = vocabulary, dialect
        self.nesting = 0
        self.bound: list[str] = []  # the indices of the sums around what is being read
        self.entrywise = False  # inside diag or sum, where p(1-p) of a vector is entry by entry
        self.arguments: dict[str, Node] = {}  # inside a function that the answer defines
        self.random = False  # inside E or Var

    def choose(self, what: str, position: int, options: Sequence[Option]) -> Option:
        self.dialect.doubts[what, position] = len(options)
        return options[self.dialect.chosen.get((what, position), 0) % len(options)]

    @contextmanager
    def averaging(self, random: bool = True) -> Iterator[None]:
        before, self.random = self.random, random
        yield
        self.random = before

    @contextmanager
    def deeper(self, syntax: Syntax) -> Iterator[None]:
        self.nesting += 1
        if self.nesting > 2 * limits.MAX_NESTING:
            raise Unreadable(limits.TOO_DEEP, position=syntax.position)
        yield
        self.nesting -= 1

    @contextmanager
    def binding(self, letters: str | None) -> Iterator[None]:
        """Inside a sum over these indices, or else over the entries of an array."""
        before = self.bound, self.entrywise
        self.bound, self.entrywise = [*self.bound, *(letters or "")], letters is None
        yield
        self.bound, self.entrywise = before

    @contextmanager
    def applying(self, parameter: str, argument: Node) -> Iterator[None]:
        before = self.arguments
        self.arguments = {parameter: argument}
        with self.binding(None):
            yield
        self.arguments = before

    def name(self, name: str, position: int) -> Node:
        vocabulary = self.vocabulary
        if node := self.arguments.get(name) or vocabulary.local.get(name):
            return node
        if name not in vocabulary.extents:
            raise Unreadable(f"{name} needs an index, as in {name}_i.", position=position)
        return make("name", position, text=name, extent=vocabulary.extents[name], variable=True)

    def small_print(self, subscript: Syntax) -> Node:
        """A subscript that is a value: the base of a logarithm, a size or the order of a norm."""
        text, position = subscript.text, subscript.position
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
            return make("number", position, text=text)
        if text in self.vocabulary.spellings:
            return self.name(self.vocabulary.spellings[text], position)
        if text == "e":
            return make("constant", position, text=text)
        raise Unreadable(
            "This subscript must be a number or one of the symbols.", position=position
        )
