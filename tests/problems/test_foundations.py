"""The keys of the problems on foundations, checked by other means than their own."""

import itertools
import runpy

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.spatial.distance import mahalanobis
from scipy.stats import multivariate_normal

from gradrill_graders.judging.judge import load
from gradrill_problems import built_in
from tests.support import all_right, marked, source_of, variant_of

SEEDS = range(8)


def asked(slug, **parameters):
    return load(source_of(slug)).question(variant_of(slug).parameters | parameters)


# By parameter and form: the function, and other ways to type its gradient.
FORMS = {
    ("quadratic", "plain"): (lambda A, x, **_: x @ A @ x, ["Ax + A'x", "(A.T + A) @ x"]),
    ("quadratic", "halved"): (
        lambda A, x, c, **_: x @ A @ x / 2 - c @ x,
        ["½(A + Aᵀ)x − c", "0.5*A*x + 0.5*A'*x - c"],
    ),
    ("quadratic", "shifted"): (lambda A, x, c, **_: (x - c) @ A @ (x - c), ["A(x-c) + A'(x-c)"]),
    ("quadratic", "lopsided"): (lambda A, x, c, **_: (x + c) @ A @ x, ["Ax + A^T(x + c)"]),
    ("quadratic", "squared"): (lambda A, x, **_: (x @ A @ x) ** 2, ["2(A + A')x x'Ax"]),
    ("loss", "plain"): (
        lambda X, y, w, **_: (X @ w - y).square().sum(),
        ["2X'Xw - 2X'y", "-2 sum_i (y_i - w^T x_i) x_i"],
    ),
    ("loss", "mean"): (lambda X, y, w, **_: (X @ w - y).square().mean(), ["-2X'(y - Xw)/n"]),
    ("loss", "ridge"): (
        lambda X, y, w, **s: (X @ w - y).square().sum() + s["lambda"] * w @ w,
        ["2(X'X + λI)w - 2X'y"],
    ),
    ("loss", "weighted"): (
        lambda X, y, w, D, **_: (X @ w - y) @ D @ (X @ w - y),
        ["X'(D + D')(Xw - y)", "2 sum_i D_ii (x_i'w - y_i) x_i"],
    ),
    ("loss", "unsquared"): (
        lambda X, y, w, **_: (X @ w - y).norm(),
        ["(X'Xw - X'y)/‖y − Xw‖", "X'(Xw-y)/sqrt((Xw-y)'(Xw-y))"],
    ),
    ("of_a_matrix", "bilinear"): (lambda W, a, b, **_: a @ W @ b, ["np.outer(a, b)", "ab'"]),
    ("of_a_matrix", "layer"): (lambda W, a, b, **_: (W @ b - a).square().sum(), ["2Wbb' - 2ab'"]),
    ("of_a_matrix", "reversed"): (
        lambda W, a, b, **_: (a @ W - b).square().sum(),
        ["2a(a'W - b')"],
    ),
    ("of_a_matrix", "squared"): (lambda W, a, b, **_: (a @ W @ b) ** 2, ["2 aa' W bb'"]),
    ("of_a_matrix", "decayed"): (lambda W, a, b, **_: a @ W @ b + W.square().sum(), ["2W + abᵀ"]),
}
SHAPES = {"A": (3, 3), "x": 3, "c": 3, "X": (5, 3), "y": 5, "w": 3, "W": (4, 3), "a": 4, "b": 3}


@pytest.mark.parametrize(("family", "form"), FORMS)
def test_matrix_gradients_agree_with_autograd(family, form):
    part, variable = {"quadratic": "ax", "loss": "bw", "of_a_matrix": "cW"}[family]
    answer = asked("matrix-gradients", **{family: form}).parts[part].answer
    rng = np.random.default_rng(0)
    values = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    values |= {"D": np.diag(rng.normal(size=5)), "lambda": np.array(0.7)}
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in values.items()}
    function, spellings = FORMS[family, form]
    function(**tensors).backward()
    used = {name: values[name] for name, tensor in tensors.items() if tensor.grad is not None}
    assert_allclose(answer.at(**used), tensors[variable].grad)
    assert [typed for typed in spellings if answer.check(typed).verdict != "correct"] == []


