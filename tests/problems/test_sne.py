"""The problems on SNE and t-SNE, with keys checked by other means than their own."""

import numpy as np
import pytest
from scipy.signal import argrelmin
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax
from scipy.stats import entropy, t

from gradrill_graders.code.marking import draw_cases
from gradrill_graders.references.sne import bandwidths
from tests.support import all_right, marked, question_of, variant_of

SEEDS = range(12)


def neighbours(seed):
    """The chosen point's row, its entry for the other point, and the other's entry for it."""
    p = variant_of("sne-affinities", seed).parameters
    squared = cdist(p["points"], p["points"], "sqeuclidean") + np.diag([np.inf] * 4)
    own, other = (softmax(-squared * np.log(p["base"]) / width, axis=1) for width in p["widths"])
    return np.delete(own[p["i"]], p["i"]), own[p["i"], p["j"]], other[p["j"], p["i"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_sne_affinities_agrees_with_scipy(seed):
    row, forward, back = neighbours(seed)
    answers = {"a": row, "b": 2 ** entropy(row, base=2), "c": back, "d": (forward + back) / 8}
    assert all_right("sne-affinities", seed, answers)


def test_sne_affinities_has_many_perplexities_and_small_fractions():
    rows = np.array([neighbours(seed)[0] for seed in range(50)])
    assert len(set(entropy(rows, axis=1).round(6))) >= 20
    for row in rows:
        assert any(np.allclose(k * row, np.round(k * row)) for k in range(1, 71))


def test_a_slip_in_the_neighbour_row_costs_marks_once():
    wrong = np.array([0.5, 0.3, 0.2])
    grades = marked("sne-affinities", 0, {"a": wrong, "b": np.exp(entropy(wrong))})
    assert [grade.verdict for grade in grades.values()] == ["incorrect", "correct"]


@pytest.mark.parametrize("seed", SEEDS)
def test_tsne_q_kl_agrees_with_scipy_even_after_rounding(seed):
    p = variant_of("tsne-q-kl", seed).parameters
    distances = pdist(p["points"])
    kernel = t(1).pdf(distances) if p["heavy_tails"] else np.exp(-np.log(2) * distances**2)
    q = kernel / (2 * kernel.sum())
    assert all_right("tsne-q-kl", seed, {"a": q, "b": entropy(p["shares"], kernel)})

    rounded = np.array([float(f"{entry:.3g}") for entry in q])
    shares = np.array(p["shares"]) / (2 * sum(p["shares"]))
    loss = 2 * shares @ np.log(shares / rounded)
    assert all_right("tsne-q-kl", seed, {"a": rounded, "b": f"{loss:.3g}"})


def test_the_non_convex_figure_has_two_minima_for_both_methods():
    variants = {
        (v := variant_of("sne-nonconvex", seed)).parameters["heavy_tails"]: v for seed in SEEDS
    }
    assert len(variants) == 2
    for variant in variants.values():
        losses = np.array(variant.solution_figures[0].layers[0].values)[:, 1]
        assert len(argrelmin(losses[::3])[0]) == 2


@pytest.mark.parametrize("seed", range(5))
def test_code_sne_p_keeps_its_widths_in_the_stated_range(seed):
    for group in draw_cases(question_of("code-sne-p").parts["a"].answer, seed, 0):
        for call in group.calls:
            X, setting = call.arguments
            sigmas = setting if np.ndim(setting) else bandwidths(X, setting)
            assert 1e-3 < sigmas.min() <= sigmas.max() < 1e3
