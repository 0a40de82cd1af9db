import numpy as np
import pytest
import torch
from scipy.integrate import quad
from scipy.stats import expon

from tests.support import all_right, marked, question_of, variant_of

SLUG = "tripos-q3"
FAMILIES = {  # the feature, its range, and a parameter that it allows
    "laplace": (abs, -np.inf, np.inf, -0.7),
    "gaussian": (np.square, -np.inf, np.inf, -0.7),
    "truncated": (float, 0, 1, -0.7),
    "power": (np.log, 0, 1, 0.7),
}


def seed_of(family):
    return next(s for s in range(50) if variant_of(SLUG, s).parameters["family"] == family)


def test_it_has_the_papers_weights():
    weights = {}
    for part in variant_of(SLUG).parts:
        section = part.label.partition(".")[0]
        weights[section] = weights.get(section, 0) + part.marks
    assert weights == {"(a)": 10, "(b)": 30, "(c)(i)": 15, "(c)(ii)": 25, "(c)(iii)": 20}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_normaliser_agrees_with_quadrature(family):
    seed, (f, low, high, value) = seed_of(family), FAMILIES[family]
    key = question_of(SLUG, seed).parts["q3-a-2"].answer
    mass, _ = quad(lambda x: np.exp(value * f(x)), low, high)
    assert key.at(**{variant_of(SLUG, seed).parameters["letter"]: value}) == pytest.approx(mass)


def product_mass(bases):
    return np.prod([quad(lambda x, mu=mu: mu**x, 0, np.inf)[0] for mu in bases])


def test_the_products_normaliser_agrees_with_quadrature():
    key = question_of(SLUG).parts["q3-b-2"].answer
    assert key.at(mu=[0.5, 0.2, 0.9]) == pytest.approx(product_mass([0.5, 0.2, 0.9]))


def example(seed):
    p = variant_of(SLUG, seed).parameters
    weight = p["weight"][0] / p["weight"][1]
    return (
        np.array(p["points"]),
        np.array([weight, 1 - weight]),
        np.log(2) * np.array(p["halvings"]),
    )


def numbers(x, joint):
    gamma = joint / joint.sum(axis=1, keepdims=True)
    return {
        "q3-c-i-2": np.log(joint.sum(axis=1)).sum(),
        "q3-c-ii-2": gamma[:, 0].tolist(),
        "q3-c-ii-3": [[float(g.sum()), float(g @ x)] for g in gamma.T],
    }


@pytest.mark.parametrize("seed", range(8))
def test_the_numbers_agree_with_scipy(seed):
    x, weights, rates = example(seed)
    answers = numbers(x, weights * expon(scale=1 / rates).pdf(x[:, None]))
    bases = np.exp(-np.array(variant_of(SLUG, seed).parameters["exponents"]))
    for id, answer in (answers | {"q3-b-3": product_mass(bases)}).items():
        assert all_right(SLUG, seed, {id: answer})


def test_the_gradient_agrees_with_autograd():
    rng = np.random.default_rng(0)
    X, gamma = torch.tensor(rng.exponential(size=(5, 3))), torch.tensor(rng.random(5))
    alpha = -torch.tensor(rng.uniform(0.5, 2, 3))

    def Q(alpha):
        return gamma @ torch.distributions.Exponential(-alpha).log_prob(X).sum(dim=1)

    def Z(alpha):
        return 1 / (-alpha).prod()

    gradient = torch.autograd.functional.jacobian
    given = {"s_m": gamma @ X, "N_m": gamma.sum(), "Zhat_m": Z(alpha)}
    given["grad_Zhat_m"] = gradient(Z, alpha)
    key = question_of(SLUG).parts["q3-c-iii-1"].answer
    value = key.at(**{name: tensor.numpy() for name, tensor in given.items()})
    np.testing.assert_allclose(value, gradient(Q, alpha))


@pytest.mark.parametrize(
    ("family", "id", "typed"),
    [
        ("laplace", "q3-a-2", "Z = 2/|#|"),
        ("gaussian", "q3-a-2", "sqrt(π/(-#))"),
        ("gaussian", "q3-a-2", "sqrt(pi)/sqrt(abs(#))"),
        ("truncated", "q3-a-2", "(1 - e^#)/(-#)"),
        ("power", "q3-a-2", "(1 + #)^-1"),
        ("power", "q3-b-1", "#_i = log(μ_i)"),
        ("power", "q3-b-1", r"-\ln(1/\mu_i)"),
        ("power", "q3-b-2", r"\prod_{i=1}^d \frac{-1}{\log \mu_i}"),
        ("power", "q3-b-2", "prod_i (-1/ln(mu_i))"),
        ("power", "q3-b-2", "(-1)^d/prod(ln(mu))"),
        ("power", "q3-b-2", "1/∏ ln(1/μ_i)"),
        ("power", "q3-c-iii-1", "s_m - N_m E[f]"),
        ("power", "q3-c-iii-1", "s_m - N_m E(f(x))"),
        ("power", "q3-c-iii-1", "N_m (s_m/N_m - E[f(x)])"),
        ("power", "q3-c-iii-1", r"s_m - N_m \mathbb{E}[f]"),
        ("power", "q3-c-iii-1", "s_m - (N_m/Z_m) ∇Z_m"),
        ("power", "q3-c-iii-1", r"s_m - \frac{N_m}{\hat Z_m}\nabla \hat{Z}_m"),
    ],
)
def test_it_takes_other_forms(family, id, typed):
    seed = seed_of(family)
    letter = variant_of(SLUG, seed).parameters["letter"]
    assert all_right(SLUG, seed, {id: typed.replace("#", letter)})


def test_no_formula_is_offered_and_the_regrouped_sum_is_not_printed():
    parts = {part.id: part for part in variant_of(SLUG).parts}
    assert not parts["q3-a-1"].options
    assert not parts["q3-c-i-1"].options
    assert parts["q3-c-ii-1"].kind == "working"
    assert not [id for id, part in parts.items() if r"\top s" in part.prompt]


def test_an_inverted_normaliser_costs_marks_once():
    x, weights, rates = example(0)
    answers = {
        "q3-b-2": "prod_i (-ln mu_i)",
        "q3-b-3": np.prod(variant_of(SLUG).parameters["exponents"]),
        **numbers(x, weights * np.exp(-np.outer(x, rates)) / rates),
    }
    slip, *later = marked(SLUG, 0, answers).values()
    assert slip.mistakes[0].id == "normaliser-inverted"
    assert [part.verdict for part in later] == ["correct"] * 4


def test_a_constant_normaliser_is_not_followed():
    assert marked(SLUG, 0, {"q3-b-2": "2", "q3-b-3": "2"})["q3-b-3"].verdict == "incorrect"
