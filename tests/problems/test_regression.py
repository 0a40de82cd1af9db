"""The problems on MLE, regression and MAP, with keys checked by other means than their own."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize, minimize_scalar
from sklearn.linear_model import Lasso, LinearRegression
from torch import distributions

from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, source_of, variant_of


def parts_of(slug, **parameters):
    """The parts of a chosen form of the question."""
    return load(source_of(slug)).question(variant_of(slug).parameters | parameters).parts


def assert_accepts(part, *forms):
    for typed in forms:
        assert part.answer.check(typed).verdict == "correct", typed


def assert_names(part, typed, mistake):
    assert [found.id for found in part.answer.check(typed, part.mistakes).mistakes] == [mistake]


ESTIMATES = {
    "gaussian-mean": lambda x: stats.norm.fit(x)[0],
    "gaussian-variance": lambda x: stats.norm.fit(x)[1] ** 2,
    "poisson": lambda x: likeliest(lambda rate: stats.poisson.logpmf(x, rate), 10),
    "bernoulli": lambda x: likeliest(lambda chance: stats.bernoulli.logpmf(x, chance), 1),
    "exponential": lambda x: 1 / stats.expon.fit(x, floc=0)[1],
}


def likeliest(log_densities, limit):
    return minimize_scalar(lambda t: -log_densities(t).sum(), bounds=(0, limit)).x


@pytest.mark.parametrize("seed", range(15))
def test_mle_closed_form_agrees_with_scipy(seed):
    p = variant_of("mle-closed-form", seed).parameters
    assert all_right("mle-closed-form", seed, {"c": ESTIMATES[p["name"]](p["sample"])})


@pytest.mark.parametrize(
    ("name", "family", "values", "slopes", "estimates"),
    [
        (
            "gaussian-mean",
            lambda mu, sigma: distributions.Normal(mu, sigma),
            {"mu": 0.3, "sigma": 1.7},
            ["n(x̄ − μ)/σ²", r"\frac{1}{\sigma^2}\sum_{i=1}^n (x_i - \mu)", "(Σx_i - nμ)/σ^2"],
            ["xbar", r"\hat\mu = \frac1n \sum_i x_i", "mean(x)"],
        ),
        (
            "gaussian-variance",
            lambda sigma, mu: distributions.Normal(mu, sigma),
            {"sigma": 1.7, "mu": 0.3},
            ["-n/σ + σ^-3 Σ(x_i-μ)²", "sum_i ((x_i - mu)^2/sigma^3 - 1/sigma)"],
            ["1/n sum_i (x_i - xbar)^2", "mean(x^2) - x̄²", r"\frac1n\sum_i(x_i-\hat\mu)^2"],
        ),
        (
            "poisson",
            distributions.Poisson,
            {"lambda": 1.7},
            ["-n + sum_i x_i/λ", "n(xbar/lambda - 1)", "sum(x_i/λ - 1)"],
            ["λ = x̄", "(1/n) Σ x_i"],
        ),
        (
            "bernoulli",
            distributions.Bernoulli,
            {"theta": 0.3},
            ["n(x̄-θ)/(θ(1-θ))", "sum_i (x_i/θ - (1-x_i)/(1-θ))"],
            ["xbar", "sum_i x_i / n"],
        ),
        (
            "exponential",
            distributions.Exponential,
            {"lambda": 1.7},
            ["n/λ - n xbar", "Σ(1/λ - x_i)"],
            ["1/xbar", "n / sum_i x_i", r"\frac{n}{\sum_{i=1}^n x_i}"],
        ),
    ],
)
def test_each_family_agrees_with_autograd_however_typed(name, family, values, slopes, estimates):
    sample = [1, 0, 1, 1, 0] if name == "bernoulli" else [3, 1, 4, 2, 7]
    parts = parts_of("mle-closed-form", name=name, sample=sample)
    tensors = [torch.tensor(v, dtype=torch.double, requires_grad=True) for v in values.values()]
    family(*tensors).log_prob(torch.tensor(sample).double()).sum().backward()
    assert_allclose(parts["a"].answer.at(x=sample, **values), tensors[0].grad)
    assert_allclose(parts["b"].answer.at(x=sample), ESTIMATES[name](sample), rtol=1e-4)
    assert_accepts(parts["a"], *slopes)
    assert_accepts(parts["b"], *estimates)


@pytest.mark.parametrize("seed", range(12))
def test_mle_uniform_agrees_with_scipy(seed):
    p = variant_of("mle-uniform", seed).parameters
    low, width = stats.uniform.fit(p["sample"])
    # The k-th smallest of n uniform points has a beta distribution.
    k = 1 if p["end"] == "a" else p["size"]
    extreme = stats.beta(k, p["size"] + 1 - k, loc=p["a"], scale=p["b"] - p["a"])
    answers = {
        "a": low,
        "b": low + width,
        "c": stats.uniform(low, width).logpdf(p["sample"]).sum(),
        "e": extreme.mean() - p[p["end"]],
    }
    assert all_right("mle-uniform", seed, answers)


@pytest.mark.parametrize("seed", range(4))
def test_a_derivation_may_take_its_independent_steps_in_either_order(seed):
    steps = variant_of("mle-derivation-order", seed).keys["a"].split(",")
    for order, right in (("1023645", True), ("0123465", True), ("0123546", False)):
        typed = ",".join(steps[int(place)] for place in order)
        assert all_right("mle-derivation-order", seed, {"a": typed}) == right


@pytest.mark.parametrize("offset", [False, True])
@pytest.mark.parametrize("by_precision", [False, True])
@pytest.mark.parametrize("notation", ["X y w", "X y theta", "Phi t w", "A y w"])
def test_ols_from_likelihood_agrees_with_scipy(notation, by_precision, offset):
    names, rng = notation.split(), np.random.default_rng(0)
    parts = parts_of(
        "ols-from-likelihood", notation=names, by_precision=by_precision, offset=offset
    )
    X, y, w, c = (rng.normal(size=shape) for shape in ((7, 3), 7, 3, 7))
    data = {names[0]: X, names[1]: y} | ({"c": c} if offset else {})
    noise, target = {"beta": 0.25} if by_precision else {"sigma": 2}, y - c * offset

    loss = parts["a"].answer.at(**data, **noise, **{names[2]: w})
    assert_allclose(loss, -stats.norm(X @ w, 2).logpdf(target).sum())
    best = LinearRegression(fit_intercept=False).fit(X, target).coef_
    assert_allclose(parts["b"].answer.at(**data, **noise), best)
    variance = stats.norm.fit(target - X @ best, floc=0)[1] ** 2
    assert_allclose(parts["c"].answer.at(**data), 1 / variance if by_precision else variance)


def test_ols_from_likelihood_takes_other_forms():
    slug = "ols-from-likelihood"
    parts = parts_of(slug, notation=["X", "y", "w"], by_precision=False, offset=False)
    assert_accepts(
        parts["a"],
        "n/2 ln(2π) + n ln σ + (y - Xw)'(y - Xw)/(2σ²)",
        "sum_i ((y_i - w^T x_i)^2/(2 sigma^2) + log(sigma sqrt(2 pi)))",
    )
    assert_accepts(parts["b"], r"\hat w = (X^\top X)^{-1} X^\top y", "pinv(X) y")
    assert_accepts(
        parts["c"],
        "‖y − Xŵ‖²/n",
        "1/n sum_i (y_i - w_hat^T x_i)^2",
        "mean((y - Xw)^2)",
        "y'(I - X inv(X'X) X')y/n",
    )
    assert_names(parts["b"], "(XX')^-1 X'y", "outer-for-inner")

    parts = parts_of(slug, notation=["Phi", "t", "w"], by_precision=True, offset=True)
    assert_accepts(
        parts["a"],
        "β/2 ‖t − Φw − c‖² − n/2 ln β + n/2 ln(2π)",
        r"\frac\beta2 \sum_i (t_i - w^T \phi_i - c_i)^2 - \frac n2 \ln\frac{\beta}{2\pi}",
    )
    assert_accepts(parts["b"], r"(\Phi^T\Phi)^{-1}\Phi^T(t - c)")
    assert_accepts(parts["c"], r"n / \|t - c - \Phi\hat{w}\|^2")


def error_factor(loss, n):
    return {"sum": 1, "half": 1 / 2, "mean": 1 / n}[loss]


@pytest.mark.parametrize("power", [2, 3, 4])
@pytest.mark.parametrize("loss", ["sum", "half", "mean"])
def test_the_prior_and_its_penalty_give_the_same_weights(loss, power):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6, 2)), rng.normal(0, 3, 6)
    prior = parts_of("prior-from-penalty", loss=loss, power=power)["a"].answer

    def penalised(w):
        return error_factor(loss, 6) * np.sum((y - X @ w) ** 2) + 3 * np.sum(np.abs(w) ** power)

    def posterior(w):
        density = prior.at(w=w, sigma=2, n=6, **{"lambda": 3})
        return -stats.norm(X @ w, 2).logpdf(y).sum() - np.log(density)

    assert_allclose(minimize(posterior, [0, 0]).x, minimize(penalised, [0, 0]).x, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_numbers_of_prior_from_penalty_agree_with_scipy_and_the_lasso(seed):
    variant = variant_of("prior-from-penalty", seed)
    p, rng = variant.parameters, np.random.default_rng(seed)
    n, sigma, factor = p["n"], p["sigma"], error_factor(p["loss"], p["n"])
    prior = stats.gennorm(
        p["power"], scale=(2 * sigma**2 * factor / p["strength"]) ** (1 / p["power"])
    )
    odds = np.sum(prior.logpdf(0) - prior.logpdf(p["point"]))
    assert all_right("prior-from-penalty", seed, {"b": odds})

    x = rng.uniform(1, 2, n)
    y = 50 * x + rng.normal(size=n)  # a slope that the penalty cannot send to zero
    best = minimize_scalar(
        lambda w: -stats.norm.logpdf(y, w * x, sigma).sum() - stats.laplace.logpdf(w, 0, p["b"])
    )
    lasso = Lasso(float(variant.keys["d"]) / (2 * n * factor), fit_intercept=False)
    assert_allclose(lasso.fit(x[:, None], y).coef_, best.x, rtol=1e-5)


def test_a_prior_may_have_any_normaliser_and_be_typed_in_any_form():
    parts = parts_of("prior-from-penalty", loss="sum", power=3)
    assert_accepts(
        parts["a"],
        "p(w) ∝ e^(-λ‖w‖_3^3/(2σ²))",
        "λ/σ * exp(-λ sum(abs(w)^3)/(2σ²))",
        r"\prod_{i=1}^d \exp\left(-\frac{\lambda}{2\sigma^2}|w_i|^3\right)",
    )
    assert_names(parts["a"], "exp(-λ‖w‖_3/(2σ²))", "norm-for-power")
    assert_names(parts["a"], "exp(-λ‖w‖_3^3)", "noise-lost")
    assert_accepts(parts["c"], "λ = 2σ²/b")


def test_forgetting_the_noise_in_a_prior_costs_marks_once():
    p = variant_of("prior-from-penalty").parameters
    total = p["strength"] * np.sum(np.abs(p["point"]) ** p["power"])
    answers = {"a": f"exp(-λ sum_i |w_i|^{p['power']})", "b": total, "c": "1/b", "d": 1 / p["b"]}
    verdicts = [grade.verdict for grade in marked("prior-from-penalty", 0, answers).values()]
    assert verdicts == ["incorrect", "correct"] * 2
