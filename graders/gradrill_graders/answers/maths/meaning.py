"""Turns syntax into nodes, using the shapes of the declared symbols to settle what it means."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gradrill_graders.answers.maths import algebra, calls, indices, limits
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.terms import Term
from gradrill_graders.answers.maths.tokens import CONSTANTS
from gradrill_graders.answers.maths.tree import FITTING, Extent, Node, Syntax, make
from gradrill_graders.verdicts import Unreadable


@dataclass(frozen=True)
class Dialect:
    """Conventions on which writers differ."""

    numpy: bool = False  # A * B is entry by entry, even for square matrices
    broadcasts: bool = False  # and so is a matrix * a vector
    flat_rows: bool = False  # X_i is a row, though x_i is still a column
    implied_identity: bool = False  # A + λ is A + λI


class Reader:
    def __init__(self, vocabulary: Vocabulary, dialect: Dialect):
        self.vocabulary, self.dialect = vocabulary, dialect
        self.nesting = 0
        self.bound: list[str] = []  # the indices of the sums around what is being read
        self.entrywise = False  # inside diag or sum, where p(1-p) of a vector is entry by entry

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

    def read(self, syntax: Syntax) -> Node:
        parts, position = syntax.parts, syntax.position
        match syntax.kind:
            case "NUMBER":
                return make("number", position, text=syntax.text)
            case "NAME":
                return self.name(syntax.text, position)
            case "CONSTANT":
                return self.constant(syntax)
            case "sum":
                return self.sum(syntax)
            case "term":
                return Term(self, parts).read()
            case "group":
                return self.group(syntax)
            case "fence":
                return self.fence(syntax)
            case "power":
                base, exponent = self.read(parts[0]), self.read(parts[2])
                return algebra.power(
                    base, exponent, parts[1].position, entrywise=parts[1].text == ".^"
                )
            case "mark":
                return self.mark(self.read(parts[0]), parts[1])
            case "subscript":
                return self.subscript(*parts)
            case "call":
                return self.call(*parts)
            case "method":
                args = [self.read(parts[0]), *self.arguments(parts[1].text, parts[2])]
                return calls.call(self, parts[1].text, args, parts[1].position)
            case "fraction":
                top, bottom = self.read(parts[1]), self.read(parts[2])
                if syntax.text == "binom":
                    return calls.built_in("binom", position, top, bottom)
                return algebra.divide(top, bottom, position)
        return Term(self, [syntax]).read()  # a function or a sum with nothing after it

    def name(self, name: str, position: int) -> Node:
        if name not in self.vocabulary.extents:
            raise Unreadable(f"{name} needs an index, as in {name}_i.", position=position)
        return make(
            "name", position, text=name, extent=self.vocabulary.extents[name], variable=True
        )

    def constant(self, syntax: Syntax) -> Node:
        if syntax.text == "I":
            return make("constant", syntax.position, text="I", extent=FITTING)
        if syntax.text not in ("e", "pi"):
            raise Unreadable(f"{syntax.text} is not a finite number.", position=syntax.position)
        return make("constant", syntax.position, text=syntax.text)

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

    def sum(self, syntax: Syntax) -> Node:
        terms: list[Node] = []
        open_series = False
        for sign, part in zip([None, *syntax.parts[1::2]], syntax.parts[::2], strict=True):
            term = self.read(part)
            if sign and sign.text == "-":
                term = algebra.negate(term, sign.position)
            loose = open_series and set(term.indices) - set(self.bound) - set(terms[-1].indices)
            if loose and (extended := indices.extend(terms[-1], term)):
                terms[-1] = extended
            else:
                terms.append(term)
                open_series = part.kind == "term" and any(p.kind == "series" for p in part.parts)
        if self.dialect.implied_identity and any(term.extent.is_square for term in terms):
            identity = make("constant", syntax.position, text="I", extent=FITTING)
            terms = [algebra.multiply(t, identity) if t.extent.is_scalar else t for t in terms]
        return algebra.add(terms)

    def group(self, syntax: Syntax) -> Node:
        rows = [row.parts for row in syntax.parts]
        if not rows:
            raise Unreadable("These brackets are empty.", position=syntax.position)
        if syntax.text and _list_depth(syntax) > 2:
            raise Unreadable("A matrix has rows and columns only.", position=syntax.position)
        if len(rows) == 1 == len(rows[0]):
            return self.read(rows[0][0])
        entries = [[self.read(entry) for entry in row] for row in rows]
        if len(rows) == 1:
            depths = {_list_depth(entry) for entry in rows[0]}
            if len(depths) > 1 or max(depths) > 1:
                raise Unreadable("These entries do not make equal rows.", position=syntax.position)
            lists = depths == {1}
            vectors = all(entry.extent.is_column and not entry.constant for entry in entries[0])
            if lists or vectors:  # NumPy's list of rows, or vectors joined end to end
                entries = [[entry] for entry in entries[0]]
        return algebra.grid(entries, syntax.position)

    def fence(self, syntax: Syntax) -> Node:
        sign, inside = syntax.text, syntax.parts[0].parts
        if _is_doubled(syntax):
            sign, inside = "‖", inside[0].parts[0].parts
        args = [self.read(part) for part in inside]
        return calls.fence(sign, args, syntax.position, entrywise=self.entrywise)

    def mark(self, node: Node, mark: Syntax) -> Node:
        position = mark.position
        if mark.text == "!":
            return calls.built_in("factorial", position, node)
        if mark.text == "†":
            return calls.built_in("pinv", position, node)
        if mark.text == "%":
            return algebra.divide(node, algebra.number(100, position), position)
        steps = self.vocabulary.extents.get("T")
        if "T" in mark.text and node.extent.is_scalar and steps and steps.is_scalar:
            exponent = self.name("T", position)
            return algebra.power(
                node, algebra.negate(exponent, position) if "-" in mark.text else exponent, position
            )
        if node.op in ("number", "constant", "name") and node.extent.is_scalar:
            hint = " A vector of ones is ones(n)." * (node.text == "1")
            raise Unreadable(
                f"{node.text} is a scalar, so it has no transpose.{hint}", position=position
            )
        return algebra.transpose(algebra.invert(node, position) if "-" in mark.text else node)

    def subscript(self, base: Syntax, subscript: Syntax) -> Node:
        position, vocabulary = base.position, self.vocabulary
        if base.kind == "fence" and (base.text == "‖" or base.text == "|"):
            inside = (base.parts[0].parts[0] if _is_doubled(base) else base).parts[0].parts
            if len(inside) == 1:
                order = _order(subscript) or self.small_print(subscript)
                return calls.norm(self.read(inside[0]), order, position)
        if (base.kind, base.text) == ("CONSTANT", "indicator"):
            classes = vocabulary.classes[subscript.text[0]]
            identity = make(
                "filled", position, text="eye", extent=Extent(classes, classes), variable=True
            )
            return indices.pick(identity, subscript, vocabulary)
        if base.kind in ("CONSTANT", "NUMBER") and base.text in ("I", "ones", "1"):
            name = "eye" if base.text == "I" else "ones"
            return calls.filled(self, name, [self.small_print(subscript)], position)
        if base.kind == "NAME" and base.text in vocabulary.rows:
            return indices.pick(
                self.name(vocabulary.rows[base.text], position), subscript, vocabulary
            )
        node = indices.pick(self.read(base), subscript, vocabulary)
        return algebra.transpose(node) if self.dialect.flat_rows and node.extent.is_column else node

    def call(self, head: Syntax, group: Syntax) -> Node:
        if head.text in ("sum", "prod", "mean", "diag"):
            with self.binding(None):
                return calls.headed(self, head, self.arguments(head.text, group))
        return calls.headed(self, head, self.arguments(head.text, group))

    def arguments(self, name: str, group: Syntax) -> list[Node]:
        if len(group.parts) > 1 or group.text == "⟦":
            return [self.read(group)]
        parts = group.parts[0].parts if group.parts else ()
        if name == "norm" and len(parts) == 2 and parts[1].kind == "CONSTANT":
            return [self.read(parts[0]), _order(parts[1]) or self.read(parts[1])]
        return [self.read(part) for part in parts]


def _list_depth(syntax: Syntax) -> int:
    """How many lists begin here, one inside another, as NumPy would count axes."""
    if syntax.kind != "group" or len(syntax.parts) != 1:
        return 0
    entries = syntax.parts[0].parts
    return (syntax.text == "[" or len(entries) > 1) + _list_depth(entries[0])


def _is_doubled(fence: Syntax) -> bool:
    inside = fence.parts[0].parts
    return (
        fence.text == "|"
        and len(inside) == 1
        and (inside[0].kind, inside[0].text) == ("fence", "|")
    )


def _order(syntax: Syntax) -> Node | None:
    """The order of a norm, if it is not a number. It never stays in the tree."""
    name = "fro" if syntax.text == "F" else CONSTANTS.get(syntax.text, "")
    return make("order", syntax.position, text=name) if name in ("fro", "inf") else None
