"""Writes a node out: as LaTeX for a preview, or as plain text that reads back the same."""

import re
from abc import ABC, abstractmethod
from enum import IntEnum

from gradrill_graders.answers.maths.indices import OUTCOME
from gradrill_graders.answers.maths.names import Vocabulary, name_of
from gradrill_graders.answers.maths.tree import ONE, Length, Node, show_length


class Binding(IntEnum):
    """How tightly some text holds together, which decides whether it needs brackets."""

    SUM = 0
    SIGNED = 1  # or anything else that cannot be followed by a factor
    PRODUCT = 2
    POWER = 3
    ATOM = 4


Printed = tuple[str, Binding]


def latex(node: Node, vocabulary: Vocabulary) -> str:
    return _Latex(vocabulary).show(node)


def plain(node: Node) -> str:
    return _Plain().show(node)


def length_latex(length: Length) -> str:
    return re.sub(r"[^\W\d][^+]*", lambda size: name_of(size[0]).latex, show_length(length))


class _Printer(ABC):
    brackets = "(", ")"

    @abstractmethod
    def write(self, node: Node) -> Printed:
        """Any node that the two notations write differently."""

    def printed(self, node: Node) -> Printed:
        if node.op == "fit":
            return self.printed(node.args[0])
        if node.op == "negate":
            return "-" + self.negated(node.args[0]), Binding.SIGNED
        if node.op == "add":
            first, *rest = (self.show(term, Binding.SIGNED) for term in node.args)
            signed = (f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest)
            return first + "".join(signed), Binding.SUM
        return self.write(node)

    def negated(self, node: Node) -> str:
        text = self.show(node, Binding.SIGNED)
        return text.join(self.brackets) if text[0] == "-" else text

    def show(self, node: Node, needed: Binding = Binding.SUM) -> str:
        text, binding = self.printed(node)
        return text if binding >= needed else text.join(self.brackets)

    def table(self, node: Node) -> tuple[str, str]:
        """What a vector or a matrix holds, and the indices of its rows and columns."""
        body, counter = node.args
        if body.op == "transpose" and body.args[0].op == "vector":
            body, second = body.args[0].args
            return self.show(body), counter.text + second.text
        return self.show(body), counter.text

    def rows(self, grid: Node) -> list[list[str]]:
        """The entries of a matrix, whose rows may have been typed as lists of their own."""
        rows = []
        for row in grid.args:
            if len(row.args) == 1 and row.args[0].op == "grid":
                rows += self.rows(row.args[0])
            else:
                rows.append([self.show(entry) for entry in row.args])
        return rows


class _Plain(_Printer):
    def write(self, node: Node) -> Printed:
        args, show = node.args, self.show
        match node.op:
            case "scale" | "matmul" | "hadamard" | "divide":
                sign = {
                    "scale": "*",
                    "matmul": " @ ",
                    "hadamard": " .* ",
                    "divide": node.text + "/",
                }
                right = show(args[1], Binding.POWER)
                return show(args[0], Binding.PRODUCT) + sign[node.op] + right, Binding.PRODUCT
            case "beside":
                left = show(args[0]) if args[0].op == "beside" else f"({show(args[0])})"
                return f"{left}({show(args[1])})", Binding.PRODUCT
            case "power" | "matrix power":
                exponent = show(args[1])
                if not exponent.isdigit() or exponent == "1":  # x^1/2 would be ambiguous
                    exponent = (
                        f"(+{exponent})" if exponent.strip("-") in ("T", "t") else f"({exponent})"
                    )
                return f"{show(args[0], Binding.ATOM)}{node.text}^{exponent}", Binding.POWER
            case "transpose":
                inner = show(args[0], Binding.ATOM)
                return (
                    f"transpose({inner})" if args[0].extent.is_scalar else inner + ".T"
                ), Binding.POWER
            case "pick":
                places = ",".join(show(place) for place in args[1:])
                base = show(args[0], Binding.ATOM) if args[0].op == "name" else f"({show(args[0])})"
                return f"{base}_{{{places}}}", Binding.POWER
            case "sum" | "prod":
                index, length = next(iter(args[1].indices.items()))
                top = "" if args[0].indices.get(index) == length else f"^(+{show_length(length)})"
                return f"({node.op}_{{{index}}}{top} ({show(args[0])}))", Binding.ATOM
            case "vector":
                return "([{}]_{{{}}})".format(*self.table(node)), Binding.ATOM
            case "call" | "diag":
                return f"{node.text or 'diag'}({', '.join(map(show, args))})", Binding.ATOM
            case "grid":
                return f"[{'; '.join(', '.join(row) for row in self.rows(node))}]", Binding.ATOM
            case "filled":
                return f"{node.text}({', '.join(map(show_length, node.extent))})", Binding.ATOM
            case "derivative" | "differential" | "tensor" | "laid" | "shown" | "optimum" | "at":
                return f"{node.op} {node.text}({', '.join(map(show, args))})", Binding.ATOM
            case "constant" if node.text != "I":
                # Not by name, which the question that this is spliced into may have declared.
                return "exp(1)" if node.text == "e" else "arccos(-1)", Binding.ATOM
        return node.text, Binding.ATOM


