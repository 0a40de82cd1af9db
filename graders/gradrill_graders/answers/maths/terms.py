"""Groups the factors of one term as a mathematician would, and refuses to guess.

Factors side by side bind more tightly than any operator, and operators go left to right. A
function without brackets takes the factors that touch: `ln 2π` is ln(2π). A sum takes the rest
of the term. Where readers disagree, as with `1/2n` or `e^2x`, brackets are asked for.
"""

import re
from collections import deque
from collections.abc import Sequence

from gradrill_graders.answers.maths import algebra, calculus, calls, indices
from gradrill_graders.answers.maths.functions import BRACKETLESS, FUNCTIONS
from gradrill_graders.answers.maths.scope import Read, Scope
from gradrill_graders.answers.maths.tree import Node, Syntax
from gradrill_graders.verdicts import Unreadable

_FUNCTIONS = ("head", "call", "series", "by")
_ALL_BUT = re.compile(r"([a-z])(?:!=|=\u0338)([a-z])")
_COEFFICIENTS = ("alpha", "beta", "eta", "lambda")


def core(syntax: Syntax) -> Syntax:
    """A factor without its powers, transposes and subscripts."""
    while syntax.kind in ("power", "mark", "subscript", "method"):
        syntax = syntax.parts[0]
    return syntax


def ambiguous(syntax: Syntax, first: str, second: str) -> Unreadable:
    return Unreadable(
        f"This could be read in two ways. Add brackets, as in {first} or {second}.",
        position=syntax.position,
    )