def test_every_form_of_gradient_is_tested():
    draws = load(source_of("matrix-gradients")).draws(np.random.default_rng(0))
    drawn = {item for p in draws for item in p.items() if isinstance(item[1], str)}
    assert drawn == set(FORMS)


def four_points(mean, covariance):
    """Equally likely outcomes with exactly these moments."""
    corners = np.array(list(itertools.product([-1, 1], repeat=2)))
    return mean + corners @ np.linalg.cholesky(covariance).T


@pytest.mark.parametrize("seed", SEEDS)
def test_expectation_variance_agrees_with_a_distribution_that_has_those_moments(seed):
    p = variant_of("expectation-variance", seed).parameters
    covariance = np.diag(p["variances"]) + p["covariance"] * (1 - np.eye(2))
    X, Y = four_points(p["means"], covariance).T
    Z = p["a"] * X + p["b"] * Y + p["c"]
    moments = np.round([Z.mean(), Z.var(), np.mean(Z**2), np.cov(Z, X, bias=True)[0, 1]], 9)
    assert all_right("expectation-variance", seed, dict(zip("abcd", moments, strict=True)))


@pytest.mark.parametrize("seed", SEEDS)
def test_gaussian_density_agrees_with_scipy(seed):
    p = variant_of("gaussian-density", seed).parameters
    precision, det = np.linalg.inv(p["Sigma"]), round(np.linalg.det(p["Sigma"]))
    distance = mahalanobis(p["x"], p["mu"], precision) ** 2
    log_p = multivariate_normal(p["mu"], p["Sigma"]).logpdf(p["x"])
    assert all_right("gaussian-density", seed, {"a": precision, "b": distance, "c": log_p})
    assert all_right("gaussian-density", seed, {"c": f"-ln(2π√{det}) - {distance}/2"})


def test_a_slip_in_the_distance_costs_marks_once():
    p = variant_of("gaussian-density").parameters
    peak = multivariate_normal(p["mu"], p["Sigma"]).logpdf(p["mu"])
    grades = marked("gaussian-density", 0, {"b": 20, "c": peak - 10})
    assert [grade.verdict for grade in grades.values()] == ["incorrect", "correct"]


@pytest.mark.parametrize("seed", SEEDS)
def test_gaussian_affine_agrees_with_a_sample_and_a_slice(seed):
    p = variant_of("gaussian-affine", seed).parameters
    Y = four_points(p["mu"], p["Sigma"]) @ np.transpose(p["A"]) + p["b"]
    grid = np.linspace(-30, 30, 601)
    line = np.insert(grid[:, None], p["seen"], p["value"], axis=1)
    weights = multivariate_normal(p["mu"], p["Sigma"]).pdf(line)
    mean = np.average(grid, weights=weights)
    moments = Y.mean(axis=0), np.cov(Y.T, bias=True), mean, np.cov(grid, aweights=weights, ddof=0)
    answers = {id: np.round(value, 8) for id, value in zip("abcd", moments, strict=True)}
    assert all_right("gaussian-affine", seed, answers)


def is_gaussian(x, weights):
    """Judged by the kurtosis, which is enough for these densities."""
    z = x - np.average(x, weights=weights)
    second, fourth = (np.average(z**power, weights=weights) for power in (2, 4))
    return abs(fourth / second**2 - 3) < 0.06


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    "shape", ["ellipse", "quadrants", "cross", "blobs", "side-by-side", "disc"]
)
def test_each_density_is_what_its_key_says(shape, sign):
    author = runpy.run_path(built_in()["gaussian-marginal-vs-joint"])
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-9, 9, 121)] * 2))
    drawn = author["density"](shape, sign, 0.8, 2)
    weights = drawn.at(np.c_[x, y])
    marginals = [is_gaussian(x, weights), is_gaussian(y, weights)]
    joint = all(marginals) and is_gaussian(x + y, weights) and is_gaussian(x - y, weights)
    assert drawn.verdict == ("joint" if joint else ["neither", "one", "marginal"][sum(marginals)])
