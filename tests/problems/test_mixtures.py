import numpy as np
import pytest
import torch
from scipy import stats

from gradrill_graders.code.comparison import fault_in
from gradrill_graders.judging.judge import load
from tests.support import all_right, marked, question_of, source_of, variant_of

# For each family: its parameter, SciPy's distribution, f, and ln Z as a function of α.
FAMILIES = {
    "bernoulli": ("mu", stats.bernoulli, lambda x: x, lambda a: a.exp().log1p()),
    "spin": (
        "mu",
        lambda mu: stats.rv_discrete(values=([-1, 1], [1 - mu, mu])),
        lambda x: x,
        lambda a: (2 * a.cosh()).log(),
    ),
    "failures": ("mu", lambda mu: stats.geom(mu, -1), lambda x: x, lambda a: -(-a.expm1()).log()),
    "trials": ("mu", stats.geom, lambda x: x, lambda a: -(-a).expm1().log()),
    "exponential": ("lambda", lambda r: stats.expon(0, 1 / r), lambda x: x, lambda a: -(-a).log()),
    "laplace": ("b", lambda b: stats.laplace(0, b), np.abs, lambda a: (-2 / a).log()),
    "gaussian": ("sigma", lambda s: stats.norm(0, s), np.square, lambda a: (-np.pi / a).log() / 2),
    "power": ("k", stats.powerlaw, np.log, lambda a: -a.log1p()),
}


def family_parts(name, value=0.25):
    return load(source_of("expfam-natural")).question({"name": name, "value": value}).parts


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_gives_scipys_density_and_autograds_mean(name):
    parameter, distribution, f, log_Z = FAMILIES[name]
    value = 0.25 if parameter == "mu" else 2.5
    law, parts = distribution(value), family_parts(name, value)
    alpha = parts["a"].answer.at(**{parameter: value})
    Z, x = parts["b"].answer.at(alpha=alpha), law.ppf([0.1, 0.5, 0.9])
    density = law.pmf(x) if parameter == "mu" else law.pdf(x)
    np.testing.assert_allclose(np.exp(alpha * f(x)) / Z, density)
    assert parts["d"].answer.check(str(np.exp(alpha * f(x[0])) / density[0])).score == 1

    at = torch.tensor(float(alpha), dtype=torch.float64, requires_grad=True)
    (slope,) = torch.autograd.grad(log_Z(at), at)
    np.testing.assert_allclose(log_Z(at).item(), np.log(Z))
    np.testing.assert_allclose(parts["c"].answer.at(alpha=alpha), slope)


@pytest.mark.parametrize(
    ("name", "part", "typed"),
    [
        ("bernoulli", "a", "α = log μ - log(1-μ)"),
        ("bernoulli", "b", "1/(1 - sigmoid(α))"),
        ("bernoulli", "c", "1/(1 + exp(-α))"),
        ("bernoulli", "c", "E[f(x)] = sigmoid(alpha)"),
        ("spin", "a", "ln sqrt(mu/(1-mu))"),
        ("spin", "b", "2 cosh(α)"),
        ("spin", "c", "(e^α - e^-α)/(e^α + e^-α)"),
        ("failures", "c", "1/(exp(-α) - 1)"),
        ("trials", "b", "1/(e^(-α) - 1)"),
        ("exponential", "b", "Z = 1/|α|"),
        ("laplace", "b", "2/(-α)"),
        ("gaussian", "a", "-0.5 σ^-2"),
        ("gaussian", "b", r"\sqrt{\frac{\pi}{-\alpha}}"),
        ("power", "b", "(1 + α)^-1"),
    ],
)
def test_a_family_takes_other_forms(name, part, typed):
    assert family_parts(name)[part].answer.check(typed).verdict == "correct"


def test_an_inverted_normaliser_costs_marks_once():
    keys = variant_of("expfam-natural").keys
    answers = {"b": f"1/({keys['b']})", "c": f"-({keys['c']})", "d": f"1/({keys['d']})"}
    verdicts = [part.verdict for part in marked("expfam-natural", 0, answers).values()]
    assert verdicts == ["incorrect", "correct", "correct"]


@pytest.mark.parametrize("seed", range(12))
def test_responsibilities_agree_with_scipy(seed):
    p = variant_of("mixture-responsibilities", seed).parameters
    joint = p["shares"] * stats.expon.pdf(np.c_[p["x"]], scale=1 / np.log(2) / p["halvings"])
    gamma = joint / joint.sum(axis=1, keepdims=True)
    answers = {"a": gamma.tolist(), "b": gamma.sum(axis=0), "c": p["x"] @ gamma}
    assert all_right("mixture-responsibilities", seed, answers)


def test_an_em_step_may_reorder_its_components_but_only_whole():
    code = question_of("code-em-step").parts["a"].answer
    (call,) = code.examples
    weights, alpha = call.expected
    assert fault_in(call, (weights[::-1], alpha[::-1]), code.compare) is None
    assert fault_in(call, (weights[::-1], alpha), code.compare)