class Term:
    def __init__(self, scope: Scope, read_factor: Read, items: Sequence[Syntax]):
        self.scope, self.read_factor = scope, read_factor
        self.items = deque(items)
        self.last = items[0]  # the item most recently taken
        self.divisor: Node | None = None  # of the division that ends what has been read

    def read(self) -> Node:
        if self.items[0].kind == "SIGN":
            sign = self.take()
            with self.scope.deeper(sign):
                node = self.read()
            return algebra.negate(node, sign.position) if sign.text == "-" else node
        node = self.run([self.factor()])
        while self.items:
            if self.items[0].text == "/" and _is_root(self.last, self.items[0], self.items[1]):
                raise ambiguous(self.items[0], "x^(1/2)", "(x^1)/2")
            operator = self.take()
            if operator.text in ("/", "./", "//"):
                node = self.quotient(node, operator)
            else:
                node = self.combine(node, operator, self.run([self.factor()]))
        return node

    def take(self) -> Syntax:
        self.last = self.items.popleft()
        return self.last

    @property
    def beside(self) -> Syntax | None:
        """The next factor, if no operator comes before it."""
        return self.items[0] if self.items and self.items[0].kind != "OPERATOR" else None

    def factor(self) -> Node:
        item = self.take()
        with self.scope.deeper(item):
            if item.kind == "SIGN":
                node = self.factor()
                return algebra.negate(node, item.position) if item.text == "-" else node
            if item.kind not in ("head", "series", "by"):
                node = self.read_factor(self.exponential(item))
                return self.applied(item, node) if self.scope.vocabulary.objective else node
            if not self.beside:
                raise Unreadable(f"Say what {item.text} applies to.", position=item.position)
            if item.kind == "by":
                return self.derivative(item)
            return self.function(item) if item.kind == "head" else self.series(item)

    def exponential(self, item: Syntax) -> Syntax:
        """In a working, e^z(1 + e^z) is a product, though the bracket may be in the exponent."""
        if not (self.beside and self.may_end_exponent(item, self.beside)):
            return item
        if self.scope.choose("exponent", self.beside.position, [True, False]):
            return item
        base, sign, exponent = item.parts
        longer = exponent._replace(kind="term", parts=(exponent, self.take()))
        return item._replace(parts=(base, sign, longer))

    def may_end_exponent(self, power: Syntax, item: Syntax) -> bool:
        if not self.scope.vocabulary.working or power.kind != "power" or item.gap:
            return False
        lettered = core(_unsigned(power.parts[2])).kind == "NAME"
        return lettered and _open_ended(power) and core(item).kind == "group"

    def applied(self, item: Syntax, node: Node) -> Node:
        """In a working, L(w + h) or L'(0) is a value at a point, though it may be a product."""
        vocabulary, group = self.scope.vocabulary, self.beside
        named = item.kind in ("NAME", "mark") and vocabulary.objective in calculus.names(node)
        if not (named and core(item).kind == "NAME" and group and not group.gap):
            return node
        if group.kind != "group" or group.text != "(":
            return node
        point = self.read_factor(group)
        fits = point.extent == vocabulary.extents[vocabulary.variable] and not point.indices
        itself = vocabulary.objective in calculus.names(point)
        if fits and not itself and self.scope.choose("point", group.position, [True, False]):
            self.take()
            return calculus.at(node, point)
        return node

    def next_factor(self) -> Node:
        """The factor beside the last one, if the two are plainly a product."""
        before, item = self.last, self.items[0]
        start = core(before)
        after_numbers = start.text in ("[", "⟦") or (
            start.kind == "NUMBER" and not before.kind == item.kind == "power"
        )
        if core(item).kind == "NUMBER" and (
            after_numbers or not (item.gap or start.kind == "group")
        ):
            raise Unreadable("An operator is missing before this number.", position=item.position)
        if (
            before.kind == "NUMBER"
            and item.kind == "fraction"
            and all(map(_is_digits, item.parts[1:]))
        ):
            raise ambiguous(item, "2*(1/2)", "(2 + 1/2)")
        runs_on = before.kind == "power" and not item.gap and _open_ended(before)
        if runs_on and not self.may_end_exponent(before, item):
            raise ambiguous(item, "e^(2x)", "(e^2)x")
        if before.kind == "NAME" and _looks_applied(before.text, item):
            name = before.text
            raise Unreadable(
                f"{name} is not a function here. Write {name} alone, or {name}*(…) for a product.",
                position=item.position,
            )
        return self.factor()

    def run(self, factors: list[Node]) -> Node:
        """Multiplies factors that stand side by side. One that does not fit waits, as it may
        begin a scalar: A xᵀy is A (xᵀy)."""
        waiting: list[Node] = []
        pending = deque(factors)
        while pending or self.beside:
            waiting.append(pending.popleft() if pending else self.next_factor())
            while len(waiting) > 1 and self.fit(*waiting[-2:]):
                waiting[-2:] = [self.juxtapose(*waiting[-2:])]
        node = waiting[0]
        for factor in waiting[1:]:
            node = self.juxtapose(node, factor)
        return node

    def fit(self, left: Node, right: Node) -> bool:
        return algebra.conformable(left, right) or left.extent == right.extent

    def juxtapose(self, left: Node, right: Node) -> Node:
        alike = left.extent == right.extent and left.extent.is_vector
        if alike and (self.scope.entrywise or _complementary(left, right)):
            return algebra.hadamard(left, right)
        return algebra.multiply(left, right)

    def combine(self, left: Node, operator: Syntax, right: Node) -> Node:
        alike = left.extent == right.extent
        match operator.text:
            case "⊙":
                return algebra.hadamard(left, right)
            case "⊗":
                return calls.outer(left, right, operator.position)
            case "\\":
                return calls.solve(left, right, operator.position)
            case "·" if alike and self.scope.entrywise and not (left.indices or right.indices):
                return self.juxtapose(left, right)
            case "·" if not alike:
                return algebra.multiply(left, right)
            case "@" | "·":
                return algebra.dot(left, right)
        # NumPy's * works entry by entry and MATLAB's is the matrix product.
        dialect = self.scope.dialect
        if dialect.broadcasts and left.extent.is_square and right.extent.is_column:
            right = algebra.transpose(right)
        if dialect.broadcasts or (alike and (dialect.numpy or not left.extent.is_square)):
            return algebra.hadamard(left, right)
        return algebra.multiply(left, right)

    def quotient(self, top: Node, operator: Syntax) -> Node:
        written, position = self.items[0], operator.position
        bottom = self.factor()
        node = algebra.divide(top, bottom, position, entrywise=operator.text == "./")
        if operator.text == "//":
            node = algebra.apply("floor", FUNCTIONS["floor"], [node], position)
        self.divisor = bottom
        if not (item := self.beside):
            return node
        factor = self.next_factor()
        if bottom.extent.is_scalar and _ends_divisor(written, item, factor):
            return self.run([node, factor])
        if not self.scope.vocabulary.working:
            raise ambiguous(item, "1/(2n)", "(1/2)n")
        under = [False, True] if item.gap else [True, False]
        if factor.extent.is_scalar and self.scope.choose("divisor", item.position, under):
            while not item.gap and self.beside and not self.beside.gap:
                factor = algebra.multiply(factor, self.next_factor())
            return self.run([algebra.divide(top, algebra.multiply(bottom, factor), position)])
        return self.run([node, factor])

    def derivative(self, head: Syntax) -> Node:
        """It takes the rest of its term, or perhaps only the next factor, as in a product rule."""
        sign, variable = head.parts
        by = self.read_factor(variable) if variable.parts else None
        first = next((i for i in self.items if (i.kind, i.position) != ("by", head.position)), head)
        named = sign.text == "∇" and first.text in self.scope.vocabulary.derived  # as in ∇Z/Z
        doubtful = first.kind not in ("head", "series", "by") and first is not self.items[-1]
        tight = doubtful and self.scope.choose("reach", head.position, [named, not named])
        return calculus.differentiate(self.scope, sign, self.factor() if tight else self.read(), by)

    def function(self, head: Syntax) -> Node:
        name = head.text
        if name != "√" and (name not in BRACKETLESS or name in self.scope.vocabulary.functions):
            raise Unreadable(f"Put brackets after {name}.", position=head.position)
        argument = self.factor()
        if name != "√":
            while (item := self.beside) and core(item).kind not in _FUNCTIONS:
                if item.gap:
                    raise ambiguous(item, f"{name}(a b)", f"{name}(a) b")
                argument = algebra.multiply(argument, self.next_factor())
            slash = self.items[0] if self.items and self.items[0].text == "/" else None
            if slash and not slash.gap and core(self.items[1]).kind not in _FUNCTIONS:
                raise ambiguous(slash, f"{name}(a/b)", f"{name}(a)/b")
        return calls.headed(self.scope, self.read_factor, head, [argument])

    def series(self, head: Syntax) -> Node:
        subscript, top = calls.scripts(head)
        limit = self.read_factor(top) if top else None
        but = subscript and self.scope.vocabulary.working and _ALL_BUT.fullmatch(subscript.text)
        if subscript and but and head.text == "sum":
            subscript = subscript._replace(text=but[1])
        with self.scope.binding(subscript.text.partition("=")[0] if subscript else None):
            self.divisor = None
            body = self.read()
        if (sign := head.parts[-1]).kind == "SIGN" and sign.text == "-":
            body = algebra.negate(body, sign.position)
        if head.text == "prod" and self.divisor and not self.divisor.indices:
            raise ambiguous(head, "prod_i (a_i/b)", "(prod_i a_i)/b")
        if but and but[1] in body.indices and head.text == "sum":
            body = algebra.multiply(indices.unless_equal(but[1], but[2], body), body)
        text = subscript.text if subscript else ""
        return indices.series(head.text, text, limit, body, head.position, self.scope.vocabulary)


