"""The keys of the problems on classification, checked by other means than their own."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.stats import norm
from torch.autograd.functional import hessian, jacobian
from torch.nn.functional import binary_cross_entropy

from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, question_of, source_of, variant_of

SEEDS = range(8)


def tensor(values, **options):
    return torch.tensor(values, dtype=torch.float64, **options)


def rounded(values):
    return [float(f"{value:.3g}") for value in values]


def option(slug, seed, part, text):
    (options,) = (shown.options for shown in variant_of(slug, seed).parts if shown.id == part)
    return next(shown.id for shown in options if shown.text == text)


@pytest.mark.parametrize("seed", SEEDS)
def test_bayes_posterior_agrees_with_scipy_even_from_rounded_densities(seed):
    p = variant_of("bayes-posterior", seed).parameters
    priors = np.array(p["counts"]) / sum(p["counts"])
    exact = norm(p["means"], np.sqrt(p["variances"])).pdf(p["x"])
    for densities in (exact, rounded(exact)):
        posterior = priors * densities / (priors @ densities)
        best = option("bayes-posterior", seed, "d", f"Class {'ABC'[posterior.argmax()]}.")
        answers = {"a": priors, "b": densities, "c": f"{posterior[p['asked']]:.3f}", "d": best}
        assert all_right("bayes-posterior", seed, answers)


def test_a_decision_follows_from_the_students_own_priors():
    worst = variant_of("bayes-posterior").keys["d"] == option("bayes-posterior", 0, "d", "Class A.")
    answers = {"a": "0.1, 0.8, 0.1" if worst else "0.8, 0.1, 0.1", "b": "0.2, 0.2, 0.2"}
    answers["d"] = option("bayes-posterior", 0, "d", "Class B." if worst else "Class A.")
    assert marked("bayes-posterior", 0, answers)["d"].verdict == "correct"


SCORES = {
    "linear": lambda a, b, x: a * x + b,
    "falling": lambda a, b, x: b - a * x,
    "quadratic": lambda a, b, x: a * x**2 + b,
}
OUTERS = {
    "log": torch.log,
    "log-complement": lambda p: torch.log(1 - p),
    "cross-entropy": lambda p: binary_cross_entropy(p, tensor(1)),
}


def sigmoid_parts(score, outer, variable):
    drawn = {"score": score, "outer": outer, "variable": variable, "a": 2, "x": -3, "odds": 4}
    return load(source_of("sigmoid-derivative")).question(drawn).parts


@pytest.mark.parametrize("variable", ["x", "a"])
@pytest.mark.parametrize("outer", OUTERS)
@pytest.mark.parametrize("score", SCORES)
def test_sigmoid_derivatives_agree_with_autograd(score, outer, variable):
    parts = sigmoid_parts(score, outer, variable)
    point = {"a": 2, "x": -3, "b": np.log(4) - SCORES[score](2, 0, -3)}
    label = {"y": 1} if outer == "cross-entropy" else {}

    def p(value):
        return torch.sigmoid(SCORES[score](**point | {variable: value}))

    at = tensor(point[variable])
    assert_allclose(parts["a"].answer.at(**point), jacobian(p, at))
    assert parts["b"].answer.check(str(jacobian(p, at).item())).verdict == "correct"
    assert_allclose(
        parts["c"].answer.at(**point, **label), jacobian(lambda v: OUTERS[outer](p(v)), at)
    )


@pytest.mark.parametrize(
    ("score", "outer", "part", "typed"),
    [
        ("linear", "log", "a", "ap(1-p)"),
        ("linear", "log", "a", "a s(z)(1 - s(z))"),
        ("linear", "log", "a", "a σ(ax+b) σ(-ax-b)"),
        ("linear", "log", "a", "a e^(-z)/(1 + e^(-z))^2"),
        ("linear", "log", "a", "a p^2 exp(-ax-b)"),
        ("linear", "log", "c", "a/(1 + exp(ax+b))"),
        ("linear", "log", "c", "a p(1-p)/p"),
        ("falling", "log-complement", "a", "a(p² − p)"),
        ("falling", "log-complement", "c", "a p(1-p)/(1-p)"),
        ("quadratic", "log", "a", "2ax e^(ax^2+b)/(1+e^(ax^2+b))^2"),
        ("quadratic", "cross-entropy", "c", "-2ax(y(1-p) - (1-y)p)"),
        ("quadratic", "cross-entropy", "c", "2ax p(1-p) ((1-y)/(1-p) - y/p)"),
    ],
)
def test_sigmoid_derivatives_take_other_forms(score, outer, part, typed):
    assert sigmoid_parts(score, outer, "x")[part].answer.check(typed).verdict == "correct"


@pytest.mark.parametrize("seed", SEEDS)
def test_logistic_by_hand_agrees_with_autograd_even_from_rounded_probabilities(seed):
    p = variant_of("logistic-by-hand", seed).parameters
    theta, bias = (
        tensor(np.log(p["odds"]) * np.array(p[name]), requires_grad=True)
        for name in ("multiples", "bias")
    )
    chances = torch.sigmoid(tensor(p["points"]) @ theta + bias)
    loss = binary_cross_entropy(chances, tensor(p["labels"]), reduction="sum")
    loss.backward()
    answers = {"b": loss.item(), "c": theta.grad.tolist(), "d": bias.grad.item()}
    assert all_right("logistic-by-hand", seed, {"a": chances.tolist()} | answers)

    own = np.array(rounded(chances.tolist()))
    errors = own - p["labels"]
    assert all_right(
        "logistic-by-hand", seed, {"a": own, "c": errors @ p["points"], "d": errors.sum()}
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_gd_steps_agrees_with_autograd_and_its_limit_is_sharp(seed):
    p = variant_of("gd-steps", seed).parameters
    A, x, answers = tensor(p["A"]), tensor(p["start"]), {}
    for part in "ab":
        x = x - p["rate"] * jacobian(lambda x: x @ A @ x / 2, x)
        answers[part] = x.round(decimals=9).tolist()
    assert all_right("gd-steps", seed, answers)

    limit = question_of("gd-steps", seed).parts["c"].answer.key
    below, above = (
        torch.matrix_power(torch.eye(2) - rate * A, 2000).norm()
        for rate in (0.99 * limit, 1.01 * limit)
    )
    assert below < 1e-6 < 1e6 < above


def test_the_tripos_steps_and_penalty_agree_with_autograd():
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(5, 3)), np.array([0, 1, 1, 0, 1]), rng.normal(size=3)
    letter, parts = variant_of("tripos-q1").parameters["letter"], question_of("tripos-q1").parts

    def L(w, penalty=0):
        fit = binary_cross_entropy(torch.sigmoid(tensor(X) @ w), tensor(y), reduction="sum")
        return penalty * w @ w - fit

    def key(part, **more):
        return parts[part].answer.at(X=X, y=y, **{letter: w}, **more)

    g, H = jacobian(L, tensor(w)).numpy(), hessian(L, tensor(w)).numpy()
    assert_allclose(key("q1-b-i-3", eta=0.3), w + 0.3 * g)
    assert_allclose(key("q1-b-iii-1"), w - np.linalg.solve(H, g))
    for part, derivative in (("q1-c-1", jacobian), ("q1-c-2", hessian)):
        assert_allclose(key(part, **{"lambda": -0.4}), derivative(lambda w: L(w, -0.4), tensor(w)))
