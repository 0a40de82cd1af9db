"""Slips that take more than a changed token to mend, and those that nothing mends."""

import pytest

from tests.graders.code.test_pointing import PROBLEM, RIGHT
from tests.support import edited, source_of, variant_of

# A slow host would otherwise cut the search short.
UNHURRIED = "\n__import__('gradrill_graders.code.bench').code.bench.BUDGET_SECONDS = 40\n"

POOLING = """import numpy as np

def max_pool2d(x, window, stride):
    (kh, kw), (sh, sw) = window, stride
    rows, columns = (x.shape[2] - kh) // sh + 1, (x.shape[3] - kw) // sw + 1
    y = np.zeros((*x.shape[:2], rows, columns))
    for i, j in np.ndindex(rows, columns):
        y[:, :, i, j] = x[:, :, i * sh : i * sh + kh, j * sw : j * sw + kw].max(axis=(2, 3))
    return y
"""
MOMENTS = """import numpy as np

def gaussian_mle(X):
    mean = X.mean(0)
    second = X.T @ X / len(X)
    return mean, second - np.outer(mean, mean)
"""


@pytest.fixture(scope="module")
def graded(grader):
    variant = grader.draw(PROBLEM, 0)
    return lambda answer, **options: grader.grade(
        PROBLEM + UNHURRIED, variant, {"a": answer}, 1, **options
    )


def pointers(grade):
    return [(pointer.line, pointer.id) for pointer in grade.parts[0].pointers]


@pytest.mark.long
@pytest.mark.parametrize(
    ("slug", "answer", "expected"),
    [
        (
            "code-maxpool",
            edited(POOLING, "i * sh + kh", "(i + 1) * kh", "j * sw + kw", "(j + 1) * kw"),
            (8, "check-count"),
        ),
        (
            "code-gaussian-mle",
            edited(MOMENTS, "np.outer(mean, mean)", "mean**2"),
            (6, "check-product"),
        ),
    ],
    ids=["a window's end", "an outer product"],
)
def test_a_confused_idiom_is_pointed_to(grader, slug, answer, expected):
    grade = grader.grade(source_of(slug) + UNHURRIED, variant_of(slug), {"a": answer}, 1)
    assert pointers(grade) == [expected]


def test_an_argument_that_has_no_effect_is_named(graded):
    (mistake,) = graded(RIGHT.replace("(n - lost)", "n"), pointing=False).mistakes
    assert mistake.id == "argument-ignored"
    assert "`lost`" in mistake.message


@pytest.mark.long
def test_with_no_repair_the_lines_of_the_wrong_result_alone_are_pointed_to(graded):
    answer = """def moments(X, lost):
    n = len(X)
    centre = X.sum(0) / n
    width = X.max(0) - X.min(0)
    return centre, width / n
"""
    grade = graded(answer)
    assert pointers(grade) == [(5, "check-result"), (4, "check-result")]
    assert (
        "`mean` is right in every test, and `spread` is not" in grade.parts[0].pointers[0].message
    )
