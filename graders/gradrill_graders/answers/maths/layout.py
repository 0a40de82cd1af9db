"""Pairs brackets and bars, and turns the spacing of a typed matrix into separators.

A bar closes the innermost open bar if something complete stands before it, and opens otherwise.

In a matrix, a line break ends a row and, in a row that has no commas, a space ends an entry. As
in MATLAB, `1 -2` is two entries and `1 - 2` is one. A factor in front of a list stays a factor.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.verdicts import Unreadable

_PARTNERS = dict(zip("([{⟦⌊⌈⟨|‖", ")]}⟧⌋⌉⟩|‖", strict=True))
_FULL_LINE = 58  # NumPy breaks a line before column 75
_MATRICES = ("I", "eye", "diag", "ones", "zeros", "inv")
_SEPARATORS = ("COMMA", "SEMICOLON")
_ENDS = ("NUMBER", "NAME", "CONSTANT", "DERIVATIVE", "MARK", "SUBSCRIPT", "CLOSE")
_STARTS = ("NUMBER", "NAME", "CONSTANT", "FUNCTION", "FRACTION", "OPEN", "FENCE")


@dataclass
class _Item:
    """A token, or a whole bracket with all that it holds."""

    tokens: list[Syntax]
    is_list: bool = False

    @property
    def first(self) -> Syntax:
        return self.tokens[0]


@dataclass
class _Bracket:
    opening: Syntax
    spaced: bool  # white space may separate entries here
    items: list[_Item] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        """Whether it holds something that an operator could follow."""
        kinds = [item.tokens[-1].kind for item in self.items[-2:]]
        heading = kinds in (["FUNCTION", "SUBSCRIPT"], ["SERIES", "SUBSCRIPT"])
        return bool(kinds) and kinds[-1] in _ENDS and not heading

    def close(self, closing: Syntax) -> _Item:
        items = _separate(self.items) if self.spaced else self.items
        if self.opening.text == "[" and _is_wrapped(items):
            comma = _Item([Syntax("COMMA", "", closing.position)])
            items = [comma if item.first.kind == "SEMICOLON" else item for item in items]
        is_list = any(item.is_list or item.first.kind in _SEPARATORS for item in items)
        if len(items) > 1 and items[-1].first.kind in _SEPARATORS:
            items = items[:-1]
        inside = [token for item in items for token in item.tokens]
        return _Item([self.opening, *inside, closing], is_list or self.opening.text == "[")


def arrange(tokens: list[Syntax], end: int, *, matrix: bool) -> list[Syntax]:
    """The tokens, inside one outer bracket whose text is empty."""
    stack = [_Bracket(Syntax("OPEN", "", tokens[0].position), matrix)]
    products = _bracketed_products(tokens) if matrix else set()
    for place, token in enumerate(tokens):
        top = stack[-1]
        closes_bar = token.text in ("|", "‖") and top.opening.text == token.text and top.complete
        if token.kind == "CLOSE" or (token.kind == "FENCE" and closes_bar):
            if _PARTNERS.get(top.opening.text) != token.text:
                if top.opening.kind == "FENCE":
                    raise _unclosed(top.opening)
                raise Unreadable(
                    "This bracket closes nothing that is open.", position=token.position
                )
            stack.pop()
            stack[-1].items.append(top.close(token._replace(kind="CLOSE")))
        elif token.kind in ("OPEN", "FENCE"):
            if len(stack) > limits.MAX_NESTING:
                raise Unreadable(limits.TOO_DEEP, position=token.position)
            before = top.items[-1].first if top.items else top.opening
            scalar = before.kind in ("FUNCTION", "POWER") or before.text == "/" or place in products
            spaced = token.text == "[" or (token.text == "(" and not scalar)
            stack.append(_Bracket(token, matrix and spaced))
        else:
            top.items.append(_Item([token]))
    if len(stack) > 1:
        raise _unclosed(stack[-1].opening)
    arranged = stack[0].close(Syntax("CLOSE", "", end)).tokens
    if len(arranged) > limits.MAX_MATRIX_TOKENS:  # now that the separators count
        raise Unreadable(limits.TOO_LONG, position=arranged[limits.MAX_MATRIX_TOKENS].position)
    return arranged


def _bracketed_products(tokens: list[Syntax]) -> set[int]:
    """Where a bracket such as (2 pi) opens that has a power, or is among separated entries."""
    stack: list[int] = []
    parents, listing, products = {}, set(), set()
    for place, token in enumerate(tokens):
        inside = stack[-1] if stack else -1
        if token.kind == "OPEN":
            stack.append(place)
        elif token.kind in _SEPARATORS:
            listing.add(inside)
        elif token.kind == "CLOSE" and stack:
            stack.pop()
            kinds = [t.kind for t in tokens[inside + 1 : inside + 3]]
            if kinds in (["NUMBER", "FUNCTION"], ["NUMBER", "CONSTANT"]) and inside not in listing:
                parents[inside] = stack[-1] if stack else -1
                products |= {
                    inside for after in tokens[place + 1 : place + 2] if after.kind == "POWER"
                }
    return products | {place for place, parent in parents.items() if parent in listing}


def _unclosed(opening: Syntax) -> Unreadable:
    what = {"|": "bar", "‖": "bar", "⟦": "matrix"}.get(opening.text, "bracket")
    return Unreadable(f"This {what} is never closed.", position=opening.position)


def _separate(items: list[_Item]) -> list[_Item]:
    rows: list[list[int]] = [[]]  # the places in each row where an entry could start
    commas = [False]
    breaks: dict[int, str] = {}
    for place, (before, item) in enumerate(pairwise(items), start=1):
        kind = item.first.kind
        commas[-1] |= kind == "COMMA"
        starts = _starts_entry(before, item, items[place + 1 : place + 2])
        if kind == "SEMICOLON" or (starts and "\n" in item.first.gap):
            rows.append([])
            commas.append(False)
            if starts:
                breaks[place] = "SEMICOLON"
        elif starts:
            rows[-1].append(place)
        if (
            item.first.gap.count("\t") > 1
            and "\n" not in item.first.gap
            and kind not in _SEPARATORS
        ):
            raise Unreadable("An entry is missing here.", position=item.first.position)
    for places, has_commas in zip(rows, commas, strict=True):
        for place in places:
            if not has_commas and _may_be_coefficient(items, place):
                raise Unreadable(
                    "This could be one entry or two. Put commas between the entries.",
                    position=items[place].first.position,
                )
            if not has_commas:
                breaks[place] = "COMMA"
            elif items[place].first.kind in ("SIGN", "NUMBER"):
                raise Unreadable(
                    "Separate a row's entries with commas or with spaces, not both.",
                    position=items[place].first.position,
                )
    separated = []
    for place, item in enumerate(items):
        if place in breaks:
            separated.append(_Item([Syntax(breaks[place], "", item.first.position)]))
        separated.append(item)
    return separated


def _may_be_coefficient(items: list[_Item], place: int) -> bool:
    """Whether a space is like that in 3 sqrt(6). Nobody writes 0 or 1 in front of a factor."""
    number, item = items[place - 1].first, items[place].first
    alone = place < 2 or items[place - 2].first.kind not in ("FUNCTION", "OPERATOR", "POWER")
    coefficient = alone and number.kind == "NUMBER" and number.text not in ("0", "1")
    return coefficient and item.gap == " " and item.kind in ("FUNCTION", "CONSTANT")


def _is_wrapped(items: list[_Item]) -> bool:
    """Whether this is one long row that NumPy has printed over several lines."""
    breaks = [place for place, item in enumerate(items) if item.first.kind == "SEMICOLON"]
    if not breaks or any(item.is_list or item.first.text in (",", ";") for item in items):
        return False
    first, last = (
        sum(item.first.kind == "COMMA" for item in line)
        for line in (items[: breaks[0]], items[breaks[-1] :])
    )
    width = items[breaks[0]].first.position - items[0].first.position
    printed = any(re.search(r"\.\d{8}", item.first.text) for item in items)
    return width >= _FULL_LINE and (last < first or printed)


def _starts_entry(before: _Item, item: _Item, after: list[_Item]) -> bool:
    gap = item.first.gap
    if not gap or before.tokens[-1].kind not in _ENDS or before.is_list != item.is_list:
        return False
    if item.first.kind == "SIGN":
        return bool(gap.strip(" ")) or (bool(after) and not after[0].first.gap)
    return item.first.kind in _STARTS and item.first.text not in _MATRICES
