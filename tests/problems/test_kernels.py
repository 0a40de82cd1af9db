import numpy as np
import pytest
import torch
from scipy.optimize import nnls
from sklearn.linear_model import Perceptron
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from gradrill_graders.authoring import Call
from gradrill_graders.code.comparison import fault_in
from gradrill_graders.references.svm import hard_margin_svm
from tests.support import all_right, grade, marked, question_of, variant_of

SEEDS = range(6)


def data(slug, seed):
    p = variant_of(slug, seed).parameters
    return np.array(p["points"], dtype=float), np.array(p["labels"])


def widest(X, t):
    """SVC always fits a bias, which the mirrored points force to be zero."""
    return SVC(C=1e6, kernel="linear", tol=1e-9).fit(np.r_[X, -X], np.r_[t, -t]).coef_[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_feature_map_agrees_with_explicit_outer_products(seed):
    p = variant_of("kernel-feature-map", seed).parameters
    x, z = (np.outer(*[[*p[name], np.sqrt(p["c"])]] * 2) for name in "xz")
    merged = [*np.diag(x)[:2], *np.sqrt(2) * x[np.triu_indices(3, 1)], x[2, 2]]
    answers = {
        "a": round(np.sum(x * z)),
        "b": np.array(merged)[p["order"]].tolist(),
        "c": round(np.sum((x - z) ** 2)),
        "d": PolynomialFeatures(2).fit(np.zeros((1, p["d"]))).n_output_features_,
    }
    assert all_right("kernel-feature-map", seed, answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_svm_by_hand_agrees_with_scikit_learn(seed):
    X, t = data("svm-by-hand", seed)
    w = widest(X, t)
    active = t * (X @ w) < 1.001
    assert sorted(t[active]) == [-1, 1]
    a, _ = nnls(X.T * t * active, w)
    answers = {"a": w.tolist(), "b": a.tolist(), "c": 1 / np.linalg.norm(w)}
    assert all_right("svm-by-hand", seed, answers)

    biased = SVC(C=1e6, kernel="linear", tol=1e-9).fit(X, t).coef_[0].round(5)
    assert marked("svm-by-hand", seed, {"a": biased.tolist()})["a"].mistakes[0].id == "bias"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_perceptron_trace_agrees_with_scikit_learn(seed):
    X, t = data("perceptron-trace", seed)
    oracle, weights = Perceptron(fit_intercept=False), [np.zeros(2)]
    for n in list(range(4)) * variant_of("perceptron-trace", seed).parameters["passes"]:
        weights.append(oracle.partial_fit(X[[n]], t[[n]], [-1, 1]).coef_[0].copy())
    counts = np.diff(weights, axis=0).any(axis=1).reshape(-1, 4).sum(axis=0)
    assert all_right("perceptron-trace", seed, {"a": weights[4], "b": counts, "c": weights[-1]})


@pytest.mark.parametrize(
    ("a", "right"),
    [
        ([0.5, 0.5, 0, 0], True),
        ([0, 0, 1, 0], True),
        ([0.25, 0.25, 0.5, 0], True),
        ([1, 1, -1, 0], False),
        ([0, 0, 0, 0.5], False),
        ([1, 0, 0, 0], False),
    ],
)
def test_the_dual_takes_every_maximiser_and_nothing_else(a, right):
    call = Call(hard_margin_svm, np.array([[-1.0, 1], [1, 1], [0, 1], [0, 2]]), np.ones(4, int))
    compare = question_of("code-svm-dual").parts["a"].answer.compare
    assert (fault_in(call, (np.array(a), np.array([0.0, 1])), compare) is None) == right


def test_a_dual_solved_as_if_it_had_a_bias_is_recognised(grader):
    pairwise = """
import numpy as np

def hard_margin_svm(X, t):
    a, rng = np.zeros(len(X)), np.random.default_rng(0)
    for m, n in rng.integers(len(X), size=(300, 2)):
        gap = X[m] - X[n]
        if gap.any():
            step = (t[m] - t[n] - (a * t) @ X @ gap) / (gap @ gap)
            step = t[m] * max(t[m] * step, -a[m])
            step = -t[n] * max(-t[n] * step, -a[n])
            a[m] += t[m] * step
            a[n] -= t[n] * step
    return a, (a * t) @ X
"""
    assert [m.id for m in grade(grader, pairwise, "code-svm-dual").mistakes] == ["bias-constraint"]


def test_a_dual_that_stops_at_a_fixed_threshold_is_recognised(grader):
    impatient = """
import numpy as np

def hard_margin_svm(X, t):
    a = np.zeros(len(X))
    while True:
        before = a.copy()
        for n, x in enumerate(X):
            a[n] = max(0, a[n] + (1 - t[n] * (a * t) @ X @ x) / (x @ x))
        if np.abs(a - before).max() < 1e-8:
            return a, (a * t) @ X
"""
    (mistake,) = grade(grader, impatient, "code-svm-dual").mistakes
    assert mistake.id == "absolute-threshold"


def test_tripos_q4_has_the_papers_weights():
    weights = {}
    for part in variant_of("tripos-q4").parts:
        section = part.label.partition(".")[0]
        weights[section] = weights.get(section, 0) + part.marks
    assert list(weights.values()) == [15, 10, 10, 15, 20, 15, 15]


@pytest.mark.parametrize("seed", range(5))
def test_tripos_q4_agrees_with_autograd_and_scikit_learn(seed):
    X, t = data("tripos-q4", seed)
    assert all_right("tripos-q4", seed, {"q4-b-iii-2": widest(X, t).tolist()})

    parts, a = question_of("tripos-q4", seed).parts, np.random.default_rng(seed).random(3)
    given = {"X": X, "t": t, variant_of("tripos-q4", seed).parameters["letter"]: a}
    w = torch.tensor(parts["q4-b-iii-1"].answer.at(**given), requires_grad=True)
    lagrangian = w @ w / 2 - torch.tensor(a) @ (torch.tensor(t[:, None] * X) @ w - 1)
    np.testing.assert_allclose(torch.autograd.grad(lagrangian, w)[0], 0, atol=1e-12)
    key = parts["q4-b-ii"].answer.at(w=w.detach().numpy(), **given)
    np.testing.assert_allclose(key, lagrangian.item())


@pytest.mark.parametrize(
    ("answers", "right"),
    [
        ({"q4-b-ii": "L = ½‖w‖² + Σ_n #_n (1 − t_n wᵀx_n)"}, True),
        ({"q4-b-ii": "0.5 w'w - #'(t .* (X w) - 1)"}, True),
        ({"q4-b-ii": r"\frac12 \|w\|^2 - \sum_{i=1}^N #_i t_i x_i^T w + \sum_i #_i"}, True),
        ({"q4-b-i": "g_n = t_n (x_n · w) - 1"}, True),
        ({"q4-c-i-1": "t_n w'x_n"}, True),
        ({"q4-c-i-1": "t_n w'x_n/‖w‖"}, True),
        ({"q4-c-i-1": "-t_n w'x_n"}, False),
        ({"q4-c-iii-1": "y(z) = Σ_m t_m c_m k(z, x_m)"}, True),
        ({"q4-b-iii-1": "w = X'(# ⊙ t)"}, True),
        ({"q4-b-iii-1": "X^T diag(t) #"}, True),
        ({"q4-c-ii-1": "X.T @ (c * t)"}, True),
        ({"q4-c-ii-1": "w = Σ_m t_m c_m x_m"}, True),
        ({"q4-b-ii": "w'w/2 + sum_n #_n (t_n w'x_n - 1)", "q4-b-iii-1": "-X'(# ⊙ t)"}, True),
        ({"q4-b-ii": "w'w/2 - sum_n #_n (w'x_n - 1)", "q4-b-iii-1": "X' #"}, True),
        ({"q4-b-ii": "w'w/2 - sum_n #_n (t_n w'x_n - 1)", "q4-b-iii-1": "X' #"}, False),
    ],
)
def test_tripos_q4_takes_other_forms_and_follows_on(answers, right):
    letter = variant_of("tripos-q4").parameters["letter"]
    typed = {id: answer.replace("#", letter) for id, answer in answers.items()}
    *_, last = marked("tripos-q4", 0, typed).values()
    assert (last.verdict == "correct") == right


def test_a_wrong_constraint_in_tripos_q4_costs_marks_once():
    variant = variant_of("tripos-q4", 1)
    lagrangian = f"w'w/2 - sum_n {variant.parameters['letter']}_n t_n w'x_n"
    grades = marked("tripos-q4", 1, {"q4-b-i": "t_n w'x_n", "q4-b-ii": lagrangian})
    assert [part.verdict for part in grades.values()] == ["incorrect", "correct"]
