"""Turns syntax into nodes, using the shapes of the declared symbols to settle what it means."""

from collections import defaultdict

from gradrill_graders.answers.maths import (
    algebra,
    calculus,
    calls,
    derivatives,
    ellipses,
    indices,
    limits,
)
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.scope import Dialect, Scope
from gradrill_graders.answers.maths.terms import Term, ambiguous, core
from gradrill_graders.answers.maths.tokens import CONSTANTS
from gradrill_graders.answers.maths.tree import FITTING, ONE, Extent, Length, Node, Syntax, make
from gradrill_graders.verdicts import Unreadable


def interpret(syntax: Syntax, vocabulary: Vocabulary, dialect: Dialect) -> Node:
    reader = _Reader(Scope(vocabulary, dialect))
    node = reader.read(syntax)
    if reader.met_delta:  # δ_ij takes its size from the other uses of i and j, which may follow it
        reader.knows_ranges = True
        node = reader.read(syntax)
    return node


class _Reader:
    def __init__(self, scope: Scope):
        self.scope, self.vocabulary = scope, scope.vocabulary
        self.ranges: dict[str, set[Length]] = defaultdict(set)  # of each index that has been met
        self.met_delta = self.knows_ranges = False
        self.steps = 0

    def read(self, syntax: Syntax) -> Node:
        parts, position = syntax.parts, syntax.position
        self.steps += 1
        if self.steps > limits.MAX_NODES:  # a function's body is read again at each call
            raise Unreadable(limits.TOO_LONG, position=position)
        match syntax.kind:
            case "NUMBER":
                return make("number", position, text=syntax.text)
            case "NAME":
                return self.name(syntax)
            case "DERIVATIVE":
                return self.read(derivatives.named(syntax, self.vocabulary))
            case "CONSTANT":
                return self.constant(syntax)
            case "sum":
                return self.sum(ellipses.in_sum(syntax, self.vocabulary))
            case "term":
                return Term(
                    self.scope, self.read, ellipses.in_product(parts, self.vocabulary)
                ).read()
            case "ELLIPSIS":
                raise ellipses.unclear(syntax)
            case "group":
                return self.group(syntax)
            case "fence":
                return self.fence(syntax)
            case "power":
                if _is_open_logarithm(parts[0]):
                    raise ambiguous(parts[1], "ln((a/b)^2)", "(ln(a/b))^2")
                base, exponent = self.read(parts[0]), self.read(parts[2])
                if algebra.whole_number(exponent) == -1 and _is_entry_of_square(base, parts[0]):
                    raise ambiguous(parts[1], "(A^-1)_ij", "1/A_ij")
                return algebra.power(
                    base, exponent, parts[1].position, entrywise=parts[1].text == ".^"
                )
            case "mark":
                return self.mark(self.read(parts[0]), parts[1])
            case "subscript":
                node = self.subscript(*parts)
                for index, length in node.indices.items():
                    self.ranges[index].add(length)
                return node
            case "call":
                return self.call(*parts)
            case "method":
                args = [self.read(parts[0]), *self.arguments(parts[1].text, parts[2])]
                return calls.call(self.scope, parts[1].text, args, parts[1].position)
            case "fraction":
                top, bottom = self.read(parts[1]), self.read(parts[2])
                if syntax.text == "binom":
                    return calls.built_in("binom", position, top, bottom)
                return algebra.divide(top, bottom, position)
        return Term(
            self.scope, self.read, [syntax]
        ).read()  # a function or a sum with nothing after it

    def name(self, syntax: Syntax) -> Node:
        name, vocabulary = syntax.text, self.vocabulary
        if not self.scope.random:
            return self.scope.name(name, syntax.position)
        node = self.scope.name(vocabulary.rows.get(name, name), syntax.position)
        varies = name in vocabulary.rows or node.extent.is_column
        if varies and node.extent.rows == vocabulary.outcomes:
            return indices.at(node, indices.OUTCOME)
        return self.scope.name(name, syntax.position)

    def ones(self, position: int) -> Node:
        """A vector of them, whose length is left to the reader of a working."""
        size = self.scope.choose("length", position, self.vocabulary.sizes)
        return make("filled", position, text="ones", extent=Extent((size,), ONE), variable=True)

    def constant(self, syntax: Syntax) -> Node:
        if syntax.text == "ones" and self.vocabulary.working and self.vocabulary.sizes:
            return self.ones(syntax.position)
        if syntax.text == "I":
            return make("constant", syntax.position, text="I", extent=FITTING)
        if syntax.text == "delta":
            raise Unreadable("δ takes two indices, as in δ_ij.", position=syntax.position)
        if syntax.text not in ("e", "pi"):
            raise Unreadable(f"{syntax.text} is not a finite number.", position=syntax.position)
        return make("constant", syntax.position, text=syntax.text)

    def sum(self, syntax: Syntax) -> Node:
        if self.scope.dialect.implied_brackets and (wider := _with_wide_divisor(syntax)):
            return self.read(wider)
        terms: list[Node] = []
        open_series = False
        for before, sign, after in zip(*(syntax.parts[n::2] for n in (0, 1, 2)), strict=False):
            if not (sign.gap or after.gap) and after.kind == "NUMBER" and _ends_in_count(before):
                raise ambiguous(sign, "(a + b)^(n - 1)", "((a + b)^n) - 1")
        for sign, part in zip([None, *syntax.parts[1::2]], syntax.parts[::2], strict=True):
            term = self.read(part)
            if sign and sign.text == "-":
                term = algebra.negate(term, sign.position)
            loose = open_series and set(term.indices) - set(self.scope.bound) - set(
                terms[-1].indices
            )
            inside = loose or (open_series and self.scope.dialect.implied_brackets)
            if inside and (extended := indices.extend(terms[-1], term)):
                terms[-1] = extended
            else:
                terms.append(term)
                open_series = part.kind == "term" and any(p.kind == "series" for p in part.parts)
        if self.scope.dialect.implied_identity and any(term.extent.is_square for term in terms):
            identity = make("constant", syntax.position, text="I", extent=FITTING)
            terms = [algebra.multiply(t, identity) if t.extent.is_scalar else t for t in terms]
        return algebra.add(terms)

    def group(self, syntax: Syntax) -> Node:
        rows = [row.parts for row in syntax.parts]
        if self.scope.dialect.blocks and syntax.text == "[":
            rows = [tuple(block for entry in row for block in _blocks(entry)) for row in rows]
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
        return calls.fence(sign, args, syntax.position, entrywise=self.scope.entrywise)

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
            exponent = self.scope.name("T", position)
            return algebra.power(
                node, algebra.negate(exponent, position) if "-" in mark.text else exponent, position
            )
        if node.op == "pick" and len(node.args) == 3:  # A^T_ij, however it was written
            matrix, row, column = node.args
            matrix = algebra.invert(matrix, position) if "-" in mark.text else matrix
            if matrix.extent.is_square:
                return make("pick", position, matrix, column, row)
            raise Unreadable("Write an entry of a transpose as (A^T)_ij.", position=position)
        if self.vocabulary.working and node.extent.is_scalar:
            if algebra.whole_number(node) == 1 and self.vocabulary.sizes:
                return algebra.transpose(self.ones(position))
            if mark.text == "⊤" and self.is_differentiable(node):
                by = self.scope.name(self.vocabulary.variable, position)
                return calculus.differentiate(self.scope, mark, node, by)
        if node.op in ("number", "constant", "name") and node.extent.is_scalar:
            hint = " A vector of ones is ones(n)." * (node.text == "1")
            raise Unreadable(
                f"{node.text} is a scalar, so it has no transpose.{hint}", position=position
            )
        return algebra.transpose(algebra.invert(node, position) if "-" in mark.text else node)

    def is_differentiable(self, scalar: Node) -> bool:
        """Whether a prime on it is a derivative, there being nothing in it to transpose."""
        products = any(part.op in ("matmul", "transpose") for part in calculus.within(scalar))
        return bool(self.vocabulary.variable) and not products and scalar.op != "pick"

    def subscript(self, base: Syntax, subscript: Syntax) -> Node:
        position, vocabulary = base.position, self.vocabulary
        if base.kind == "fence" and (base.text == "‖" or base.text == "|"):
            inside = (base.parts[0].parts[0] if _is_doubled(base) else base).parts[0].parts
            if len(inside) == 1:
                order = _order(subscript) or self.scope.small_print(subscript)
                return calls.norm(self.read(inside[0]), order, position)
        if (base.kind, base.text) == ("CONSTANT", "indicator"):
            identity = algebra.identity(vocabulary.classes[subscript.text[0]], position)
            return indices.pick(identity, subscript, vocabulary)
        letters = indices.pair_in(subscript.text)
        if base.kind == "CONSTANT" and base.text in ("I", "delta") and letters:
            return self.delta(letters, subscript)
        if base.kind in ("CONSTANT", "NUMBER") and base.text in ("I", "ones", "1"):
            name = "eye" if base.text == "I" else "ones"
            return calls.filled(self.scope, name, [self.scope.small_print(subscript)], position)
        if base.kind == "NAME" and base.text in vocabulary.rows:
            return indices.pick(
                self.scope.name(vocabulary.rows[base.text], position), subscript, vocabulary
            )
        with self.scope.averaging(False):
            node, letters = self.read(base), subscript.text.replace(",", "")
        if base.kind == "group" and node.extent.rows == ONE and indices.lists(node, letters):
            return indices.table(node, letters)
        node = indices.pick(node, subscript, vocabulary)
        return (
            algebra.transpose(node)
            if self.scope.dialect.flat_rows and node.extent.is_column
            else node
        )

    def delta(self, letters: str, subscript: Syntax) -> Node:
        """Kronecker's, which is an entry of the identity."""
        position, self.met_delta = subscript.position, True
        if not self.knows_ranges:
            return algebra.number(1, position)
        first, second = (self.ranges[letter] for letter in letters)
        lengths = first & second or first | second
        lengths = lengths or {size for i, size in self.scope.dialect.ranges.items() if i in letters}
        if len(lengths) != 1:
            cause = f"It is not clear what {' and '.join(letters)} run over. Write this with I."
            raise Unreadable(cause, position=position)
        return indices.pick(algebra.identity(min(lengths), position), subscript, self.vocabulary)

    def call(self, head: Syntax, group: Syntax) -> Node:
        vocabulary, inside = self.vocabulary, group.parts[0].parts if group.parts else ()
        if head.text in calculus.MOMENTS and head.text not in vocabulary.functions:
            return calculus.moment(self.scope, self.read, head, inside)
        valued = vocabulary.working and head.text in vocabulary.extents and len(head.parts) == 1
        doubtful = valued and inside and inside[0].kind != "NAME"  # s(1 + e^-z) may be a product
        if doubtful and self.scope.choose("call", head.position, [False, True]):
            return algebra.multiply(self.name(head), self.read(group))
        if head.text in ("sum", "prod", "mean", "diag"):
            with self.scope.binding(None):
                return calls.headed(self.scope, self.read, head, self.arguments(head.text, group))
        return calls.headed(self.scope, self.read, head, self.arguments(head.text, group))

    def arguments(self, name: str, group: Syntax) -> list[Node]:
        if len(group.parts) > 1 or group.text == "⟦":
            return [self.read(group)]
        parts = group.parts[0].parts if group.parts else ()
        if name == "diag":
            parts = ellipses.in_list(parts, self.vocabulary)
        if name == "norm" and len(parts) == 2 and parts[1].kind == "CONSTANT":
            return [self.read(parts[0]), _order(parts[1]) or self.read(parts[1])]
        return [self.read(part) for part in parts]


