"""Answers that are more than one formula: labels, working, definitions and words."""

import numpy as np
import pytest

from gradrill_graders.answers import Expression, Matrix, Number, Shape, Symbol
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import tidy
from gradrill_graders.answers.statements.grammar import parse

SYMBOLS = {"X": ["n", "d"], "A": ["d", "d"], "y": ["n"], "w": ["d"], "v": ["d"], "L": "real"}
GRADIENT = Expression("X^T y", SYMBOLS)


def test_a_statement_is_steps_of_chains_of_sides():
    text = tidy("Let r = y - p, so dL/db = the sum_i r_i x_i ≈ X^T r, where p = s(Xb) and n > 1")
    tree = [
        [
            (chain.aside, [(s.relation, s.formula.chars) for s in chain.sides])
            for chain in step.chains
        ]
        for step in parse(text, Vocabulary()).steps
    ]
    assert tree == [
        [(True, [("", "r"), ("=", "y - p")])],
        [
            (False, [("", "dL/db"), ("=", "sum_i r_i x_i"), ("≈", "X^T r")]),
            (True, [("", "p"), ("=", "s(Xb)")]),
            (True, [("", "n"), ("<", "1")]),
        ],
    ]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (r"\frac{dL}{dw}", "derivative"),
        ("dL/dw", "derivative"),
        ("∇L", "derivative"),
        ("∇_w L(w)", "derivative"),
        ("L(w)", "not a function"),
        ("E[w]", "expectation"),
        ("A^-1_ij", "two ways"),
        ("g_j = x_ij y_i", "not on the left"),
        ("H_jk = δ_jk", "run over"),
        ("y_1 + ... + w_d", "“...”"),
        ("y_2 + ... + y_n", "“...”"),
        ("X^T r where r = y/2n", "two ways"),
        ("X^T y where L = 2", "question's symbols"),
        ("-g = X^T y", "equation"),
        ("g - X^T y = 0", "equation"),
        ("X^T y or -X^T y", "one answer"),
        ("g = X^T y, h = -X^T y", "one answer"),
        ("g is not X^T y", "“not”"),
        ("half of it is X^T y", "“half”"),
        ("X^T y, then negated", "“negated”"),
        ("X^T y (after you double it)", "“double”"),
    ],
)
def test_what_could_be_misread_is_sent_back_with_the_cause(typed, cause):
    check = GRADIENT.check(typed)
    assert check.verdict == "unreadable"
    assert cause in check.message


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("G_ij = w_i v_j", lambda A, w, v: np.outer(w, v)),
        ("G_ji = w_i v_j", lambda A, w, v: np.outer(v, w)),
        ("∂a_k/∂b_j = A_jk + w_j δ_jk", lambda A, w, v: A.T + np.diag(w)),
        ("[A^T_ij v_j]_ij", lambda A, w, v: A.T * v),
        ("g_i = sum_j B_ij w_j, B_ij = A_ji v_i", lambda A, w, v: v * (A.T @ w)),
        ("D w where D_ii = v_i^2", lambda A, w, v: v**2 * w),
        ("w_1 v_1 + w_2 v_2 + ... + w_d v_d", lambda A, w, v: w @ v),
        ("-2 (1 - w_1) ... (1 - w_d)", lambda A, w, v: -2 * np.prod(1 - w)),
        ("f(w) + f(v), f(z) = z^2 + u, u = A w", lambda A, w, v: w**2 + v**2 + 2 * A @ w),
        ("w -= A w - v", lambda A, w, v: w - A @ w + v),
    ],
)
def test_values_agree_with_numpy(typed, expected):
    rng = np.random.default_rng(0)
    given = {"A": rng.normal(size=(3, 3)), "w": rng.normal(size=3), "v": rng.normal(size=3)}
    carried = Expression(GRADIENT.value(typed), SYMBOLS)
    np.testing.assert_allclose(carried.at(**given), expected(**given))


