"""Ways in which people write derivations, each beside a wrong one. All are model-written."""

import pytest

from gradrill_graders.answers import Expression, Milestone, Symbol, Working

SIGMOID = Working("ds/dz", "s (1 - s)", {"z": "real"}, {"s": "1/(1 + exp(-z))"})
LAYER = {
    "find": "dL/dW",
    "key": "2 (W x - y) x^T",
    "symbols": {"W": ["K", "d"], "x": ["d"], "y": ["K"]},
    "where": {"z": "W x", "L": "norm(z - y)^2"},
}
SQUARE = LAYER | {"symbols": {"W": ["d", "d"], "x": ["d"], "y": ["d"]}}
VARIANCE = Working(
    "v",
    "(1/n) sum_i (x_i - mu)^2",
    {"x": ["n"], "mu": "real", "v": "positive"},
    {"S": "sum_i (x_i - mu)^2", "L": "-(n/2) ln(2 pi v) - S/(2 v)"},
    solve=True,
)
MIXTURE = Working(
    "dL/da",
    "sum_i r_i x_i",
    {"x": ["n"], "a": "real", "v": Symbol(["n"], "positive")},
    {"u": "exp(a x)", "r": "u_i/(u_i + v_i)", "L": "sum_i ln(u_i + v_i)"},
)


def statuses(working, text):
    return [line.status for line in working.check(text).lines]


@pytest.mark.parametrize("task", [LAYER, SQUARE])
@pytest.mark.parametrize(
    "text",
    [
        "r = Wx - y\ndL/dW = 2 x r^T",
        "r = Wx - y\n2 x r^T = dL/dW",
        "dL/dW = 2 x (Wx - y)^T\n= 2 x x^T W^T - 2 x y^T",
    ],
)
def test_an_answer_that_is_transposed_is_pointed_at(task, text):
    check = Working(**task).check(text)
    assert (check.verdict, check.first_false) == ("incorrect", 2)
    assert [mistake.id for mistake in check.mistakes] == ["transposed"]


def test_a_transpose_is_true_on_the_way_or_if_it_is_said_to_be_one():
    working = Working(**LAYER)
    assert working.check("dL/dW = 2 x (z - y)^T\n∇L = 2 (z - y) x^T").verdict == "correct"
    assert statuses(working, "(dL/dW)^T = 2 x (z - y)^T") == ["true"]


def test_a_transposed_answer_keeps_its_marks_for_method():
    working = Working(**LAYER, milestones=[Milestone("dL/dz")]).out_of(2)
    assert working.check("dL/dz = 2 (z - y)\ndL/dW = 2 x (z - y)^T").score == 0.5


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("ds/dz = (e^z(1+e^z) - e^z e^z)/(1+e^z)^2", "true"),
        ("ds/dz = e^-z(1+e^-z)^-2", "true"),
        ("e^z(1+z) = exp(z + z^2)", "true"),
        ("e^-z(1+z) = exp(-z - z^2)", "true"),
        ("ds/dz = (e^z(1+e^z) + e^z e^z)/(1+e^z)^2", "false"),
        ("ds/dz = e^-z(1+e^-z)^2", "false"),
        ("ds/dz = e^2z", "unreadable"),
    ],
)
def test_a_bracket_may_end_an_exponent_of_one_letter(text, status):
    assert statuses(SIGMOID, text) == [status]


def test_a_one_line_answer_must_still_say_where_its_exponent_ends():
    assert Expression("exp(z) (1 + z)", {"z": "real"}).check("e^z(1+z)").verdict == "unreadable"


@pytest.mark.parametrize(
    "rest",
    [
        "terms without v",
        "terms independent of v",
        "(terms that do not depend on v)",
        "a term not involving v.",
        "const wrt v",
        r"\text{terms independent of } v",
    ],
)
def test_terms_without_the_variable_are_a_constant(rest):
    assert statuses(VARIANCE, f"L = -(n/2) log v - S/(2v) + {rest}") == ["true"]
    assert statuses(VARIANCE, f"L = -n log v - S/(2v) + {rest}") == ["false"]


def test_terms_without_another_symbol_are_not_taken_for_a_constant():
    assert statuses(VARIANCE, "L = -S/(2v) + terms without mu") == ["unreadable"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("∂L/∂(ln u_i) = u_i/(u_i + v_i) = r_i", "true"),
        ("dL/d(u_i^2) = 1/(2 u_i (u_i + v_i))", "true"),
        ("∂L/∂(ln u_i) = 1/(u_i + v_i)", "false"),
        ("∂L/∂(u_i + u_j) = 1", "unreadable"),
        ("∂L/∂(sum_i u_i) = 1", "unreadable"),
    ],
)
def test_a_derivative_may_be_by_a_formula_in_one_entry(text, status):
    assert statuses(MIXTURE, text) == [status]


QUADRATIC = Working(
    "df/dx", "(A + A^T) x", {"A": ["d", "d"], "x": ["d"]}, {"f": "x^T A x"}, show_that=True
)
SUMS, ENTRY = "f = sum_i sum_j x_i A_ij x_j", "df/dx_k = sum_j A_kj x_j + sum_i x_i A_ik"


@pytest.mark.parametrize(
    ("steps", "score"),
    [
        (f"{SUMS}\n{ENTRY}", 1),
        (SUMS, 0),
        (f"f = x^T A x\n{ENTRY}", 0),
        (f"{SUMS}\ndf/dx_k = df/dx_k", 0),
        (f"{SUMS}\ndf/dx_k = 2 sum_j A_kj x_j", 0),
    ],
)
def test_writing_out_the_sums_and_differentiating_by_an_entry_is_a_method(steps, score):
    assert QUADRATIC.check(f"{steps}\ngrad f = Ax + A'x").score == score


def test_a_definition_is_not_taken_for_a_condition_on_indices():
    text = "Rescale: A = 2 W, b = sqrt(4) .* y, k = norm(x)\nL = k^2 - x^T x + ‖b - Ax‖²/4"
    assert statuses(Working(**LAYER), text) == ["true", "true"]


@pytest.mark.parametrize(("odds", "status"), [("2x - 2a - ln 3", "true"), ("2x - 2a", "false")])
def test_what_is_solved_for_its_root_cannot_shed_a_constant(odds, status):
    where = {"R": "2 (x - a) - ln(3)"}
    working = Working("x", "a + ln(3)/2", {"x": "real", "a": "real"}, where, solve=True)
    assert statuses(working, f"R = {odds}") == [status]
    assert statuses(working, "R = 2x") == ["false"]
