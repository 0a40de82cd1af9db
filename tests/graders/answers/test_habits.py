"""Ways of writing an answer that come from a keyboard, a country or a textbook."""

import numpy as np
import pytest

from gradrill_graders.answers import Expression, Matrix, Number, Shape, Symbol

GAUSSIAN = Expression("inv(Sigma) x / det(Sigma)", {"Sigma": Symbol(["d", "d"], "spd"), "x": ["d"]})
SLOPE = Expression("p_i (1 - p_i) x_i", {"X": ["n", "d"], "p": Symbol(["n"], "probability")})
SCALED = Expression("2 π p", {"p": ["n"]})
UPDATE = Expression("theta - grad_L", {"theta": Symbol(["d"], iterate=True), "grad_L": ["d"]})
DIRECTION = Matrix([0.6, 0.8], up_to_sign=True)
SCORES = Shape([400, 3], symbols={"n": 400, "k": 3})


@pytest.mark.parametrize(
    ("answer", "typed", "verdict"),
    [
        (GAUSSIAN, "∑^-1 x/|∑|", "correct"),
        (GAUSSIAN, "∑⁻¹x / det(∑)", "correct"),
        (SLOPE, "pi(1-pi)xi", "correct"),
        (SCALED, "2*pi*p", "correct"),
        (UPDATE, "θ_{t+1} = θ_t - ∇L(θ_t)", "correct"),
        (UPDATE, r"\theta^{(k+1)} = \theta^{(k)} - \nabla L", "correct"),
        (UPDATE, "theta^(t+1) = theta^(t) - grad_L", "correct"),
        (UPDATE, "theta_new = theta_old - ∇L", "correct"),
        (Number(0.25), "0·25", "correct"),
        (Number(250), "10·25", "correct"),
        (Number(0.693147), "0.6931…", "correct"),
        (Number(1.76), "w hat = 1.76", "correct"),
        (Expression("z", {"z": "real"}), "lambda z: z", "unreadable"),
        (DIRECTION, "±(3, 4)/5", "correct"),
        (DIRECTION, "±", "unreadable"),
        (Matrix([0.6, 0.8]), "±(3, 4)/5", "unreadable"),
        (DIRECTION, "(0,60; 0,80)", "unreadable"),
        (Matrix([[0, 1], [0, 2]]), "[0,1; 0,2]", "correct"),
        (Shape([16, 20, 26]), "(C, H, W) = (16, 20, 26)", "correct"),
        (SCORES, "n x 3", "correct"),
        (SCORES, "k x n", "incorrect"),
    ],
)
def test_it_is_marked_as_a_lecturer_would(answer, typed, verdict):
    assert answer.check(typed).verdict == verdict


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("h(1-h) ⊙ (W^T r)", "correct"),
        ("(W' r) .* (1 - h) h", "correct"),
        ("h(1-h) (W^T r)", "incorrect"),
        ("h h ⊙ (W^T r)", "incorrect"),
    ],
)
def test_a_sigmoids_slope_needs_no_sign_for_its_product(typed, verdict):
    key = Expression("h .* (1 - h) .* (W^T r)", {"h": ["m"], "W": ["k", "m"], "r": ["k"]})
    assert key.check(typed).verdict == verdict


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("1/(2 pi), 2, 3", [1 / (2 * np.pi), 2, 3]),
        ("[1/(2 sqrt(2pi)) 2]", [1 / (2 * np.sqrt(2 * np.pi)), 2]),
        ("(2 pi)^-1 4", [1 / (2 * np.pi), 4]),
        ("(2 ln 2)/3, 1", [2 * np.log(2) / 3, 1]),
        ("(1 sqrt(3))/2", [0.5, np.sqrt(3) / 2]),
        ("(1 2), (3 4)", [[1, 2], [3, 4]]),
    ],
)
def test_a_space_in_a_bracketed_product_starts_no_entry(typed, key):
    assert Matrix(key).check(typed).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "typed", "verdict"),
    [
        (Number(36, exact=True), "J = 16 + 20 = 36", "correct"),
        (Number(36, exact=True), "4*9 = 6^2 = 36 parameters", "correct"),
        (Number(36, exact=True), "16 + 21 = 37", "incorrect"),
        (Number(36, exact=True), "16 + 21 = 36", "unreadable"),
        (Number(36, exact=True), "36 = 37", "unreadable"),
        (Number(np.log(2)), "ln 2 ≈ 0.693 nats", "correct"),
        (Number(np.log(2)), "0.693 bits", "unreadable"),
        (Matrix([0.2, 0.8]), "p1 = 0.2, p2 = 0.8", "correct"),
        (Matrix([0.2, 0.8]), "α₁ = 1/5; α₂ = 4/5", "correct"),
        (Matrix([0.2, 0.8]), "p2 = 0.2, p1 = 0.8", "incorrect"),
        (Matrix([0.2, 0.8]), "p2 = 0.8, p1 = 0.2", "correct"),
        (Matrix([0.2, 0.8]), "p1 = 0.2, p3 = 0.8", "unreadable"),
        (Matrix([[7, 5], [2, 5]]), "c_1 = (7,5), c_2 = (2,5)", "correct"),
    ],
)
def test_working_units_and_labelled_entries(answer, typed, verdict):
    assert answer.check(typed).verdict == verdict
