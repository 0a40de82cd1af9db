"""Which top-level statements the functions that were asked for need.

A statement is needed if it sets or changes a name that they use, or that another needed statement
uses. A statement that calls them is trying the answer out, not building it, so it counts only
where nothing before it has set that name.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gradrill_graders.code.names import ANY, Effects
from gradrill_graders.code.statements import Statement


class _Change(NamedTuple):
    """How a statement bears on a name. If it fails, a name that it `sets` has no value to trust."""

    place: int
    how: Literal["sets", "touches", "overrides"]


@dataclass
class Need:
    """The names for whose sake a statement is run."""

    sets: set[str] = field(default_factory=set)
    touches: set[str] = field(default_factory=set)  # data that it may change
    overrides: set[str] = field(default_factory=set)  # functions and modules that it may change


@dataclass(frozen=True)
class Needs:
    statements: dict[Statement, Need] = field(default_factory=dict)
    called: set[str] = field(default_factory=set)  # names that must hold a function or a class
    trials: set[Statement] = field(default_factory=set)  # they call the answer, and leave it be


def needs_of(asked: Collection[str], statements: Sequence[Statement]) -> Needs:
    functions = _Functions(statements)
    callers = functions.callers_of(asked)
    trials = {found for found in statements if not callers.isdisjoint(found.names.now.calls)}
    changes = _changes(asked, statements, functions, trials)
    needed: dict[Statement, Need] = {}
    called = set(asked)
    # Each name, with the place at which it is read. A function may read it at any time.
    wanted: list[tuple[str, int | None]] = [(ANY, None), *((n, len(statements)) for n in asked)]
    followed: dict[str, set[int | None]] = defaultdict(set)
    while wanted:
        name, reader = wanted.pop()
        if None in followed[name]:
            continue
        end = len(changes[name]) if reader is None else bisect_left(changes[name], (reader,))
        for place, how in (changes[name][index] for index in reversed(range(end))):
            if reader is not None and place in followed[name]:
                break
            followed[name].add(place)
            names = (statement := statements[place]).names
            if statement not in needed:
                wanted += [(read, place) for read in names.now.reads]
                wanted += [(read, None) for read in names.later.reads]
                called |= names.later.calls
            getattr(needed.setdefault(statement, Need()), how).add(name)
            if reader is not None and how == "sets" and name in names.replaces:
                break
        if reader is None:
            followed[name].add(None)
    idle = {trial for trial in trials if followed.keys().isdisjoint(trial.names.now.changes)}
    return Needs(needed, called, idle - needed.keys())


def _changes(
    asked: Collection[str],
    statements: Sequence[Statement],
    functions: "_Functions",
    trials: set[Statement],
) -> dict[str, list[_Change]]:
    changes: dict[str, list[_Change]] = defaultdict(list)
    defined, imported = {ANY}, set[str]()
    for place, statement in enumerate(statements):
        names, is_trial = statement.names, statement in trials
        certain = names.now.sets | names.now.fills
        possible = names.now.touches | (set() if is_trial else functions.changed_by(names.now))
        for name in certain | (possible - imported):
            if is_trial and changes[name]:
                continue
            if name in asked and name in defined and name in names.imported:
                continue  # a library's function of the same name, to check the answer against
            if name not in names.defines and (name in defined or name in imported):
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
