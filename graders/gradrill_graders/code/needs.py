"""Which top-level statements the functions that were asked for need.

A statement is needed if it sets or changes a name that they use, or that another needed statement
uses. It is needed for sure if it gives that name its value. If it only may change the value, as a
method call may, then it and all that is run for its sake are in doubt, and are given little time.

A trial is a statement that calls the answer, such as a self-check or a training loop. It is always
in doubt, unless it is the first to set the name, and what the answer changes does not count.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gradrill_graders.code.names import ANY, Effects
from gradrill_graders.code.statements import Statement


class _Change(NamedTuple):
    place: int
    how: Literal["sets", "touches", "overrides"]


@dataclass
class Need:
    """The names for whose sake a statement is run, by what it means for them if it fails."""

    sets: set[str] = field(default_factory=set)  # they have no value to trust
    touches: set[str] = field(default_factory=set)  # they may lack something
    overrides: set[str] = field(default_factory=set)  # they are as good as they were


@dataclass
class Needs:
    statements: dict[Statement, Need] = field(default_factory=dict)
    sure: set[Statement] = field(default_factory=set)
    trials: set[Statement] = field(default_factory=set)
    called: set[str] = field(default_factory=set)  # names that must hold a function or a class


def needs_of(asked: Collection[str], statements: Sequence[Statement]) -> Needs:
    functions = _Functions(statements)
    callers = functions.callers_of(asked)
    trials = {found for found in statements if not callers.isdisjoint(found.names.now.calls)}
    search = _Search(statements, _changes(asked, statements, functions, trials))
    search.follow([(ANY, None), *((name, len(statements)) for name in asked)], {"sets"})
    sure = {statements[place] for place in search.followed}
    for place in list(search.needs):
        search.follow(search.reads_of(place), {"sets", "touches", "overrides"})
    needed = {statements[place]: search.needs[place] for place in sorted(search.needs)}
    called = {name for statement in needed for name in statement.names.later.calls}
    return Needs(needed, sure, trials, called | set(asked))


# A name, and the place of the statement that reads it. A function may read it at any time: None.
_Read = tuple[str, int | None]


class _Search:
    """Goes back from each name that is read to the statements that bear on it."""

    def __init__(self, statements: Sequence[Statement], changes: dict[str, list[_Change]]) -> None:
        self.needs: dict[int, Need] = defaultdict(Need)
        self.followed: set[int] = set()
        self._statements, self._changes = statements, changes
        self._seen: set[_Read] = set()

    def follow(self, reads: list[_Read], ways: set[str]) -> None:
        """What a statement reads is followed in turn if it bears on a name in one of these ways."""
        while reads:
            name, reader = reads.pop()
            for place, how in self._bearing_on(name, reader):
                getattr(self.needs[place], how).add(name)
                if how in ways:
                    reads += self.reads_of(place)

    def reads_of(self, place: int) -> list[_Read]:
        """Nothing, if they have been given before."""
        if place in self.followed:
            return []
        self.followed.add(place)
        names = self._statements[place].names
        return [*((n, place) for n in names.now.reads), *((n, None) for n in names.later.reads)]

    def _bearing_on(self, name: str, reader: int | None) -> Iterator[_Change]:
        changes = self._changes[name]
        if (name, None) in self._seen:
            return
        if reader is None:
            self._seen.add((name, None))
            yield from changes
            return
        for index in reversed(range(bisect_left(changes, (reader,)))):
            place, how = changes[index]
            if (name, place) in self._seen:
                return
            self._seen.add((name, place))
            yield changes[index]
            if how == "sets" and name in self._statements[place].names.replaces:
                return


def _changes(
    asked: Collection[str],
    statements: Sequence[Statement],
    functions: "_Functions",
    trials: set[Statement],
) -> dict[str, list[_Change]]:
    changes: dict[str, list[_Change]] = defaultdict(list)
    defined, imported, aliases = {ANY}, set[str](), dict[str, str]()
    for place, statement in enumerate(statements):
        names, is_trial = statement.names, statement in trials
        aliases |= names.aliases
        certain = names.now.sets | names.now.fills
        possible = names.now.touches | (set() if is_trial else functions.changed_by(names.now))
        possible |= {aliases[name] for name in possible | names.now.fills if name in aliases}
        for name in certain | (possible - imported):
            is_code = name in defined or name in imported
            if name in asked and name in defined and name in names.imported:
                continue  # a library's function of the same name, to check the answer against
            if name not in names.defines and (is_code or (is_trial and changes[name])):
                changes[name].append(_Change(place, "overrides"))
            else:
                changes[name].append(_Change(place, "sets" if name in certain else "touches"))
        defined |= names.defines
        imported |= names.imported
    return changes


class _Functions:
    """What calling each of the file's own functions and classes may do."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._effects: dict[str, list[Effects]] = defaultdict(list)
        self._callees: dict[str, set[str]] = defaultdict(set)
        self._callers: dict[str, set[str]] = defaultdict(set)
        self._changing_arguments: set[str] = set()
        for names in (statement.names for statement in statements):
            for name in names.defines or names.replaces:
                self._effects[name].append(names.later)
                self._callees[name] |= names.later.calls
                for callee in names.later.calls:
                    self._callers[callee].add(name)
                if names.changes_arguments:
                    self._changing_arguments.add(name)

    def callers_of(self, functions: Iterable[str]) -> set[str]:
        return _reached(functions, self._callers)

    def changed_by(self, caller: Effects) -> set[str]:
        changed = set(self._handed_over(caller))
        for name in _reached(caller.calls, self._callees):
            for inner in self._effects.get(name, ()):
                changed.update(inner.changes, self._handed_over(inner))
        return changed

    def _handed_over(self, effects: Effects) -> Iterator[str]:
        return (name for function, name in effects.hands if function in self._changing_arguments)


def _reached(starts: Iterable[str], links: dict[str, set[str]]) -> set[str]:
    reached = set(starts)
    waiting = list(reached)
    while waiting:
        fresh = links.get(waiting.pop(), set()) - reached
        reached |= fresh
        waiting += fresh
    return reached
