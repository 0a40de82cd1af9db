"""Precedence is the usual one, but an answer that lacks only brackets is told so."""

import pytest

from gradrill_graders.answers import Expression

SYMBOLS = {"alpha": "positive", "f": ["n"], "c": "real"}


@pytest.mark.parametrize(
    ("key", "typed", "named"),
    [
        ("1/(alpha + 1)", "1/α+1", ["missing-brackets"]),
        ("c - 1/(alpha + 1)", "c - 1/α + 1", ["missing-brackets"]),
        ("sum_i (f_i + c)", "sum_i f_i + c", ["missing-brackets"]),
        ("-sum_i (f_i^2 - ln(alpha))", "-sum_i f_i^2 - ln α", ["missing-brackets"]),
        ("1/(alpha + 2)", "1/α+1", []),
        ("sum_i (f_i - c)", "sum_i f_i + c", []),
    ],
)
def test_it_is_wrong_and_the_slip_is_named_only_if_brackets_would_mend_it(key, typed, named):
    check = Expression(key, SYMBOLS).check(typed)
    assert (check.verdict, [mistake.id for mistake in check.mistakes]) == ("incorrect", named)


@pytest.mark.parametrize(
    ("key", "typed"), [("1 + 1/alpha", "1/α+1"), ("c + sum(f)", "sum_i f_i + c")]
)
def test_the_usual_reading_is_right(key, typed):
    assert Expression(key, SYMBOLS).check(typed).verdict == "correct"
