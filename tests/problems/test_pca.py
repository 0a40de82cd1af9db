"""The problems on PCA and clustering, with keys checked by other means than their own."""

import numpy as np
import pytest
from scipy.cluster.vq import vq
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, KernelPCA

from gradrill_graders.code.comparison import fault_in
from gradrill_graders.code.values import plain
from tests.support import all_right, marked, question_of, variant_of

SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_explained_variance_agrees_with_scikit_learn_on_data_with_that_spectrum(seed):
    p = variant_of("pca-explained-variance", seed).parameters
    given, n = np.array(p["given"]), p["n"]
    noise = np.random.default_rng(seed).normal(size=(n, len(given)))
    X = np.linalg.qr(noise - noise.mean(axis=0)).Q * (
        given if p["singular"] else (n * given) ** 0.5
    )
    kept = PCA(p["together"]).fit(X)
    answers = {
        "a": X.var(axis=0).sum(),
        "b": f"{100 * PCA().fit(X).explained_variance_ratio_[p['alone'] - 1]:.3g}%",
        "c": kept.explained_variance_ratio_.sum(),
        "d": PCA(p["percent"] / 100).fit(X).n_components_,
        "e": np.sum((X - kept.inverse_transform(kept.transform(X))) ** 2) / n,
    }
    for id, answer in answers.items():  # one at a time, so that none is right by following on
        assert all_right("pca-explained-variance", seed, {id: answer})


@pytest.mark.parametrize("seed", SEEDS)
def test_the_right_arrow_is_along_scikit_learns_direction(seed):
    variant = variant_of("pca-facts", seed)
    cloud, arrows = (np.array(layer.values) for layer in variant.figures[0].layers)
    direction = PCA().fit(cloud).components_[int(variant.parameters["second"])]
    name = "ABCD"[np.abs((arrows[:, 2:] - arrows[:, :2]) @ direction).argmax()]
    (option,) = (o for o in variant.parts[0].options if o.text == f"Arrow {name}")
    assert all_right("pca-facts", seed, {"a": option.id})


def test_the_remedies_do_what_is_claimed_for_the_data_shown():
    def separates(scores, group):
        low, high = sorted((scores[group == g] for g in (0, 1)), key=np.mean)
        return low.max() < high.min()

    seen = set()
    for seed in range(24):
        p = variant_of("pca-limitations", seed).parameters
        X, group = np.array(p["points"]), np.array(p["group"])
        scores, standardised = (PCA().fit_transform(data) for data in (X, X / X.std(axis=0)))
        seen.add(p["name"])
        if p["name"] == "units":
            assert abs(PCA().fit(X).components_[0, 0]) > 0.999
        elif p["name"] == "outlier":
            sound = PCA().fit(X[1:]).components_[0]
            for data in (X - X.mean(axis=0), X / X.std(axis=0) - (X / X.std(axis=0)).mean(axis=0)):
                assert abs(np.linalg.svd(data).Vh[0] @ sound) < 0.5
            assert abs(np.linalg.svd(X - np.median(X, axis=0)).Vh[0] @ sound) < 0.5
        else:
            assert not separates(scores[:, 0], group)
            assert not separates(standardised[:, 0], group)
            assert separates(scores[:, 1], group) == (p["name"] == "classes")
        if p["name"] == "rings":
            curved = KernelPCA(3, kernel="rbf", gamma=0.4).fit_transform(X)
            assert any(separates(column, group) for column in curved.T)
    assert len(seen) == 4


@pytest.mark.parametrize("seed", SEEDS)
def test_kmeans_step_agrees_with_scikit_learn(seed):
    p = variant_of("kmeans-step", seed).parameters
    X, start = (np.array(p[name], dtype=float) for name in ("points", "centres"))
    labels, _ = vq(X, start)
    oracle = KMeans(len(start), init=start, n_init=1, max_iter=1).fit(X)
    cost = sum(X[labels == j].var(axis=0).sum() * sum(labels == j) for j in range(len(start)))
    answers = {"a": labels + 1, "b": oracle.cluster_centers_, "c": cost, "d": oracle.labels_ + 1}
    for id, answer in answers.items():
        assert all_right("kmeans-step", seed, {id: np.round(answer, 9).tolist()})


def test_a_wrong_assignment_costs_marks_once():
    variant = variant_of("kmeans-step")
    X, k = np.array(variant.parameters["points"]), len(variant.parameters["centres"])
    labels = np.sort(np.arange(6) % k)
    means = np.array([X[labels == j].mean(axis=0) for j in range(k)])
    answers = {"a": labels + 1, "b": means.tolist(), "c": np.sum((X - means[labels]) ** 2)}
    verdicts = [part.verdict for part in marked("kmeans-step", 0, answers).values()]
    assert verdicts == ["incorrect", "correct", "correct"]


def reconstructed(X, X_new, k):
    oracle = PCA(k, svd_solver="full").fit(X)
    return oracle.transform(X_new), oracle.inverse_transform(oracle.transform(X_new))


def kernel_scores(K, k):
    return KernelPCA(k, kernel="precomputed").fit_transform(K)


def faults(slug, seed, function):
    code, rng = question_of(slug).parts["a"].answer, np.random.default_rng(seed)
    calls = [call for group in code.groups for call in group.draw(rng)]
    assert len(calls) >= 20
    return [fault_in(c, plain(function(*c.fresh_arguments())), code.compare) for c in calls]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("slug", "oracle"),
    [("code-pca-reconstruct", reconstructed), ("code-kernel-pca", kernel_scores)],
)
def test_scikit_learn_passes_every_case(slug, oracle, seed):
    assert not any(faults(slug, seed, oracle))


def test_scores_may_not_be_rotated_unless_their_variances_tie():
    def rotated(K, k):
        turn = np.linalg.qr(np.eye(k) + np.tri(k) / 10).Q
        return kernel_scores(K, k) @ turn

    assert any(faults("code-kernel-pca", 0, rotated))


@pytest.mark.parametrize("labels_follow", [True, False])
def test_clusters_may_be_renumbered_if_their_labels_follow(labels_follow):
    (kmeans,) = question_of("code-kmeans").parts["a"].answer.functions

    def renumbered(*arguments):
        centres, labels, cost = kmeans(*arguments)
        return np.roll(centres, 1, axis=0), (labels + labels_follow) % len(centres), cost

    assert any(faults("code-kmeans", 0, renumbered)) != labels_follow
