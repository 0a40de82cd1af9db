"""What is said of a wrong answer holds under the problem's own comparison, and is short."""

import numpy as np
import pytest

from gradrill_graders.code.calls import Call, Failure
from gradrill_graders.code.choosing import clearest_failure
from gradrill_graders.code.display import show_call

PROBLEM = """
import numpy as np
from gradrill_graders.authoring import Call, Code, Part, Problem, Question

problem = Problem("Loose", topic="networks", minutes=5, kind="code")

def f(x):
    return {reference}

code = Code(functions=[f], starter="", solution="", compare={compare})
code.cases("All")(lambda rng: [Call(f, rng.uniform(1, 2, 2000)) for _ in range({cases})])

@problem.ask
def ask():
    return Question("Loose.", [Part("Write it.", code)])
"""
UNDER_TARGET = "lambda loss, *_: None if loss < 0.1 else 'The loss is too high.'"
RESCALED = "lambda y, _, x: None if np.allclose(y[y > 0], 2 * x[y > 0]) else 'Not rescaled.'"
CLOSE = "lambda y, right, _: None if np.allclose(y, right) else 'Not close.'"


@pytest.mark.parametrize(
    ("reference", "compare", "cases", "answer", "mistakes"),
    [
        ("0.0", UNDER_TARGET, 3, "x[0]", []),
        ("0.05", UNDER_TARGET, 3, "np.random.uniform(0.6, 0.7)", []),
        ("2 * x * (x > 1.5)", RESCALED, 1, "x * (np.random.rand(len(x)) > 0.5)", []),
        ("x.sum()", "None", 1, "x[0]", []),
        ("x.sum()", "None", 2, "2 * x.sum()", ["constant-factor"]),
        ("x", CLOSE, 1, "-x", ["wrong-sign"]),
    ],
)
def test_a_general_diagnosis_is_given_only_where_it_holds(
    grader, reference, compare, cases, answer, mistakes
):
    source = PROBLEM.format(reference=reference, compare=compare, cases=cases)
    answers = {"a": f"import numpy as np\ndef f(x): return {answer}"}
    result = grader.grade(source, grader.draw(source, 0), answers, 0)
    assert result.verdict == "incorrect"
    assert [mistake.id for mistake in result.mistakes] == mistakes


def total(x):
    return np.sum(x, axis=0)


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        (np.arange(200_000.0).reshape(4000, 50), "# shape (4000, 50)"),
        (np.ones((8, 8, 8, 8)), "# shape (8, 8, 8, 8)"),
        (list(range(100_000)), "# 100,000 items in all"),
        ([np.eye(30)] * 50, "# shape (30, 30)"),
        ("text" * 100_000, "..."),
    ],
    ids=["matrix", "tensor", "list", "layers", "text"],
)
def test_a_large_input_is_shortened(argument, words):
    shown = show_call(Call(total, argument))
    assert words in shown
    assert len(shown) < 17_000


def test_the_failure_shown_is_typical_and_not_degenerate():
    rng = np.random.default_rng(0)
    shapes = [(2, 2), (1, 5), (3, 2), (4, 2), (90, 2)]
    crash, thin, plain, *larger = calls = [Call(total, rng.normal(size=shape)) for shape in shapes]
    failed = {call: call.expected + 1 for call in calls} | {crash: Failure("exception", "")}
    assert clearest_failure(failed) is plain
    assert clearest_failure({call: failed[call] for call in (thin, larger[-1])}) is thin