def _complementary(left: Node, right: Node) -> bool:
    """Whether this is like h(1 - h), which can only be meant entry by entry."""
    return any(
        first.op == "add"
        and any(term.constant for term in first.args)
        and calculus.names(first) == calculus.names(second)
        for first, second in ((left, right), (right, left))
    )


def _looks_applied(name: str, item: Syntax) -> bool:
    """Whether this is like L(w) or E[z]. Nobody brackets a lone factor, unless to transpose it."""
    group = core(item)
    if item.gap or group.kind != "group" or group.text == "{" or len(group.parts) != 1:
        return False
    if name == "E" and group.text == "[":
        return True
    lone = all(entry.kind == "NAME" for entry in group.parts[0].parts)
    return lone and name not in _COEFFICIENTS and item.kind in ("group", "power")


def _is_digits(syntax: Syntax) -> bool:
    while syntax.kind in ("group", "row") and len(syntax.parts) == 1:
        syntax = syntax.parts[0]
    return syntax.kind == "NUMBER"


def _is_root(power: Syntax, slash: Syntax, divisor: Syntax) -> bool:
    """Whether this is like x^1/2 or x^-1/2."""
    if power.kind != "power" or slash.gap or divisor.kind != "NUMBER":
        return False
    exponent = _unsigned(power.parts[2])
    return (exponent.kind, exponent.text) == ("NUMBER", "1")


def _unsigned(exponent: Syntax) -> Syntax:
    while exponent.kind == "term":
        exponent = exponent.parts[-1]
    return exponent


def _open_ended(power: Syntax) -> bool:
    """Whether this is an exponential, such as e^2 or 2^-a, that the next factor might continue."""
    base, exponent = power.parts[0], _unsigned(power.parts[2])
    return (
        base.kind in ("CONSTANT", "NUMBER")
        and base.text not in ("pi", "I")
        and core(exponent).kind != "group"
    )


def _base(node: Node) -> Node:
    return node.args[0] if node.op == "power" else node


def _ends_divisor(divisor: Syntax, item: Syntax, factor: Node) -> bool:
    """Whether, in a/b c, nobody would take c to be under the line."""
    start = core(item)
    if item.kind == "series" or (start.kind == "group" and factor.entries > 1 and factor.constant):
        return True
    if core(divisor).kind == "group":
        return bool(item.gap) or start.kind != "group" or not factor.extent.is_scalar
    root = start.text in ("sqrt", "√")
    apart = start.kind in ("group", "fence", "fraction", *_FUNCTIONS) and not root
    exponential = item.kind == "power" and start.kind == "CONSTANT" and start.text == "e"
    of_an_array = not factor.extent.is_scalar or any(
        not arg.extent.is_scalar for arg in _base(factor).args if start.kind == "fence"
    )
    if divisor.kind == "NUMBER" and of_an_array:  # as in 1/2‖w‖²
        return True
    return bool(item.gap) and (apart or exponential or not factor.extent.is_scalar)
