"""A parameter that is shown rounded stops publication only if that is seen to cost marks."""

import pytest

from gradrill_graders.checking import rounding
from gradrill_graders.judging.judge import load

SOURCE = """
from gradrill_graders.answers import Number
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Rounding", topic="foundations", minutes=1)
problem.draw(lambda rng: {{"x": {x}}})

@problem.ask
def ask(x):
    {first}
    return Question({statement}, [Part("Well?", {answer})])
"""


def found(x, answer, statement='"Take $<<x>>$."', first=""):
    problem = load(SOURCE.format(x=x, answer=answer, statement=statement, first=first))
    variant = problem.variant(0)
    flaws = rounding.flaws(problem, problem.question(variant.parameters), variant)
    return [type(flaw).__name__ for flaw in flaws]


@pytest.mark.parametrize(
    ("x", "answer"), [("1.000349", "Number(x - 1)"), ("[1.000349, 1]", "Number(x[0] - x[1])")]
)
def test_it_is_an_error_if_the_shown_figures_fail_the_key(x, answer):
    assert found(x, answer) == ["Flaw"]


def test_it_is_a_warning_if_they_pass():
    assert found("1.000349", "Number(2 * x)") == ["Doubt"]


def test_it_is_a_warning_if_the_text_also_gives_the_exact_value():
    assert found("1.000349", "Number(x - 1)", 'f"Take {x}, or about $<<x>>$."') == ["Doubt"]


def test_it_is_a_warning_if_the_question_cannot_be_asked_of_the_shown_figures():
    assert found("[1/3] * 3", "Number(x[0])", first="assert sum(x) == 1") == ["Doubt"]


def test_a_number_that_is_shown_whole_is_neither():
    assert found("1.0003", "Number(x - 1)") == []
