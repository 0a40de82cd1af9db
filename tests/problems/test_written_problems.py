"""The built-in problems that take no code, with keys checked by other means than their own."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from scipy.stats import norm
from sklearn.decomposition import PCA

from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, source_of, variant_of

SEEDS = range(20)


@pytest.mark.parametrize("seed", SEEDS)
def test_conv_shape_agrees_with_torch(seed):
    p = variant_of("conv-shape", seed).parameters
    layer = torch.nn.Conv2d(p["channels"], p["filters"], p["kernel"], p["stride"], p["padding"])
    maps = layer(torch.zeros(p["channels"], p["height"], p["width"]))
    pools = torch.nn.MaxPool2d(p["window"], 2)(maps)
    assert all_right("conv-shape", seed, {"a": maps.shape, "b": pools.shape, "c": pools.numel()})


@pytest.mark.parametrize("seed", SEEDS)
def test_map_ridge_agrees_with_maximising_the_posterior(seed):
    p = variant_of("map-ridge", seed).parameters
    prior = norm(0 if p["centred"] else p["mu"], p["tau"])
    best = minimize_scalar(
        lambda w: -prior.logpdf(w) - norm(w * np.array(p["x"]), p["sigma"]).logpdf(p["y"]).sum()
    )
    assert all_right("map-ridge", seed, {"d": round(best.x, 6)})
    dual = "X'(X X' + λI)^-1 y" if p["centred"] else "μ + X'(X X' + λI)^-1 (y - Xμ)"
    assert all_right("map-ridge", seed, {"b": dual})


@pytest.mark.parametrize("seed", SEEDS)
def test_pca_by_hand_agrees_with_scikit_learn_in_either_sign(seed):
    p = variant_of("pca-by-hand", seed).parameters
    oracle = PCA(1).fit(p["points"])
    q, z = oracle.components_[0], oracle.transform(p["points"])[p["row"], 0]
    for sign in (1, -1):
        answers = {"a": np.cov(p["points"], rowvar=False, bias=True), "b": sign * q, "c": sign * z}
        assert all_right("pca-by-hand", seed, answers | {"d": z * q})
    assert not all_right("pca-by-hand", seed, {"b": q, "c": -z})
    assert not all_right("pca-by-hand", seed, {"c": -z, "d": -z * q})


@pytest.mark.parametrize("seed", range(8))
def test_tripos_q1_agrees_with_autograd(seed):
    variant = variant_of("tripos-q1", seed)
    p = variant.parameters
    X, y = (torch.tensor(p[name]).double() for name in ("points", "labels"))
    w = np.log(p["odds"]) * torch.tensor(p["multiples"]).double()

    def likelihood(w):
        return torch.distributions.Bernoulli(logits=X @ w).log_prob(y).sum()

    parts = load(source_of("tripos-q1")).question(p).parts
    for formula, numbers, derivative in (
        ("q1-b-i-2", "q1-b-i-4", torch.autograd.functional.jacobian(likelihood, w)),
        ("q1-b-ii-1", "q1-b-ii-4", torch.autograd.functional.hessian(likelihood, w)),
    ):
        assert all_right("tripos-q1", seed, {numbers: derivative.tolist()})
        value = parts[formula].answer.at(X=X.numpy(), y=y.numpy(), **{p["letter"]: w.numpy()})
        np.testing.assert_allclose(value, derivative, atol=1e-12)


def test_a_wrong_sign_in_the_tripos_gradient_costs_marks_once():
    keys = variant_of("tripos-q1").keys
    answers = {"q1-b-i-2": "X'(p - y)", "q1-b-i-4": f"-{keys['q1-b-i-4']}"}
    formula, numbers = marked("tripos-q1", 0, answers).values()
    assert (formula.mistakes[0].id, numbers.verdict) == ("descent", "correct")


@pytest.mark.parametrize(
    ("answers", "right"),
    [
        ({"q1-b-i-3": "#_{t+1} = #_t + η X'(y - p)"}, True),
        ({"q1-b-iii-1": "# + inv(X' diag(p(1-p)) X) X'(y - p)"}, True),
        ({"q1-c-2": "∇²L + 2λI"}, True),
        ({"q1-c-1": "∇L + λ #", "q1-c-2": "H + λI"}, True),
        ({"q1-c-1": "∇L + 2λ #", "q1-c-2": "H + λI"}, False),
    ],
)
def test_tripos_q1_takes_other_forms_and_follows_on(answers, right):
    letter = variant_of("tripos-q1").parameters["letter"]
    typed = {id: answer.replace("#", letter) for id, answer in answers.items()}
    *_, last = marked("tripos-q1", 0, typed).values()
    assert (last.verdict == "correct") == right


def test_copying_the_weights_is_not_evaluating_a_gradient():
    p = variant_of("tripos-q1").parameters
    answers = {"q1-b-i-2": p["letter"], "q1-b-i-4": np.log(p["odds"]) * np.array(p["multiples"])}
    assert marked("tripos-q1", 0, answers)["q1-b-i-4"].verdict == "incorrect"
