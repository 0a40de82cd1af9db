"""Random formulas are written in each notation, and also as PyTorch code, which is the oracle."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache

import mpmath
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from gradrill_graders.answers import Expression, Matrix, Number, Shape, Symbol
from gradrill_graders.verdicts import Unreadable

NOTATIONS = ("plain", "numpy", "matlab", "unicode", "latex")
SYMBOLS = {"lambda": "positive", "z": "real", "v": [3], "w_1": [3], "A": [3, 3], "B": [3, 3]}
VALUES = {
    "lambda": 0.7,
    "z": -1.3,
    "v": [[0.4], [-1.1], [0.9]],
    "w_1": [[-0.6], [0.2], [1.5]],
    "A": [[0.3, -0.8, 0.5], [1.2, 0.1, -0.4], [-0.7, 0.9, 0.6]],
    "B": [[-0.2, 0.4, 1.1], [0.8, -0.5, 0.3], [0.6, 1.3, -0.9]],
}
EYE = torch.eye(3, dtype=torch.float64)


@dataclass(frozen=True)
class Formula:
    texts: tuple[str, ...]  # one for each notation
    value: torch.Tensor


def leaf(value, *texts):
    return Formula(texts, torch.tensor(value, dtype=torch.float64))


LEAVES = {
    "s": [
        leaf(VALUES["lambda"], "lambda", "lambda", "lambda", "λ", r"\lambda "),
        leaf(VALUES["z"], *"zzz𝑧z"),
        leaf(0.5, "(1/2)", "0.5", ".5", "½", r"\frac12"),
    ],
    "v": [
        leaf(VALUES["v"], *"vvv𝐯", r"\mathbf{v}"),
        leaf(VALUES["w_1"], "w_1", "w1", "w1", "w₁", r"\vec{w}_{1}"),
    ],
    "m": [leaf(VALUES["A"], *"AAAA", r"\mathbf A"), leaf(VALUES["B"], *"BBBBB")],
}
# The kinds of the arguments, the oracle, and the template in each notation.
ADD = lambda a, b: a + b, "(#+#)", "(# + #)", "(#+#)", "[#+#]", r"\left(# + #\right)"
SUBTRACT = lambda a, b: a - b, "(#-#)", "(# - #)", "(#-#)", "(# − #)", r"\bigl[# - #\bigr]"
SCALE = torch.mul, "(# * #)", "(#*#)", "(#*#)", "(#·#)", r"(# \cdot #)"
MATMUL = torch.matmul, "(# #)", "(# @ #)", "(#*#)", "(##)", r"{#\,#}"
HADAMARD = torch.mul, "(# .* #)", "np.multiply(#, #)", "(#.*#)", "(#⊙#)", r"(# \odot #)"
TANH = torch.tanh, "tanh(#)", "np.tanh(#)", "tanh(#)", "tanh(#)", r"\tanh\left(#\right)"
RULES = {
    "s": [
        ("ss", *ADD),
        ("ss", *SUBTRACT),
        ("ss", *SCALE),
        ("s", *TANH),
        ("s", torch.abs, "|(#)|", "np.abs(#)", "abs(#)", "∣(#)∣", r"\left|{#}\right|"),
        ("s", lambda a: -(a**2), "(-(#)^2)", "(-(#)**2)", "(-(#)^2)", "(−(#)²)", "(-{#}^{2})"),
        (
            "ss",
            lambda a, b: a / (1 + torch.exp(-(b**2))),
            "(#/(1+e^-(#)^2))",
            "(#/(1+np.exp(-(#)**2)))",
            "(#/(1+exp(-(#)^2)))",
            "(#÷(1+exp(−(#)²)))",
            r"\dfrac{#}{1+e^{-{#}^2}}",
        ),
        (
            "vv",
            lambda a, b: (a * b).sum(),
            "(sum_i (#)_i (#)_i)",
            "np.dot(#, #)",
            "((#)'*#)",
            "⟨#, #⟩",
            r"({#}^\top #)",
        ),
        ("v", torch.norm, "||(#)||", "np.linalg.norm(#)", "norm(#)", "‖(#)‖₂", r"\|{#}\|"),
        ("m", torch.trace, "tr(#)", "np.trace(#)", "trace(#)", "Tr(#)", r"\operatorname{tr}(#)"),
        ("m", torch.det, "det(#)", "np.linalg.det(#)", "det(#)", "|(#)|", r"\det(#)"),
    ],
    "v": [("vv", *SUBTRACT), ("sv", *SCALE), ("mv", *MATMUL), ("vv", *HADAMARD), ("v", *TANH)],
    "m": [
        ("mm", *ADD),
        ("sm", *SCALE),
        ("mm", *MATMUL),
        ("mm", *HADAMARD),
        ("m", lambda a: a.T, "((#)^T)", "(#).T", "(#)'", "((#)ᵀ)", r"{{#}^{\mathsf{T}}}"),
        ("v", lambda a: a * EYE, "diag(#)", "np.diag(#)", "diag(#)", "diag(#)", r"\text{diag}(#)"),
        ("vv", lambda a, b: a @ b.T, "(#(#)^T)", "np.outer(#, #)", "(#*(#)')", "(#⊗#)", "(#{#}^T)"),
        (
            "m",
            lambda a: torch.inverse(torch.tanh(a) + 4 * EYE),
            "((tanh(#) + 4I)^-1)",
            "np.linalg.inv(np.tanh(#) + 4*np.eye(3))",
            "inv(tanh(#)+4*eye(3))",
            "((tanh(#)+4I₃)⁻¹)",
            r"{(\tanh(#)+4\mathbf{I})^{-1}}",
        ),
    ],
}


def apply(rule, args):
    _, oracle, *templates = rule
    texts = []
    for notation, template in enumerate(templates):
        first, *rest = template.split("#")
        filled = (arg.texts[notation] + after for arg, after in zip(args, rest, strict=True))
        texts.append(first + "".join(filled))
    return Formula(tuple(texts), oracle(*(arg.value for arg in args)))


@cache
def formulas(kind, depth):
    leaves = st.sampled_from(LEAVES[kind])
    if not depth:
        return leaves
    return st.sampled_from(RULES[kind]).flatmap(
        lambda rule: st.tuples(*(formulas(k, depth - 1) | formulas(k, 0) for k in rule[0])).map(
            lambda args: apply(rule, args)
        )
    )


any_formula = st.one_of(*(formulas(kind, 3) for kind in "svm"))


@settings(max_examples=100)
@given(any_formula)
def test_a_formula_reads_back_equal_in_every_notation(formula):
    answer = Expression(formula.texts[0], SYMBOLS)
    for notation, text in zip(NOTATIONS, formula.texts, strict=True):
        assert answer.check(text).verdict == "correct", notation
        assert answer.check(answer.value(text)).verdict == "correct", notation
    assert answer.check(answer.key_text).verdict == "correct"
    assert answer.check(answer.key_latex).verdict == "correct"


@given(any_formula)
def test_a_slightly_different_formula_is_wrong(formula):
    answer = Expression(formula.texts[0], SYMBOLS)
    assert answer.check(f"1.00001 * {formula.texts[3]} + z/10^4").verdict == "incorrect"


def literal(value):
    rows = np.atleast_2d(value).tolist()
    return "[" + "; ".join(", ".join(f"{entry:.17f}" for entry in row) for row in rows) + "]"


@settings(max_examples=100)
@given(any_formula)
def test_values_agree_with_pytorch(formula):
    fixed = {name: Symbol(equals=literal(value)) for name, value in VALUES.items()}
    # The 1 makes the comparison absolute near zero, where the oracle has only rounding error.
    answer = Expression(f"1 + {literal(formula.value.numpy())}", fixed)
    for text in formula.texts:
        assert answer.check(f"1 + {text}").verdict == "correct", text


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        *((name, getattr(mpmath, name)) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh")),
        *((name, getattr(mpmath, name)) for name in ("tanh", "sech", "asin", "acos", "atan", "ln")),
        *((name, getattr(mpmath, name)) for name in ("atanh", "log10", "log1p", "expm1", "sqrt")),
        *((name, getattr(mpmath, name)) for name in ("cbrt", "sigmoid", "floor", "ceil", "sign")),
        ("log2", lambda x: mpmath.log(x, 2)),
        ("softplus", lambda x: mpmath.log(1 + mpmath.exp(x))),
        ("logit", lambda x: mpmath.log(x / (1 - x))),
    ],
)
def test_functions_agree_with_mpmath(name, oracle):
    assert Number(0).value(f"{name}(0.3)") == pytest.approx(float(oracle(0.3)), rel=1e-14)


keys = st.floats(allow_nan=False, allow_infinity=False)
tolerances = st.sampled_from([{}, {"exact": True}, {"tolerance": 0}, {"absolute": 1e-9}])


@settings(max_examples=200)
@given(keys, tolerances)
def test_a_number_s_key_is_accepted_as_displayed(key, options):
    answer = Number(key, **options)
    assert answer.check(answer.key_text).verdict == "correct"
    assert answer.check(f"${answer.key_latex}$").verdict == "correct"


@given(keys.filter(lambda key: abs(key) < 1e300), st.integers(3, 9))
def test_a_number_rounded_to_three_or_more_figures_is_accepted(key, figures):
    assert Number(key).check(f"{key:.{figures}g}").verdict == "correct"


@given(
    arrays(float, array_shapes(max_dims=2, max_side=5), elements=st.floats(-1e30, 1e30)),
    tolerances,
    st.sampled_from([{}, {"up_to_sign": True}, {"up_to_scale": True}, {"up_to_order": True}]),
)
def test_a_matrix_s_key_is_accepted_as_displayed(key, options, freedom):
    answer = Matrix(key, **options, **freedom)
    assert answer.check(answer.key_text).verdict == "correct"
    assert answer.check(answer.key_latex).verdict == "correct"


@given(st.lists(st.integers(0, 10**9), max_size=5))
def test_a_shape_s_key_is_accepted_as_displayed(key):
    answer = Shape(key)
    for text in (answer.key_text, answer.key_latex, str(torch.Size(key))):
        assert answer.check(text).verdict == "correct"


COMMANDS = r"\frac \sum_i \begin{bmatrix} \end{bmatrix} \hat ln inv( diag( max( eye( .T 1e308"
FRAGMENTS = [*"0129.,; \n\t+-*/^_'|()[]{}@!%=&$\\xzvAeTi²⁻ᵀᵢ₁½√Σ⊙‖·λ", *COMMANDS.split()]
FRAGMENTS += [
    " where ",
    " so ",
    " or ",
    " is ",
    "=>",
    "+=",
    "...",
    "∂",
    "∇",
    "r=",
    "f(z)=",
    "_ij",
    "δ",
]
PAIRS = [
    (Number(1), Number(0, exact=True)),
    (Matrix([1, 2], up_to_scale=True), Matrix(np.eye(3), up_to_sign=True)),
    (Matrix([1, 2]), Matrix(np.eye(3))),
    (Shape([2, 3]), Shape([])),
    (Expression("A v", SYMBOLS), Expression("z", SYMBOLS)),
    (Expression("A v", SYMBOLS, up_to_factor=["v"]), Expression("z", SYMBOLS, up_to_factor=True)),
]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_is_marked_or_unreadable_whatever_the_key(typed):
    for answer, other in PAIRS:
        check = answer.check(typed)
        assert check.verdict != "fault", check.message
        if check.verdict == "unreadable":
            assert 0 <= check.position <= len(typed)
            assert other.check(typed) == check
            with pytest.raises(Unreadable):
                answer.preview(typed)
        else:
            assert answer.preview(typed) == other.preview(typed)


CONFINED = """
import sys
from gradrill_graders.answers import *

assert not {"scipy", "sympy"} & set(sys.modules)
events = []
sys.addaudithook(lambda event, _: event in ("open", "import", "exec") and events.append(event))
symbols = {"S": Symbol(["d", "d"], "spd"), "U": Symbol(["n", "d"], "orthonormal"), "k": "integer"}
for answer in (Number(0.5), Matrix([[1, 2]]), Shape([2]), Expression("S", symbols)):
    for typed in ("½", "[1 2]'", "(2,", "2 +", "ŵ", "S^k", "pinv(U) U S", "S + k", "sum_i S_ii"):
        assert answer.check(typed).verdict != "fault"
    assert answer.key_latex and not answer.trivial
assert not events, events
"""


def test_marking_opens_imports_and_executes_nothing():
    result = subprocess.run([sys.executable, "-c", CONFINED], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