def _with_wide_divisor(total: Syntax) -> Syntax | None:
    """With the last term put under the line of the fraction before it, if there is one."""
    *earlier, before, sign, last = total.parts
    if before.kind != "term" or len(before.parts) < 3 or before.parts[-2].text != "/":
        return None
    divisor = total._replace(parts=(before.parts[-1], sign, last))
    fraction = before._replace(parts=(*before.parts[:-1], divisor))
    return total._replace(parts=(*earlier, fraction)) if earlier else fraction


def _blocks(entry: Syntax) -> tuple[Syntax, ...]:
    """The factors of a term, if only spaces stand between them."""
    spaced = all(core(part).kind == "NAME" for part in entry.parts) and all(
        part.gap for part in entry.parts[1:]
    )
    return entry.parts if entry.kind == "term" and spaced else (entry,)


def _is_entry_of_square(node: Node, syntax: Syntax) -> bool:
    entry = syntax.kind == "subscript" and node.op == "pick" and len(node.args) == 3
    return entry and node.args[0].extent.is_square


def _ends_in_count(term: Syntax) -> bool:
    """Whether this ends like (a + b)^n, whose exponent may go on."""
    last = term.parts[-1] if term.kind == "term" else term
    return last.kind == "power" and (last.parts[0].kind, last.parts[2].kind) == ("group", "NAME")


def _is_open_logarithm(syntax: Syntax) -> bool:
    """Whether this is like ln (x) or ln(1/7), whose brackets may be there for a power to follow."""
    if syntax.kind != "call" or syntax.text not in ("ln", "log"):
        return False
    group = syntax.parts[1]
    inside = [part for row in group.parts for entry in row.parts for part in entry.parts]
    return bool(group.gap) or [part.kind for part in inside] == ["NUMBER", "OPERATOR", "NUMBER"]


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
