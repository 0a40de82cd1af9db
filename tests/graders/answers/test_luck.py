"""A wrong formula must not pass because the sizes or the sampled values happen to suit it."""

from itertools import combinations

import pytest

from gradrill_graders.answers import Expression, Shape, Symbol

BASES = {"mu": Symbol(["d"], "probability")}
DATA = {"X": ["n", "d"], "y": ["n"], "w": ["d"], "lambda": "positive"}
BASIS = {"U": Symbol(["d", "k"], "orthonormal"), "X": ["n", "d"], "z": ["k"]}


@pytest.mark.parametrize(
    ("symbols", "key", "right", "wrong"),
    [
        (BASES, "1/prod_i (-ln mu_i)", "(-1)^d/prod_i ln(mu_i)", "-1/prod_i ln(mu_i)"),
        (BASES, "1/prod_i (-ln mu_i)", "1/|prod_i ln(mu_i)|", "1/prod_i ln(mu_i)"),
        (BASES, "mu", "abs(mu)", "max(mu, 0.02)"),
        (BASES, "d/2", "d - d/2", "ceil(d/2) - 1/2"),
        (DATA, "det(-X'X - I)", "(-1)^d det(X'X + I)", "(-1)^n det(X'X + I)"),
        (DATA, "d w", "tr(I_d) w", "min(n, d) w"),
        (DATA, "(n - d) w", "n w - d w", "|n - d| w"),
        (DATA, "w", "inv(X'X) X'X w", "pinv(X) X w"),
        (DATA, "pinv(X) y", "inv(X'X) X'y", "X' inv(X X') y"),
        (DATA, "inv(X'X) X'y (-1)^n", "pinv(X) y (-1)^n", "pinv(X) y (-1)^d"),
        (BASIS, "z", "U'U z", "z min(n, d)/d"),
        ({"a": Symbol(["n"], "positive")}, "a", "sqrt(a^2)", "min(a, 5)"),
    ],
)
def test_only_the_right_formula_passes(symbols, key, right, wrong):
    answer = Expression(key, symbols)
    assert answer.check(right).verdict == "correct"
    assert answer.check(wrong).verdict == "incorrect"


@pytest.mark.parametrize("count", range(1, 7))
def test_every_size_is_odd_and_even_and_every_pair_in_both_orders(count):
    sizes = "ndkmHT"[:count]
    symbols = {f"x_{place}": [size] for place, size in enumerate(sizes)}
    one = Expression("1", symbols)
    wrong = [f"{sign}(-1)^{size}" for size in sizes for sign in "+-"]
    wrong += [f"{sign}sign({a} - {b})" for a, b in combinations(sizes, 2) for sign in "+-"]
    assert {one.check(typed).verdict for typed in wrong} == {"incorrect"}


def test_a_key_that_needs_one_order_leaves_the_others_free():
    answer = Expression("k inv(X'X)", {"X": ["n", "d"], "z": ["k"]})
    for typed in ("min(k, d) inv(X'X)", "min(k, n) inv(X'X)", "max(k, d) inv(X'X)"):
        assert answer.check(typed).verdict == "incorrect"


@pytest.mark.parametrize("typed", ["max(n, d)", "2 floor(n/2)", "2 ceil(n/2) - 1", "min(n, 9)"])
def test_a_length_must_agree_for_all_sizes(typed):
    assert Shape(["n"], symbols=["n", "d"]).check(f"({typed},)").verdict == "incorrect"
