"""The names that an answer defines for itself, as in "X^T r, where r = y - p".

A definition is put in wherever its name is used. It hides a symbol of the same name, so what is
marked is what the student meant, and nothing is revealed of the question's own definitions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gradrill_graders.answers.maths import algebra, indices
from gradrill_graders.answers.maths.functions import Function
from gradrill_graders.answers.maths.names import LocalFunction, Vocabulary, name_of
from gradrill_graders.answers.maths.reading import syntax_of
from gradrill_graders.answers.maths.text import BREAK, Text
from gradrill_graders.answers.maths.tokens import names_in
from gradrill_graders.answers.maths.tree import SCALAR, Node
from gradrill_graders.answers.statements.grammar import Chain
from gradrill_graders.verdicts import Unreadable

_INDEXED = re.compile(r"\(?(.+?)\)?(?:_\{?|\[)([i-n](?:, ?)?[i-n]?)[}\]]?")
_FUNCTION = re.compile(r"([^\W\d]+'?)\(([^\W\d_]+(?:_[i-n])?)\)")
_UNUSED = Function(lambda x: x, "")  # marks a name as a function's; its body is read in its place


@dataclass(frozen=True)
class Definition:
    name: str  # the question's own, if it has one that is spelt this way
    places: str = ""  # the indices of R_ij = …
    parameter: str = ""  # of s(z) = …


def definition_in(chain: Chain, vocabulary: Vocabulary) -> Definition | None:
    if len(chain.sides) < 2 or any(
        side.relation not in ("=", "≈", "←") for side in chain.sides[1:]
    ):
        return None
    label, places, parameter = chain.sides[0].formula.chars.replace(BREAK, ""), "", ""
    if label not in vocabulary.spellings:
        if indexed := _INDEXED.fullmatch(label):
            label, places = indexed[1], re.sub("[, ]", "", indexed[2])
        elif function := _FUNCTION.fullmatch(label):
            label, parameter = function.groups()
    name = vocabulary.spellings.get(label, label)
    if not all(map(can_be_name, filter(None, [name, parameter]))) or not name:
        return None
    return Definition(name, places, parameter)


def can_be_name(name: str) -> bool:
    try:
        return len(name) < 30 and bool(name_of(name))
    except ValueError:
        return False


def knowing(vocabulary: Vocabulary, names: Sequence[str]) -> Vocabulary:
    """A copy that can spell these names too."""
    copy = vocabulary.copy()
    for name in names:
        copy.latex.setdefault(name, name_of(name).latex)
        for spelling in (name, *name_of(name).spellings):
            copy.spellings.setdefault(spelling, name)
    return copy


def uses(chain: Chain, vocabulary: Vocabulary) -> set[str]:
    """The names in a chain, other than in its label."""
    sides = chain.sides[1:] or chain.sides
    return set().union(*(names_in(side.formula, vocabulary) for side in sides))


def in_order(
    definitions: Sequence[tuple[Definition, Chain]], vocabulary: Vocabulary
) -> Iterator[tuple[Definition, Chain]]:
    """Each after those that it uses. In a circle, a name has the question's meaning at first."""
    spelling = knowing(vocabulary, [definition.name for definition, _ in definitions])
    pending = [(d, chain, uses(chain, spelling) - {d.name}) for d, chain in definitions]
    while pending:
        names = {definition.name for definition, *_ in pending}
        ready = next((n for n, (*_, used) in enumerate(pending) if not used & names), 0)
        yield pending.pop(ready)[:2]


def whole(entry: Node, places: str) -> Node:
    """The array that is defined by a formula for its entry at these indices."""
    letters = "".join(dict.fromkeys(places))
    if not indices.lists(entry, letters):
        cause = f"This must have the {'index' if len(letters) == 1 else 'indices'} of its label."
        raise Unreadable(cause, position=entry.position)
    node = indices.table(entry, letters)
    return node if letters == places else algebra.diagonal(node, node.position)  # as with R_ii


def with_value(vocabulary: Vocabulary, name: str, node: Node, places: str = "") -> Vocabulary:
    node = whole(node, places) if places else node
    copy = knowing(vocabulary, [name])
    copy.local[name], copy.extents[name] = node, node.extent
    copy.rows.pop(name, None)
    return copy


def with_parameter(vocabulary: Vocabulary, parameter: str) -> Vocabulary:
    """That in which a function's body is written."""
    name = vocabulary.spellings.get(parameter, parameter)
    copy = knowing(vocabulary, [name])
    copy.extents.setdefault(name, SCALAR)
    return copy


def with_function(
    vocabulary: Vocabulary, definition: Definition, body: Text, value: Node
) -> Vocabulary:
    inside = with_parameter(vocabulary, definition.parameter)
    parameter, used = inside.spellings[definition.parameter], names_in(body, inside)
    if parameter not in used:
        # As in g'(z) = h(1 - h), which says nothing of g' at any other point.
        copy, name = vocabulary.copy(), f"{definition.name}({definition.parameter})"
        copy.spellings[name], copy.local[name], copy.extents[name] = name, value, value.extent
        return copy
    if definition.name in used:
        raise Unreadable(
            f"{definition.name} cannot be defined by itself.", position=body.positions[0]
        )
    copy = knowing(vocabulary, [definition.name])
    copy.functions[definition.name] = _UNUSED
    copy.local_functions[definition.name] = LocalFunction(parameter, syntax_of(body, inside))
    return copy