class _Latex(_Printer):
    brackets = r"\left(", r"\right)"

    def __init__(self, vocabulary: Vocabulary):
        self.vocabulary = vocabulary

    def write(self, node: Node) -> Printed:
        args, show = node.args, self.show
        match node.op:
            case "number":
                digits, _, exponent = node.text.partition("e")
                if exponent:
                    return rf"{digits} \times 10^{{{int(exponent)}}}", Binding.PRODUCT
                return digits, Binding.ATOM
            case "name":
                return self.vocabulary.latex[node.text], Binding.ATOM
            case "scale" | "matmul" | "beside":
                return self.product(*args)
            case "hadamard":
                return r" \odot ".join(show(arg, Binding.POWER) for arg in args), Binding.SIGNED
            case "divide" if node.text and args[1].extent.is_square:  # not an inverse
                return r" \oslash ".join(show(arg, Binding.POWER) for arg in args), Binding.SIGNED
            case "divide":
                return rf"\frac{{{show(args[0])}}}{{{show(args[1])}}}", Binding.POWER
            case "power" | "matrix power":
                entrywise = r"\circ " if node.text and node.extent.is_square else ""
                exponent = show(args[1], Binding.POWER if entrywise else Binding.SUM)
                return f"{self.base(args[0])}^{{{entrywise}{exponent}}}", Binding.POWER
            case "transpose":
                return rf"{self.base(args[0])}^{{\top}}", Binding.POWER
            case "pick":
                return self.pick(node), Binding.ATOM
            case "sum" | "prod":
                index, length = next(iter(args[1].indices.items()))
                head = rf"\{node.op}_{{{index}=1}}^{{{length_latex(length)}}}"
                return f"{head} {show(args[0], Binding.PRODUCT)}", Binding.SIGNED
            case "vector":
                return r"\left[{}\right]_{{{}}}".format(*self.table(node)), Binding.POWER
            case "shape":
                axes = ", ".join(map(show, args)) + "," * (len(args) == 1)
                return axes.join(self.brackets), Binding.ATOM
            case "call" | "diag":
                return self.call(node)
            case "grid":
                body = r" \\ ".join(" & ".join(row) for row in self.rows(node))
                return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}", Binding.ATOM
            case "filled":
                letter = {"eye": "I", "ones": r"\mathbf{1}", "zeros": r"\mathbf{0}"}[node.text]
                lengths = node.extent[
                    : 1 if node.text == "eye" or node.extent.columns == ONE else 2
                ]
                size = r" \times ".join(map(length_latex, lengths))
                return f"{letter}_{{{size}}}", Binding.ATOM
            case "derivative" | "tensor":
                return self.derivative(*args)
            case "differential":
                return rf"\mathrm{{d}}{show(args[0], Binding.ATOM)}", Binding.POWER
            case "laid":
                return self.printed(args[0])
            case "at":
                variable = self.vocabulary.latex[self.vocabulary.variable]
                return (
                    rf"\left.{show(args[0])}\right|_{{{variable} = {show(args[1])}}}",
                    Binding.POWER,
                )
            case "optimum":
                head = rf"\operatorname*{{arg\,{node.text}}}_{{{show(args[1])}}}"
                return f"{head} {show(args[0], Binding.SIGNED)}", Binding.SUM
            case "shown" if node.text == "by formula":
                return self.derivative(*args[1:])
            case "shown":
                name = r"\mathbb{E}" if node.text == "E" else rf"\operatorname{{{node.text}}}"
                return rf"{name}\left[{', '.join(map(show, args[1:]))}\right]", Binding.POWER
        return r"\pi" if node.text == "pi" else node.text, Binding.ATOM

    def derivative(self, body: Node, by: Node) -> Printed:
        top, bottom = r"\partial", rf"\partial {self.show(by, Binding.ATOM)}"
        inner = body.args[0] if body.op == "laid" else body
        if inner.op == "derivative":
            body, first = inner.args[0], rf"\partial {self.show(inner.args[1], Binding.ATOM)}"
            top, bottom = top + "^{2}", f"{{{bottom}}}^{{2}}" if first == bottom else bottom + first
        if body.op in ("name", "pick"):
            return rf"\frac{{{top} {self.show(body)}}}{{{bottom}}}", Binding.POWER
        return rf"\frac{{{top}}}{{{bottom}}}\left[{self.show(body)}\right]", Binding.POWER

    def base(self, node: Node) -> str:
        text = self.show(node, Binding.ATOM)
        return (
            f"{{{text}}}"
            if ("^" in text and node.op in ("name", "pick")) or text.endswith("'")
            else text
        )

    def product(self, left: Node, right: Node) -> Printed:
        series = right.op in ("sum", "prod")
        first = self.show(left, Binding.PRODUCT)
        second = self.show(right, Binding.SIGNED if series else Binding.PRODUCT)
        numeric = second[0].isdigit() or (second.startswith(r"\frac") and first[-1].isdigit())
        return first + (
            r" \cdot " if numeric else " "
        ) + second, Binding.SIGNED if series else Binding.PRODUCT

    def pick(self, node: Node) -> str:
        base, *places = node.args
        if (base.op, base.text) == ("filled", "eye") and len(places) == 2:
            return rf"\delta_{{{','.join(map(self.show, places))}}}"
        text = self.show(base, Binding.ATOM)
        if base.op == "name" and len(places) == 1:
            rows = (name for name, matrix in self.vocabulary.rows.items() if matrix == base.text)
            text = self.vocabulary.latex[next(rows, base.text)]
        if places[0].text == OUTCOME:
            return text
        if "_" in text or text.endswith("'"):
            text = (
                text
                if text.startswith(r"\left(") and text.endswith(r"\right)")
                else text.join(self.brackets)
            )
        return f"{text}_{{{','.join(map(self.show, places))}}}"

    def call(self, node: Node) -> Printed:
        name = (
            r"\operatorname{diag}"
            if node.op == "diag"
            else self.vocabulary.function(node.text).latex
        )
        args = [self.show(arg) for arg in node.args]
        if node.text == "abs" and not node.extent.is_scalar:
            name = r"\operatorname{abs}"  # bars would say a norm or a determinant
        if "#" not in name:
            return name + ", ".join(args).join(self.brackets), Binding.POWER
        text = re.sub(r"#(\d)", lambda slot: args[int(slot[1]) - 1], name)
        return text, Binding.POWER if node.text in ("log", "pinv", "factorial") else Binding.ATOM
