"""Edits of what a formula already has: its operators, constants, variables and indices."""

import ast
from collections.abc import Iterator
from itertools import combinations, pairwise

from gradrill_graders.code.edits import kinds
from gradrill_graders.code.edits.sites import BASIC, COMMON, NUMPY, PLAUSIBLE, RARE, Change, Site

# Each operator, then what it may be mistaken for: basic, common and plausible.
_OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Add: ("+", "-", "", "*"),
    ast.Sub: ("-", "+", "", "/ *"),
    ast.Mult: ("*", "/", "@ **", "+ -"),
    ast.Div: ("/", "*", "//", "-"),
    ast.FloorDiv: ("//", "/", "", "% *"),
    ast.Mod: ("%", "", "//"),
    ast.MatMult: ("@", "*"),
    ast.Pow: ("**", "*"),
    ast.BitXor: ("^", "", "**"),
    ast.BitAnd: ("&", "", "|"),
    ast.BitOr: ("|", "", "&"),
    ast.And: ("and", "or"),
    ast.Or: ("or", "and"),
    ast.Lt: ("<", "<= >", ">=", "!="),
    ast.LtE: ("<=", "< >=", ">", "=="),
    ast.Gt: (">", ">= <", "<=", "!="),
    ast.GtE: (">=", "> <=", "<", "=="),
    ast.Eq: ("==", "!=", "<= >=", "< >"),
    ast.NotEq: ("!=", "==", "< >"),
    ast.Is: ("is", "", "=="),
}
_INFINITY = 'float("inf")'


