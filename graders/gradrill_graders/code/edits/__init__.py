"""Small edits of a program. One set serves three ends.

Made to a student's program, they find the faulty line. Made to the model solution, they give
mistakes that nobody listed, and the publishing check's mutants.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise, takewhile

from gradrill_graders.code.edits import borrowings, calls, formulas, idioms, kinds, omissions, steps
from gradrill_graders.code.edits.classics import classics, hazards
from gradrill_graders.code.edits.sites import (
    BASIC,
    COMMON,
    PLAUSIBLE,
    RARE,
    Change,
    Site,
    Text,
    sites,
)
from gradrill_graders.code.messages import Sort
from gradrill_graders.reports import MAX_POINTERS
from gradrill_graders.verdicts import Diagnosis

__all__ = [
    "BASIC",
    "COMMON",
    "PLAUSIBLE",
    "RARE",
    "Edit",
    "classics_of",
    "difference",
    "edits_of",
    "hazards_of",
    "kinds",
]

_WORDS = re.compile(r"\w+|\s+|.")
_OPERATORS = (
    formulas.operators,
    formulas.constants,
    calls.axes,
    calls.functions,
    formulas.operands,
    formulas.outside_a_call,
    formulas.variables,
    formulas.orders,
    formulas.indices,
    formulas.windows,
    calls.calls,
    steps.statements,
    steps.places,
    omissions.omissions,
    idioms.products,
    idioms.reductions,
    idioms.matrices,
    idioms.uncalled,
    borrowings.borrowings,
)
_BASIC_OPERATORS = _OPERATORS[:4]

Splice = tuple[int, int, str]  # from one byte up to another, and the new text


@dataclass(frozen=True, slots=True)
class Edit:
    """`lines` are those to point to, and `statement` is the first line of the one it is in.

    A step that is missing after a statement could as well go on the lines of `later`.
    """

    kind: Diagnosis
    rank: int
    splices: tuple[Splice, ...]
    lines: tuple[int, ...]
    statement: int
    later: tuple[int, ...] = ()

    def made_to(self, source: str, *others: "Edit") -> str | None:
        """None if the edits overlap."""
        splices = sorted(splice for edit in (self, *others) for splice in edit.splices)
        if any(first[1] > second[0] for first, second in pairwise(splices)):
            return None
        text = source.encode()
        for start, end, new in reversed(splices):
            text = text[:start] + new.encode() + text[end:]
        return text.decode()


def edits_of(
    source: str,
    sorts: Mapping[str, Sort] | None = None,
    up_to: int = RARE,
    more: Callable[[], bool] = lambda: True,
) -> list[Edit]:
    """The likeliest first. `sorts` says what the variables hold, and `more` whether to go on."""
    text = Text(source)
    found: dict[tuple[Splice, ...], Edit] = {}
    habits: dict[Hashable, list[Edit]] = defaultdict(list)
    for site in takewhile(lambda _: more(), sites(source, sorts or {})):
        for operator in _OPERATORS if up_to > BASIC else _BASIC_OPERATORS:
            for kind, rank, start, end, new, habit, lines in operator(site):
                splices = ((start, end, new),)
                if rank > up_to or text.bytes[start:end] == new.encode():
                    continue
                if splices in found and found[splices].rank <= rank:
                    continue
                lines = lines or (bisect_right(text.starts, start) - 1,)
                later = site.next_use(start, end) if kind is kinds.MISSING_STEP else ()
                edit = Edit(kind, rank, splices, lines, site.statement.lineno, later)
                found[splices] = edit
                if habit and rank < RARE:
                    habits[habit].append(edit)
    for alike in habits.values():
        for edit in _habitual(alike):
            if edit.rank <= up_to:
                found.setdefault(edit.splices, edit)
    return sorted(found.values(), key=lambda edit: edit.rank)


def classics_of(source: str) -> list[Edit]:
    """The well-known mistakes that a right program leaves room for: once, and then throughout."""
    edits = _unplaced(source, classics)
    places: dict[Diagnosis, dict[int, Splice]] = defaultdict(dict)
    for edit in edits:
        places[edit.kind].setdefault(edit.splices[0][0], edit.splices[0])
    throughout = (Edit(k, COMMON, (*at.values(),), (), 0) for k, at in places.items())
    return [edit for edit in dict.fromkeys([*edits, *throughout]) if edit.made_to(source)]


def hazards_of(source: str) -> list[Edit]:
    """The ways in which a right program could be made to leave a float's range."""
    return _unplaced(source, hazards)


def _unplaced(source: str, operator: Callable[[Site], Iterator[Change]]) -> list[Edit]:
    """Edits of the model solution, which have no line to point to."""
    return [
        Edit(kind, rank, ((start, end, new),), (), 0)
        for site in sites(source, {})
        for kind, rank, start, end, new, *_ in operator(site)
    ]


def difference(source: str, changed: str, kind: Diagnosis) -> Edit:
    """The edit that an author made by hand."""
    old, new = (_WORDS.findall(text) for text in (source, changed))
    starts = [0, *accumulate(len(word.encode()) for word in old)]
    splices = tuple(
        (starts[start], starts[end], "".join(new[first:last]))
        for what, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if what != "equal"
    )
    return Edit(kind, COMMON, splices, (), 0)


def _habitual(alike: list[Edit]) -> Iterator[Edit]:
    """The same slip twice in a row, all along a line, on neighbouring lines, or everywhere."""
    if len(alike) < 2:
        return
    on_line: dict[int, list[Edit]] = defaultdict(list)
    for edit in alike:
        on_line[edit.lines[0]].append(edit)
    neighbours = [[*on_line[n], *on_line[n + 1]] for n in on_line if n + 1 in on_line]
    pairs = (pair for edits in on_line.values() if len(edits) > 2 for pair in pairwise(edits))
    for group in (*on_line.values(), *neighbours, alike, *pairs):
        lines = tuple(sorted({edit.lines[0] for edit in group}))
        splices = tuple(sorted(edit.splices[0] for edit in group))
        apart = all(first[1] <= second[0] for first, second in pairwise(splices))
        if len(group) > 1 and len(lines) <= MAX_POINTERS and apart:
            rank = max(edit.rank for edit in group) + 1
            yield Edit(group[0].kind, rank, splices, lines, group[0].statement)
