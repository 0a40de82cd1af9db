"""Reads x_1 + … + x_n as a sum, and a_1 ⋯ a_n as a product.

The last term is the pattern. It must have a size as a subscript, and the terms before the dots
must be that same text with 1, 2 and so on in its place. Nothing is guessed from the terms' values.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.verdicts import Unreadable

Items = tuple[Syntax, ...]
_MOST_WRITTEN = 4  # terms before the dots
_LONGEST_PATTERN = 8  # factors


def unclear(dots: Syntax) -> Unreadable:
    return Unreadable(
        "It is not clear what “...” stands for. Write it out, or as in x_1 + ... + x_n.",
        position=dots.position,
    )


def in_sum(total: Syntax, vocabulary: Vocabulary) -> Syntax:
    if all(part.kind != "ELLIPSIS" for part in total.parts):
        return total
    first, *rest = total.parts
    plus = Syntax("SIGN", "+", total.position)
    signed = first.kind == "term" and first.parts[0].kind == "SIGN"
    items = (*((first.parts[0], _term(first.parts[1:])) if signed else (plus, first)), *rest)
    dots = next(place for place, item in enumerate(items) if item.kind == "ELLIPSIS")
    before, after = items[: dots - 1], items[dots + 1 :]
    found = _series("sum", before, after[:2], vocabulary)
    if not found or items[dots - 1].text != after[0].text:
        raise unclear(items[dots])
    items = (*found[0], plus, found[1], *after[2:])
    parts = (items[1] if items[0].text == "+" else _term(items[:2]), *items[2:])
    return in_sum(total._replace(parts=parts), vocabulary)


def in_product(items: Items, vocabulary: Vocabulary) -> Items:
    if all(item.kind != "ELLIPSIS" for item in items):
        return items
    items = tuple(item for item in items if item.text not in ("*", "·") or item.kind != "OPERATOR")
    dots = next(place for place, item in enumerate(items) if item.kind == "ELLIPSIS")
    before, after = items[:dots], items[dots + 1 :]
    for length in range(min(len(after), _LONGEST_PATTERN), 0, -1):
        if found := _series("prod", before, after[:length], vocabulary):
            kept = (*found[0], found[1], *after[length:])
            if any(item.kind == "SIGN" for item in kept[1:]):
                break  # only the missing * kept it from being a subtraction
            return in_product(kept, vocabulary)
    raise unclear(items[dots])


def in_list(entries: Items, vocabulary: Vocabulary) -> Items:
    """For diag(p_1, …, p_n), which is diag(p_i)."""
    if len(entries) < 3 or entries[-2].kind != "ELLIPSIS":
        return entries
    found = _pattern(entries[:-2], entries[-1:], vocabulary)
    if not found or found.rest:
        raise unclear(entries[-2])
    return found.term


class _Pattern(NamedTuple):
    rest: Items  # what comes before the first term
    term: Items
    letter: str
    size: str


def _pattern(before: Items, last: Items, vocabulary: Vocabulary) -> _Pattern | None:
    subscripts = "".join(text for kind, text in _tokens(last) if kind == "SUBSCRIPT")
    index = next((letter for letter in "ijklmpq" if letter not in subscripts), "")
    for size in (size for size in vocabulary.sizes if size in subscripts and index):
        for count in range(1, _MOST_WRITTEN + 1):
            terms = [_put(item, size, str(n + 1)) for n in range(count) for item in last]
            if list(_tokens(before[-len(terms) :])) == list(_tokens(terms)):
                term = tuple(_put(item, size, index) for item in last)
                return _Pattern(before[: -len(terms)], term, index, size)
    return None


def _series(
    op: str, before: Items, last: Items, vocabulary: Vocabulary
) -> tuple[Items, Syntax] | None:
    """What comes before the first term, and the sum or product, if the terms fit a pattern."""
    found = _pattern(before, last, vocabulary)
    if not found:
        return None
    at = before[len(found.rest)].position
    scripts = {"SERIES": op, "SUBSCRIPT": f"{found.letter}=1", "POWER": "^", "NAME": found.size}
    head = Syntax("series", op, at, "", tuple(Syntax(*token, at) for token in scripts.items()))
    return found.rest, _group(_term((head, _group(_term(found.term)))))


def _put(syntax: Syntax, size: str, place: str) -> Syntax:
    if syntax.kind == "SUBSCRIPT":
        return syntax._replace(text=syntax.text.replace(size, place))
    return syntax._replace(parts=tuple(_put(part, size, place) for part in syntax.parts))


def _tokens(items: Sequence[Syntax]) -> Iterator[tuple[str, str]]:
    for item in items:
        yield item.kind, item.text
        yield from _tokens(item.parts)
        yield "end", ""


def _term(items: Items) -> Syntax:
    return items[0] if len(items) == 1 else items[0]._replace(kind="term", parts=items)


def _group(inside: Syntax) -> Syntax:
    return Syntax(
        "group", "(", inside.position, " ", (inside._replace(kind="row", parts=(inside,)),)
    )
