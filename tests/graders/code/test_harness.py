"""Exercises whose answer is a class, and those that forbid a library's own solution."""

import pytest

from gradrill.catalogue import starters
from tests.support import edited, question_of

SOURCE = edited(
    starters.source("code"),
    "functions=[variance],",
    """functions=[variance],
    defines={"Spread": ["x"]},
    harness="def variance(x): return Spread(x).value",
    forbidden=["numpy.var"],""",
)
CLASS = "import numpy as np\nclass Spread:\n def __init__(self, x): self.value = {}"


def marked(grader, answer, source=SOURCE):
    return grader.grade(source, grader.draw(source, 0), {"a": answer}, 0)


def test_the_harness_is_shown_and_calls_the_students_class(either_grader):
    assert "Spread(x).value" in either_grader.draw(SOURCE, 0).parts[0].prompt
    assert marked(either_grader, CLASS.format("x.var()")).verdict == "correct"
    assert marked(either_grader, CLASS.format("x.std()")).verdict == "incorrect"


def test_a_function_of_the_harnesss_name_does_not_replace_it(grader):
    answer = CLASS.format("0") + "\ndef variance(x): return x.var()"
    assert marked(grader, answer).verdict == "incorrect"


def test_a_missing_class_is_named(grader):
    grade = marked(grader, CLASS.replace("Spread", "Spred").format("0"))
    assert grade.verdict == "unreadable"
    assert "does not define Spread(x). The nearest is Spred, on line 2" in grade.message


def test_a_forbidden_function_raises_under_any_name(grader):
    grade = marked(grader, "from numpy import var as v\n" + CLASS.format("v(x)"))
    assert grade.verdict == "incorrect"
    assert "numpy.var is not allowed here" in grade.parts[0].message


def test_a_ban_on_an_object_covers_its_methods(grader):
    source = edited(SOURCE, '["numpy.var"]', '["numpy.add"]')
    (part,) = marked(grader, CLASS.format("np.add.reduce(x)"), source).parts
    assert "numpy.add is not allowed here" in part.message


def test_a_ban_does_not_apply_to_a_self_check(grader):
    answer = CLASS.format("x.var()") + "\nprint(Spread(np.ones(2)).value == np.var([1, 1]))"
    assert marked(grader, answer).verdict == "correct"
    (part,) = grader.grade(SOURCE, grader.draw(SOURCE, 0), {"a": answer}, None).parts
    assert (part.verdict, part.printed, part.notices) == ("correct", "True\n", ())


def test_the_statement_says_what_may_be_imported_and_called(grader):
    prompt = grader.draw(SOURCE, 0).parts[0].prompt
    assert "You may import `numpy`, `scipy` and Python's standard library." in prompt
    assert "may not call `numpy.var`" in prompt


@pytest.mark.parametrize(
    ("slug", "has_tolerance", "may_overwrite"),
    [
        ("code-ridge-map", True, True),
        ("code-gradient-descent", True, False),  # its harness looks at the argument afterwards
        ("code-kernel-perceptron", False, True),  # its results are whole numbers
        ("code-kmeans", False, True),  # it has a comparison of its own
        ("code-held-out-classifier", False, True),  # it is marked on a scale
        ("code-cnn-shapes", False, False),  # it is given no arrays
    ],
)
def test_the_usual_rules_are_stated_only_where_they_hold(slug, has_tolerance, may_overwrite):
    rules = question_of(slug).parts["a"].answer.rules
    assert ("right to within $10^{-4}$" in rules) == has_tolerance
    assert ("You may overwrite the arguments." in rules) == may_overwrite


def test_a_wrong_solution_that_never_ends_cannot_cost_a_mark(grader):
    endless = {"mean = sum(x)": "while True: pass\n    mean = sum(x)"}
    source = edited(
        starters.source("code"),
        'code.mistake("n-m',
        f'code.mistake("endless", "", {endless})\ncode.mistake("n-m',
    )
    grade = marked(grader, "def variance(x): return x.var(ddof=1)", source)
    assert [mistake.id for mistake in grade.mistakes] == ["n-minus-one"]


@pytest.mark.long
def test_a_problem_can_import_scipy(either_grader):
    source = "from scipy.stats import tvar\n" + edited(
        starters.source("code"), "np.var(x)", "tvar(x, ddof=0)"
    )
    assert marked(either_grader, "def variance(x): return x.var()", source).verdict == "correct"
