"""The formulas of calculated questions. They are parsed as arithmetic, and never run as Python."""

import math
import operator
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

from lark import Lark, LarkError, Token, Tree

from gradrill.catalogue.quizzes.omissions import LeftOut

_MAX_CHARACTERS = 2000
_GRAMMAR = r"""
    ?choice: either | either "?" choice ":" choice -> conditional
    !?either: both | either "||" both -> binary
    !?both: comparison | both "&&" comparison -> binary
    !?comparison: sum | sum ("<" | "<=" | ">" | ">=" | "==" | "!=") sum -> binary
    !?sum: product | sum ("+" | "-") product -> binary
    !?product: signed | product ("*" | "/" | "%") signed -> binary
    !?signed: power | ("+" | "-") signed -> sign
    !?power: atom | atom ("**" | "^") signed -> binary
    ?atom: NUMBER | NAME | BRACED | "(" choice ")" | NAME "(" (choice ("," choice)*)? ")" -> call
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
    NAME: /[A-Za-z_]\w*/
    BRACED: /\{[^{}]+\}/
    %ignore /\s+/
"""

Values = Mapping[str, float]
Formula = Callable[[Values], float]
Functions = Mapping[str, Callable[..., float]]


class Undefined(ArithmeticError):
    """A formula has no value for these numbers."""


def rounded(value: float, places: float = 0) -> float:
    """A half goes away from zero, as it does in Moodle and in Canvas."""
    step = Decimal(1).scaleb(-max(min(int(places), 30), -30))
    return float(Decimal(f"{value:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=400)))


def _remainder(a: float, b: float) -> float:
    return math.fmod(math.trunc(a), math.trunc(b))


_OPERATORS: Functions = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": _remainder,
    "**": math.pow,
    "^": math.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
}
_AS_IN_PYTHON = (
    "acos acosh asin asinh atan atan2 atanh ceil cos cosh exp expm1 floor fmod hypot log log10 "
    "log1p pow sin sinh sqrt tan tanh"
)
MOODLE: Functions = {name: getattr(math, name) for name in _AS_IN_PYTHON.split()} | {
    "abs": abs,
    "max": max,
    "min": min,
    "round": rounded,
    "pi": lambda: math.pi,
    "deg2rad": math.radians,
    "rad2deg": math.degrees,
    "is_finite": math.isfinite,
    "is_infinite": math.isinf,
    "is_nan": math.isnan,
    "decbin": lambda number: float(f"{int(number):b}"),
    "decoct": lambda number: float(f"{int(number):o}"),
    "bindec": lambda digits: int(f"{digits:.0f}", 2),
    "octdec": lambda digits: int(f"{digits:.0f}", 8),
}
CANVAS: Functions = {
    **MOODLE,
    "ln": math.log,
    "log": lambda number, base=10: math.log(number, base),
    "e": lambda power=1: math.exp(power),
    "deg_to_rad": math.radians,
    "rad_to_deg": math.degrees,
}


def formula(text: str, functions: Functions = MOODLE) -> Formula:
    """What it gives raises Undefined if there is no finite value, and LeftOut if there never is."""
    if len(text) > _MAX_CHARACTERS:
        raise LeftOut(f"A formula in it has over {_MAX_CHARACTERS:,} characters.")
    shown = " ".join(text.split())[:80]
    try:
        tree = _parser().parse(text)
    except LarkError:
        raise LeftOut(f"The formula {shown} cannot be read.") from None

    def value(values: Values) -> float:
        try:
            result = _value(tree, values, functions)
        except KeyError as unknown:
            raise LeftOut(
                f"The formula {shown} uses {unknown.args[0]}, which is unknown."
            ) from None
        except TypeError:
            raise LeftOut(
                f"The formula {shown} gives a function too few or too many values."
            ) from None
        except (ArithmeticError, ValueError):
            raise Undefined from None
        if not math.isfinite(result):
            raise Undefined
        return float(f"{result:.15g}")  # without the last digit's rounding error

    return value


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="choice", parser="lalr")


def _value(node: Tree[Token] | Token, values: Values, functions: Functions) -> float:
    def of(child: Tree[Token] | Token) -> float:
        return _value(child, values, functions)

    if isinstance(node, Token):
        name = node.strip("{}")
        if node.type == "NAME" and name not in values:
            return float(functions[name.lower()]())  # a constant, such as pi
        return float(node) if node.type == "NUMBER" else values[name]
    first, *rest = node.children
    match node.data:
        case "binary":
            return float(_OPERATORS[str(rest[0])](of(first), of(rest[1])))
        case "sign":
            return -of(rest[0]) if first == "-" else of(rest[0])
        case "conditional":
            return of(rest[0] if of(first) else rest[1])
    return float(functions[str(first).lower()](*map(of, rest)))