def operators(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            yield from _between(site, left, operator, right)
        case ast.BoolOp(connective, [left, right, *_] as values):
            yield from _between(site, left, connective, right)
            yield from site.become(kinds.CONDITION, COMMON, *map(site.bracketed, values))
        case ast.Compare(first, comparisons, others):
            for comparison, pair in zip(comparisons, pairwise([first, *others]), strict=True):
                yield from _between(site, pair[0], comparison, pair[1])
        case ast.UnaryOp(ast.USub()):
            start, _ = site.text.span(site.node)
            kind = kinds.INDEX if isinstance(site.parent, ast.Slice | ast.Subscript) else kinds.SIGN
            yield Change(kind, BASIC, start, start + 1, "", "-")
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield from site.become(kinds.CONDITION, COMMON, site.bracketed(operand))
        case ast.Attribute(_, "T" | "mT" as name):
            _, end = site.text.span(site.node)
            rank = BASIC if name == "T" else COMMON
            yield Change(kinds.TRANSPOSE, rank, end - len(name) - 1, end, "", name)


def _between(site: Site, left: ast.expr, operator: ast.AST, right: ast.expr) -> Iterator[Change]:
    old, *ranked = _OPERATORS.get(type(operator), ("",))
    start = site.text.bytes.find(old.encode(), site.text.span(left)[1], site.text.span(right)[0])
    for rank, others in enumerate(ranked if start >= 0 else ()):
        for new in others.split():
            kind = kinds.SIGN if {old, new} == {"+", "-"} else kinds.OPERATOR
            if isinstance(operator, ast.cmpop | ast.boolop):
                kind = kinds.CONDITION
            yield Change(kind, rank, start, start + len(old), new, (old, new))


def operands(site: Site) -> Iterator[Change]:
    if not isinstance(node := site.node, ast.BinOp) or not (sign := _sign(node)):
        return
    left, right = site.bracketed(node.left), site.bracketed(node.right)
    yield from site.become(kinds.EXTRA_TERM, COMMON, left, habit="left")
    yield from site.become(kinds.EXTRA_TERM, COMMON, right, habit="right")
    if sign not in ("+", "*"):
        yield from site.become(kinds.ORDER, COMMON, f"({right} {sign} {left})", habit="swap")
    if sign == "@":
        turned = f"({left}.T @ {right}.T)", f"({right}.T @ {left})", f"({right} @ {left}.T)"
        yield from site.become(kinds.TRANSPOSE, PLAUSIBLE, *turned)
    if sign == "/" and "whole" not in (site.sort_of(node.right), site.sort):
        inverse = f"{NUMPY}.linalg.inv({right})"
        yield from site.become(kinds.OPERATOR, PLAUSIBLE, inverse, f"({left} @ {inverse})")
    if sign == "**" and site.sort == "whole":  # the two sides need not be equal
        others = [f"{name}[1]" if site.sorts.get(name) == "wholes" else name for name in site.names]
        yield from site.become(kinds.VARIABLE, PLAUSIBLE, *(f"({left} * {n})" for n in others))
    if sign in ("*", "@"):
        yield from site.become(kinds.OPERATOR, PLAUSIBLE, f"({left}[:, None] * {right})")
    for number, regrouped in enumerate(_regrouped(site, node)):
        yield from site.become(kinds.BRACKETS, COMMON, f"({regrouped})", habit=f"group {number}")


def _regrouped(site: Site, node: ast.BinOp) -> Iterator[str]:
    text, sign = site.bracketed, _sign(node)
    match node.left:
        case ast.BinOp(a, _, b) as inner:
            yield f"{text(a)} {_sign(inner)} ({text(b)} {sign} {text(node.right)})"
        case ast.UnaryOp(ast.USub(), a):
            yield f"-({text(a)} {sign} {text(node.right)})"
        case ast.Call(function, [a, *rest], options):
            others = "".join(f", {site.text(other)}" for other in (*rest, *options))
            yield f"{site.text(function)}({text(a)} {sign} {text(node.right)}{others})"
    match node.right:
        case ast.BinOp(b, _, c) as inner:
            yield f"({text(node.left)} {sign} {text(b)}) {_sign(inner)} {text(c)}"
            if isinstance(node.left, ast.BinOp):  # a + b - c / d, for (a + b - c) / d, is above
                a, inside = node.left.left, f"{text(node.left.right)} {sign} {text(b)}"
                yield f"{text(a)} {_sign(node.left)} ({inside}) {_sign(inner)} {text(c)}"


def outside_a_call(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.Call(function, [ast.BinOp(a, _, b) as inner], options) if _sign(inner):
            name, sign = site.text(function), _sign(inner)
            rest = "".join(f", {site.text(option)}" for option in options)
            left, right = site.bracketed(a), site.bracketed(b)
            moved = (
                f"({name}({left}{rest}) {sign} {right})",
                f"({left} {sign} {name}({right}{rest}))",
            )
            yield from site.become(kinds.BRACKETS, COMMON, *moved)


def _sign(node: ast.BinOp) -> str:
    return _OPERATORS.get(type(node.op), ("",))[0]


def constants(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.Constant(bool(flag)):
            keeps_axis = str(getattr(site.parent, "arg", "")).startswith("keepdim")
            yield from site.become(kinds.AXIS if keeps_axis else kinds.OPTION, BASIC, str(not flag))
        case ast.Constant(int(number)):
            kind = kinds.CONSTANT
            if isinstance(site.parent, ast.Subscript):
                kind = kinds.AXIS if site.sort_of(site.parent.value) == "wholes" else kinds.INDEX
            yield from site.become(kind, BASIC, str(number + 1))
            yield from site.become(kind, COMMON, f"({number - 1})", str(2 * number))
            yield from site.become(kind, PLAUSIBLE, "0", "1", "2", "(-1)", "0.5", f"{number + 2}")
            yield from site.become(kind, PLAUSIBLE, f"{number // 2}", f"{number}.0")
            if number >= 5:  # of steps, say
                yield from site.become(kind, PLAUSIBLE, str(10 * number), str(100 * number))
        case ast.Constant(float(real)):
            yield from site.become(kinds.CONSTANT, BASIC, str(2 * real or 1.0))
            yield from site.become(kinds.CONSTANT, COMMON, str(real / 2), "1.0", "0.0")
            scaled = (str(real * factor) for factor in (1e-8, 1e-4, 1e4))
            yield from site.become(kinds.CONSTANT, PLAUSIBLE, *scaled, "1e-10", "1e-300", "2.0")
        case ast.Constant(str(letters)) if "->" in letters:
            for a, b in pairwise(range(len(letters))):
                if letters[a : b + 1].isalpha():
                    turned = letters[:a] + letters[b] + letters[a] + letters[b + 1 :]
                    yield from site.become(kinds.AXIS, COMMON, repr(turned))
    if _is_a_limit(site):
        yield from site.become(kinds.CONSTANT, COMMON, f"(-{_INFINITY})", _INFINITY, "0")
    if isinstance(site.node, ast.Constant) and site.sort in ("whole", "real"):
        for name in site.names:
            if site.sorts.get(name) == "array" and isinstance(site.parent, ast.BinOp):
                yield from site.become(kinds.CONSTANT, PLAUSIBLE, name)
            if site.sorts.get(name, "real") in ("whole", "real"):
                yield from site.become(
                    kinds.CONSTANT, COMMON if site.is_unused(name) else RARE, name
                )
    is_a_setting = isinstance(site.node, ast.Name) and site.node.id in site.scope.parameters
    if is_a_setting and site.sort in ("whole", "real") and is_read(site):  # given its usual value
        yield from site.become(kinds.VARIABLE, PLAUSIBLE, "0", "1", "2")


def _is_a_limit(site: Site) -> bool:
    """A value that a search starts from, or that fills what is masked."""
    match site.node:
        case ast.Attribute(attr="min" | "max" | "inf" | "tiny" | "eps"):
            return getattr(site.parent, "func", None) is not site.node
        case ast.Call(ast.Name("float"), [ast.Constant(str())]):
            return True
        case ast.Constant() | ast.UnaryOp(operand=ast.Constant() | ast.Attribute()):
            is_value = isinstance(site.parent, ast.Assign | ast.Call)
            return is_value and site.sort in ("whole", "real", None)
    return False


def variables(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.Name(old, ast.Load()) if old in site.scope.set_on and old != "self":
            for name in site.names:
                sort = site.sorts.get(name)
                if name == old or (sort and site.sort and _family(sort) != _family(site.sort)):
                    continue
                alike = name[0] == old[0] or name[-1] == old[-1] or sort == site.sort == "whole"
                rank = COMMON if site.is_unused(name) or alike else PLAUSIBLE
                start, end = site.text.span(site.node)
                yield Change(kinds.VARIABLE, rank, start, end, name, _renaming(old, name))
        case ast.Attribute(ast.Name("self"), old, ast.Load()):
            others = (f"self.{name}" for name in site.scope.attributes if name != old)
            yield from site.become(kinds.VARIABLE, COMMON, *others)
    if site.sort == "whole" and not isinstance(site.node, ast.Constant) and is_read(site):
        # A size that the program has no name for.
        if not isinstance(site.node, ast.BinOp):
            yield from site.become(kinds.VARIABLE, PLAUSIBLE, *sizes(site))
        if not isinstance(site.node, ast.Name):
            yield from site.become(kinds.VARIABLE, PLAUSIBLE, *site.wholes)


def _renaming(old: str, new: str) -> tuple[str, str]:
    """Alike for `k_h` in place of `s_h`, and `k_w` in place of `s_w`."""
    return (old[:-1], new[:-1]) if old[-1] == new[-1] and old[1:] and new[1:] else (old, new)


def _family(sort: str) -> str:
    return "real" if sort == "whole" else sort


def sizes(site: Site) -> list[str]:
    arrays = [name for name in site.scope.parameters if site.sorts.get(name) == "array"]
    return [f"{name}.shape[{axis}]" for name in arrays[:3] for axis in (0, -1)]


def is_read(site: Site) -> bool:
    return isinstance(getattr(site.node, "ctx", ast.Load()), ast.Load)


def orders(site: Site) -> Iterator[Change]:
    match site.node:
        case ast.Tuple(items) | ast.List(items) | ast.Call(args=items):
            pass
        case ast.IfExp(_, first, second):
            items = [first, second]
        case _:
            return
    for (i, a), (j, b) in combinations(enumerate(items[:6]), 2):
        (start, middle), (later, end) = site.text.span(a), site.text.span(b)
        new = site.text(b) + site.text.bytes[middle:later].decode() + site.text(a)
        yield Change(kinds.ORDER, COMMON if j == i + 1 else PLAUSIBLE, start, end, new, (i, j))


def indices(site: Site) -> Iterator[Change]:
    if not isinstance(node := site.node, ast.Subscript):
        return
    whole = site.text(node.value)
    items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if is_read(site):
        yield from site.become(kinds.INDEX, COMMON, f"({whole})", habit="all")
    if len(items) == 1 and site.sort_of(node.value) in ("array", None):
        yield from site.become(kinds.AXIS, COMMON, f"({whole})[:, {site.text(node.slice)}]")
    for item in items:
        if len(items) > 1:
            rest = ", ".join(site.text(other) for other in items if other is not item)
            yield from site.become(kinds.AXIS, PLAUSIBLE, f"({whole})[{rest}]")
        match item:
            case ast.Slice(None, None, None):
                others = ["::-1", *(f"range(len({whole}))" for _ in items[1:2])]
            case ast.Slice(None, ast.expr() as upper, None):
                end = site.bracketed(upper)
                others = [":", f"-{end}:", f"{end}:", f":-{end} - 1:-1"]
                start_at, end_at = site.text.span(item)
                yield Change(kinds.INDEX, COMMON, start_at, end_at, f"::{end}", "step")
            case ast.Slice(ast.expr() as lower, None, None):
                start = site.bracketed(lower)
                others = [":", f":{start}", f":-{start}", f":{start} - 1:-1"]
            case _:
                others = [":"]
        yield from site.become(kinds.INDEX, PLAUSIBLE, *others, node=item)
        if isinstance(item, ast.Constant):  # where a loop's counter belongs
            yield from site.become(kinds.INDEX, COMMON, *site.wholes[:8], node=item)


def windows(site: Site) -> Iterator[Change]:
    """A slice ends its own length after its start."""
    match site.node:
        case ast.Slice(ast.expr() as lower, ast.BinOp() | ast.Name() as upper):
            (start, end), first = site.text.span(upper), site.bracketed(lower)
            for size in (part for part in ast.walk(upper) if site.sort_of(part) == "whole"):
                new, habit = f"{first} + {site.bracketed(size)}", site.text(size)[:1]
                yield Change(kinds.COUNT, COMMON, start, end, new, ("window", habit))
