"""A problem that lists no mistakes still has the classic ones named, in a student's own style."""

import ast

import pytest

from gradrill_graders.code.edits import classics_of
from gradrill_graders.code.edits.classics import _HAZARDS, _MESSAGES
from gradrill_graders.code.task import Code
from gradrill_problems import built_in
from tests.support import edited, question_of, source_of, variant_of

PROBLEM = '''
from gradrill_graders.authoring import Code, Part, Problem, Question

problem = Problem("Shrinkage", topic="pca", minutes=5)
code = Code(
    functions=["shrunk"],
    solution="""
        import numpy as np

        def shrunk(X, noise, prior):
            n, d = X.shape
            centred = X - X.mean(axis=0)
            return centred.T @ centred / n + noise / prior * np.eye(d)
    """,
)


@code.cases("Any")
def cases(rng):
    for n in range(3, 9):
        yield code.call("shrunk", rng.normal(2, size=(n, 3)), n / 2, 5.5)


@problem.ask
def ask():
    return Question("Shrinkage.", [Part("Write `shrunk`.", code)])
'''

RIGHT = """import numpy as np

def shrunk(X, noise, prior):
    mean = sum(X) / len(X)
    total = sum(np.outer(x - mean, x - mean) for x in X)
    return total / len(X) + np.diag([noise / prior] * 3)
"""
UNBIASED = "total / len(X)", "total / (len(X) - 1)"
UPSIDE_DOWN = "noise / prior", "prior / noise"


def named(grader, *edits, problem=PROBLEM):
    answer = RIGHT
    for old, new in edits:
        answer = answer.replace(old, new)
    grade = grader.mark(problem, grader.draw(problem, 0), {"a": answer}, 1)
    assert grade.verdict == "incorrect"
    return {mistake.id: mistake.message for mistake in grade.mistakes}


@pytest.mark.parametrize(
    ("edit", "id"),
    [
        (UNBIASED, "n-minus-one"),
        (UPSIDE_DOWN, "ratio-inverted"),
        (("x - mean", "x"), "uncentred"),
        (("np.diag([noise / prior] * 3)", "noise / prior"), "missing-identity"),
        (("np.outer(x - mean, x - mean)", "np.diag((x - mean) ** 2)"), "diagonal-only"),
    ],
)
def test_a_classic_mistake_is_named(grader, edit, id):
    assert named(grader, edit).keys() == {id}


def test_two_of_them_are_named_together(grader):
    assert named(grader, UNBIASED, UPSIDE_DOWN).keys() == {"n-minus-one", "ratio-inverted"}


def test_an_authors_own_words_come_first(grader):
    own = PROBLEM + 'code.mistake("n-minus-one", "Mine.", {"/ n +": "/ (n - 1) +"})'
    assert named(grader, UNBIASED, problem=own) == {"n-minus-one": "Mine."}


def test_each_makes_a_program_that_differs_from_some_model_solution_in_the_bank():
    made = set()
    for slug in (slug for slug in built_in() if slug.startswith(("code-", "torch-"))):
        for part in question_of(slug).parts.values():
            source = part.answer.solution if isinstance(part.answer, Code) else ""
            for edit in classics_of(source):
                assert ast.dump(ast.parse(edit.made_to(source))) != ast.dump(ast.parse(source))
                made.add(edit.kind.id)
    assert made == _MESSAGES.keys()


UNSTABLE = [
    ("code-softmax-ce", " - Z.max(axis=1, keepdims=True)", ""),
    ("code-attention", "scores.max(axis=1, keepdims=True)", "scores.max()"),
    ("code-attention-pooling", "-np.inf", "-1000"),
    ("code-multihead", "scores - scores.max(axis=2, keepdims=True)", "scores.clip(-500, 500)"),
]
DENSITY = """import numpy as np

def gaussian_logpdf(X, mean, covariance):
    scale = np.linalg.det(2 * np.pi * covariance) ** -0.5
    squares = np.array([x @ np.linalg.solve(covariance, x) for x in X - mean])
    return RESULT
"""


def ids_for(grader, slug, answer):
    grade = grader.mark(source_of(slug), variant_of(slug), {"a": answer}, 1)
    return {mistake.id for mistake in grade.mistakes}


@pytest.mark.parametrize(("slug", "old", "new"), UNSTABLE)
def test_any_way_of_failing_only_where_exp_overflows_is_named(grader, slug, old, new):
    answer = edited(question_of(slug).parts["a"].answer.solution, old, new)
    assert ids_for(grader, slug, answer) == {"overflow"}


@pytest.mark.parametrize(
    ("result", "ids"),
    [
        ("np.log(scale) - squares / 2", {"determinant-underflow"}),
        ("np.log(scale * np.exp(-squares / 2))", {"determinant-underflow", "underflow"}),
    ],
)
def test_each_hazard_that_it_takes_to_explain_the_failures_is_named(grader, result, ids):
    assert ids_for(grader, "code-gaussian-logpdf", DENSITY.replace("RESULT", result)) == ids


def test_a_hazard_is_not_named_if_ordinary_cases_fail_too(grader):
    answer = DENSITY.replace("RESULT", "np.log(scale) - squares / 2 * (len(X) > 1)")
    assert ids_for(grader, "code-gaussian-logpdf", answer).isdisjoint(_HAZARDS)
