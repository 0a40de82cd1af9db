"""The built-in functions: how each is spelt, shown and computed.

Arguments are stacks of matrices: the last two axes are rows and columns. Where a function is
undefined it gives NaN; it never raises.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
ENTRIES = (-2, -1)
_SINGULAR = 1e14  # the condition number past which an inverse is only rounding error
_WHOLE = 1e-9  # how far rounding may have moved a whole number


@dataclass(frozen=True)
class Function:
    apply: Callable[..., Array]
    latex: str  # a name, or a template with # for each argument
    takes: Literal["entries", "array", "square", "vectors"] = "entries"
    gives: Literal["same", "scalar", "transposed"] = "same"
    arity: int = 1
    steps: bool = False  # it jumps, so its argument must not be disturbed
    cost: int = 2


def inverse(a: Array) -> Array:
    usable = np.isfinite(np.linalg.slogdet(a).logabsdet)[..., None, None]
    result = np.linalg.inv(np.where(usable, a, np.eye(a.shape[-1])))
    condition = largest(a) * largest(result)
    return np.where(usable & (condition < _SINGULAR), result, np.nan)


def largest(a: Array) -> Array:
    return np.asarray(np.abs(a).max(ENTRIES, keepdims=True))


def _pseudoinverse(a: Array) -> Array:
    usable = largest(a) < 1e100
    return np.where(usable, np.linalg.pinv(np.where(usable, a, 0), 1e-10), np.nan)


def _norm(a: Array, order: Array | float = 2.0) -> Array:
    return np.asarray((np.abs(a) ** order).sum(ENTRIES, keepdims=True) ** (1 / order))


def _softmax(a: Array) -> Array:
    axis = -2 if a.shape[-1] == 1 else -1  # down a column vector, else along each row
    weights = np.exp(a - a.max(axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis, keepdims=True))


def _logsumexp(a: Array) -> Array:
    top = a.max(ENTRIES, keepdims=True)
    return np.asarray(top + np.log(np.exp(a - top).sum(ENTRIES, keepdims=True)))


_FACTORIALS = np.array([*map(math.factorial, range(171)), math.inf], dtype=float)


def _factorial(a: Array) -> Array:
    whole = (np.abs(a - np.rint(a)) < _WHOLE) & (a > -0.5)
    return np.where(
        whole, _FACTORIALS[np.where(whole, np.rint(a), 0).clip(0, 171).astype(int)], np.nan
    )


def _binomial(n: Array, k: Array) -> Array:
    return np.asarray(np.rint(_factorial(n) / _factorial(k) / _factorial(n - k)))


def _named(name: str) -> str:
    return rf"\operatorname{{{name}}}"


def _reduction(reduce: Callable[..., Array], latex: str) -> Function:
    return Function(lambda a: reduce(a, axis=ENTRIES, keepdims=True), latex, "array", "scalar")


FUNCTIONS: dict[str, Function] = {
    **{
        name: Function(getattr(np, name), "\\" + name)
        for name in (
            "exp",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "arcsin",
            "arccos",
            "arctan",
        )
    },
    "ln": Function(np.log, r"\ln"),
    "log2": Function(np.log2, r"\log_{2}"),
    "log10": Function(np.log10, r"\log_{10}"),
    "log": Function(lambda a, base: np.log(a) / np.log(base), r"\log_{#2}\left(#1\right)", arity=2),
    "log1p": Function(np.log1p, _named("log1p")),
    "expm1": Function(np.expm1, _named("expm1")),
    "logaddexp": Function(np.logaddexp, _named("logaddexp"), arity=2, cost=4),
    "sqrt": Function(np.sqrt, r"\sqrt{#1}"),
    "cbrt": Function(np.cbrt, r"\sqrt[3]{#1}"),
    "sech": Function(lambda a: 1 / np.cosh(a), _named("sech")),
    "arctanh": Function(np.arctanh, _named("artanh")),
    "sigmoid": Function(lambda a: np.exp(-np.logaddexp(0, -a)), _named("sigmoid"), cost=4),
    "logit": Function(lambda a: np.log(a / (1 - a)), _named("logit")),
    "softplus": Function(lambda a: np.logaddexp(0, a), _named("softplus"), cost=4),
    "relu": Function(lambda a: np.maximum(a, 0), _named("ReLU")),
    "abs": Function(np.abs, r"\left|#1\right|"),
    "maximum": Function(np.maximum, r"\max", arity=2),
    "minimum": Function(np.minimum, r"\min", arity=2),
    "sign": Function(np.sign, _named("sign"), steps=True),
    "step": Function(lambda a: np.heaviside(a, 0), _named("step"), steps=True),
    "floor": Function(lambda a: np.floor(a + _WHOLE), r"\left\lfloor #1\right\rfloor", steps=True),
    "ceil": Function(lambda a: np.ceil(a - _WHOLE), r"\left\lceil #1\right\rceil", steps=True),
    "factorial": Function(_factorial, r"\left(#1\right)!", steps=True),
    "binom": Function(_binomial, r"\binom{#1}{#2}", arity=2, steps=True, cost=6),
    "sum": _reduction(np.sum, _named("sum")),
    "prod": _reduction(np.prod, _named("prod")),
    "mean": _reduction(np.mean, _named("mean")),
    "max": _reduction(np.max, r"\max"),
    "min": _reduction(np.min, r"\min"),
    "logsumexp": Function(_logsumexp, _named("logsumexp"), "array", "scalar"),
    "softmax": Function(_softmax, _named("softmax"), "array", cost=4),
    "norm": Function(_norm, r"\left\|#1\right\|", "array", "scalar"),
    "pnorm": Function(_norm, r"\left\|#1\right\|_{#2}", "array", "scalar", arity=2),
    "maxnorm": Function(largest, r"\left\|#1\right\|_{\infty}", "array", "scalar"),
    "trace": Function(
        lambda a: np.einsum("...ii", a)[..., None, None], _named("tr"), "square", "scalar"
    ),
    "det": Function(lambda a: np.linalg.det(a)[..., None, None], r"\det", "square", "scalar"),
    "pinv": Function(_pseudoinverse, r"\left(#1\right)^{+}", "array", "transposed", cost=20),
}

# Functions that are another way to write an operator or a matrix, with their numbers of arguments.
FORMS = {
    **dict.fromkeys(("transpose", "inv", "logdet", "square", "eye", "ones", "zeros"), 1),
    **dict.fromkeys(("pow", "matrix_power", "dot", "outer", "multiply", "solve", "Rational"), 2),
    **dict.fromkeys(("diag", "concat"), 0),  # any number
}
_SYNONYMS = {
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arctanh": "atanh artanh",
    "sigmoid": "expit logistic",
    "relu": "ReLU ReLu",
    "abs": "fabs",
    "sign": "sgn",
    "step": "heaviside",
    "ceil": "ceiling",
    "binom": "binomial comb choose nchoosek nCr",
    "prod": "product",
    "trace": "tr",
    "inv": "inverse",
    "eye": "identity",
    "pow": "power",
    "dot": "matmul mm inner",
    "multiply": "hadamard mul",
    "concat": "concatenate cat vstack",
}
FUNCTION_WORDS = {
    spelling: name
    for name in (*FUNCTIONS, *FORMS)
    for word in (name, *_SYNONYMS.get(name, "").split())
    for spelling in (word, word.capitalize(), word.upper())
}
# These may be written without brackets, as in "ln 2".
BRACKETLESS = frozenset(
    {"ln", "log", "log2", "log10", "exp", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"}
    | {"sech", "det", "logdet", "trace", "sum", "prod"}
)


def takes_several(name: str) -> bool:
    """Whether a comma in its brackets could separate arguments."""
    if name in FORMS:
        return FORMS[name] != 1 or name in ("ones", "zeros")
    return name not in FUNCTIONS or FUNCTIONS[name].arity > 1 or FUNCTIONS[name].takes == "array"
