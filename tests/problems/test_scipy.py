"""SciPy is allowed in every coding exercise, except where one call would be the answer."""

import pytest

from gradrill_graders.authoring import Code
from gradrill_problems import built_in
from tests.support import grade, question_of

IMPORTS = (
    "import numpy as np\nfrom scipy import linalg, ndimage, optimize, signal, special, stats\n"
)


def marked(grader, slug, body):
    ((name, parameters),) = question_of(slug).parts["a"].answer.defines.items()
    answer = f"{IMPORTS}def {name}({', '.join(parameters)}):\n    {body}\n"
    return grade(grader, answer, slug).parts[0]


def test_every_exercise_allows_it():
    for slug in built_in():
        for part in question_of(slug).parts.values():
            assert not isinstance(part.answer, Code) or "scipy" in part.answer.libraries, slug


@pytest.mark.parametrize(
    ("slug", "body"),
    [
        ("code-ols", "Q = linalg.orth(X.T); A = X @ Q; return Q @ linalg.solve(A.T @ A, A.T @ y)"),
        (
            "code-logistic-loss-grad",
            "z = X @ w; "
            "return -special.log_expit((2 * y - 1) * z).sum(), (special.expit(z) - y) @ X",
        ),
        (
            "code-mixture-loglik",
            "each = stats.expon.logpdf(X[:, None], scale=-1 / alpha).sum(axis=2); "
            "return special.logsumexp(each, b=weights, axis=1).sum()",
        ),
        (
            "code-svm-dual",
            "A = t[:, None] * X; E = np.vstack([A.T, np.ones(len(t))]); "
            "u = optimize.nnls(E, np.eye(len(E))[-1])[0]; a = u / (1 - u.sum()); return a, a @ A",
        ),
    ],
)
def test_a_building_block_earns_full_marks(grader, slug, body):
    assert marked(grader, slug, body).verdict == "correct"


@pytest.mark.parametrize(
    ("slug", "body"),
    [
        ("code-ols", "return linalg.lstsq(X, y)[0]"),
        ("code-gaussian-mle", "return stats.multivariate_normal.fit(X)"),
        ("code-gaussian-logpdf", "return stats.multivariate_normal(mean, covariance).logpdf(X)"),
        ("code-conv2d", "return signal.correlate(x, weight[:1], 'valid')"),
        ("code-maxpool", "return ndimage.maximum_filter(x, (1, 1, *window))"),
        ("code-kmeans", "from scipy.cluster.vq import kmeans2; return kmeans2(X, centres)"),
    ],
)
def test_a_call_that_does_the_exercise_is_refused(grader, slug, body):
    part = marked(grader, slug, body)
    assert part.score == 0
    assert "is not allowed here" in part.message
