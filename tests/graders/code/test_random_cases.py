"""Random algorithms, tested by the spread of their results or given a seeded generator."""

import numpy as np
import pytest
from scipy import stats

from gradrill_graders.code.sampling import _log_tail, unlike
from tests.support import grade, variant_of
from tests.tasks import marked, problem_with

SEEDED = problem_with("""
    code = Code(functions=["order"], solution="def order(n, rng): return rng.permutation(n)")
    code.cases("Orders")(lambda rng: [code.call("order", 20, Seeded(rng))])
""")


def dropout(grader, kept, result="X * kept / (1 - p)"):
    answer = (
        "import random\nimport numpy as np\nLAST = {}\ndef dropout(X, p, training, rng):\n"
        f"    if not training or not p: return X\n    kept = {kept}\n    return {result}\n"
    )
    return grade(grader, answer, "code-dropout").parts[0]


def test_the_bound_on_a_tail_is_above_the_true_one_and_near_it():
    few, many = np.array([[0, 12], [30, 70], [200, 300], [480, 500], [240, 262]]).T
    exact = stats.hypergeom.logcdf(few, 1000, 500, few + many)
    assert np.all(exact - 1e-9 <= _log_tail(few, many, 500))
    assert np.all(_log_tail(few, many, 500) < exact + 0.5)


@pytest.mark.parametrize("kind", ["normal", "poisson", "exponential"])
def test_samples_of_one_distribution_are_rejected_no_more_often_than_is_said(kind):
    draw = getattr(np.random.default_rng(0), kind)
    samples = ([draw(size=(n, 3)) for n in (500, 500, 200)] for _ in range(40))
    assert sum(bool(unlike(*three, 0.1, 1e-4)) for three in samples) <= 4


def test_the_chance_of_failing_a_right_answer_is_stated():
    assert "at most 1 in 1,000,000" in variant_of("code-dropout").parts[0].prompt


@pytest.mark.long
@pytest.mark.parametrize(
    ("kept", "result"),
    [
        ("rng.random(X.shape) < 1 - p", "(X * kept / (1 - p)).astype('float32')"),
        ("np.random.rand(*X.shape) > p", "np.where(kept, X * (1 / (1 - p)), 0).tolist()"),
        ("0", "[[x / (1 - p) * (random.random() > p) for x in row] for row in X]"),
    ],
)
def test_any_way_of_drawing_is_right(grader, kept, result):
    assert dropout(grader, kept, result).verdict == "correct"


@pytest.mark.long
@pytest.mark.parametrize(
    ("kept", "words"),
    [
        ("np.random.default_rng(0).random(X.shape) >= p", "Every call gave the same result"),
        ("rng.random(X.shape) >= p + 0.05", ""),
        ("rng.random() >= p", "do not vary together"),
        ("rng.permutation(X.size).reshape(X.shape) >= round(p * X.size)", "do not vary together"),
        ("LAST.pop(p) if p in LAST else LAST.setdefault(p, rng.random(X.shape) >= p)", "before"),
        ("(rng.random(X.shape) >= p) * 1.001", "should be"),
    ],
)
def test_a_draw_that_only_looks_right_fails(grader, kept, words):
    part = dropout(grader, kept)
    assert (part.score, part.mistakes) == (0.25, ())
    assert words in part.message


@pytest.mark.long
def test_a_mistake_is_named_by_its_distribution(grader):
    part = dropout(grader, "np.random.binomial(1, 1 - p, X.shape)", "X * kept")
    assert [mistake.id for mistake in part.mistakes] == ["unscaled"]


def test_a_seeded_generator_gives_one_right_result(grader):
    shuffled = "def order(n, rng):\n    x = list(range(n))\n    rng.shuffle(x)\n    return x"
    assert marked(grader, SEEDED, shuffled).verdict == "correct"
    part = marked(grader, SEEDED, "def order(n, rng): return range(n)")
    assert "rng = np.random.default_rng(" in part.tests[0].detail.call