@pytest.mark.parametrize(
    "typed", ["g = -X^T y = X^T y", "-X^T y => X^T y", "g + X^T y = 0, so g = X^T y"]
)
def test_a_right_end_after_a_false_step_earns_nothing(typed):
    check = GRADIENT.check(typed)
    assert (check.score, [mistake.id for mistake in check.mistakes]) == (0, ["false-step"])


@pytest.mark.parametrize("typed", ["2g = 2 X^T y", "g, where g = X^T y", "w + g = w + X^T y"])
def test_a_guess_at_a_definition_is_previewed_alike_whether_it_is_right_or_not(typed):
    right, wrong = (
        Expression("g", SYMBOLS | {"g": Symbol(equals=meaning)}) for meaning in ("X^T y", "A w")
    )
    assert right.preview(typed) == wrong.preview(typed)
    assert "unreadable" not in (right.check(typed).verdict, wrong.check(typed).verdict)


def test_an_answer_s_names_are_not_kept_for_the_next():
    assert GRADIENT.check("X^T r, r = y").verdict == "correct"
    assert GRADIENT.check("X^T r").verdict == "unreadable"


@pytest.mark.parametrize(
    ("answer", "typed", "shown"),
    [
        (GRADIENT, "g_j = w_j", r"\textcolor{gray}{g{}_{j}\ =\ } \left[w_{j}\right]_{j}"),
        (GRADIENT, "w + w = 2w", r"w + w = \boxed{2 w}"),
        (GRADIENT, "w += v", "w + v"),
        (Number(1), "2/9 ≈ 0.22", r"\boxed{\frac{2}{9}} \textcolor{gray}{\ \approx \ } 0.22"),
        (Number(1), "5 units", r"5 \textcolor{gray}{\ \mathrm{units}}"),
        (Number(1), r"#\href%: 5", r"\textcolor{gray}{\#\backslash \mathrm{href}\%:\ } 5"),
        (Matrix([1]), "b2 = 7, b1 = 5", r"\begin{bmatrix} 5 & 7 \end{bmatrix}"),
        (Shape([1]), "C=6, H=11", r"\left(6, 11\right)"),
    ],
)
def test_the_preview_shows_what_is_marked_and_what_is_passed_over(answer, typed, shown):
    assert answer.preview(typed) == shown


def test_a_comma_marks_thousands_only_in_a_count():
    assert Number(1210, count=True).check("1,210").verdict == "correct"
    for key in (1210, 1.21):  # read alike, or a preview would say whether the key is whole
        assert Number(key, exact=True).check("1,210").verdict == "unreadable"
    with pytest.raises(ValueError, match="not a count"):
        Number(1.21, count=True)


@pytest.mark.parametrize("typed", ["σ² = 13.2, so σ = 3.63", "σ = 3.63, so σ² = 13.2"])
def test_of_two_labelled_values_only_the_one_asked_for_is_marked(typed):
    assert Number(13.2).check(typed).verdict == "unreadable"
    assert Number(13.2, called=r"\hat\sigma^2").check(typed).verdict == "correct"
    assert Number(3.63, called=r"\hat\sigma^2").check(typed).verdict == "incorrect"


@pytest.mark.parametrize(
    "typed",
    [
        "a, "
        + ", ".join(f"{x} = {'+'.join(y * 9)}" for x, y in zip("abcfg", "bcfgL", strict=True)),
        "f(L), f(z) = g(g(g(g(z)))), g(z) = h(h(h(h(z)))), h(z) = k(k(k(k(z)))), k(z) = z z z z",
        "f(L), f(z) = g(z), g(z) = f(z)",
        "L = " * 40 + "L",
    ],
    ids=["names", "functions", "circle", "chain"],
)
def test_definitions_and_chains_cannot_make_unbounded_work(typed):
    assert GRADIENT.check(typed).verdict == "unreadable"
