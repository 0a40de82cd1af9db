"""k-means by Lloyd's algorithm. X is (n, d), centres are (k, d), and labels count from 0."""

from typing import NamedTuple

import numpy as np

from gradrill_graders.references import Array


class Clustering(NamedTuple):
    centres: Array  # (k, d)
    labels: Array  # (n,)
    cost: float


def squared_distances(X: Array, centres: Array) -> Array:
    """‖x_i − c_j‖², of shape (n, k)."""
    distances: Array = ((X[:, None] - centres) ** 2).sum(axis=2)
    return distances


def nearest_centres(X: Array, centres: Array) -> Array:
    """argmin_j ‖x_i − c_j‖, of shape (n,). A tie goes to the lowest j."""
    labels: Array = squared_distances(X, centres).argmin(axis=1)
    return labels


def cluster_means(X: Array, labels: Array, k: int) -> Array:
    """Row j of the (k, d) result is the mean of the points labelled j. There must be some."""
    return np.array([X[labels == j].mean(axis=0) for j in range(k)])


def kmeans_cost(X: Array, centres: Array, labels: Array) -> float:
    """Σ_i ‖x_i − c_{label_i}‖²."""
    return float(np.sum((X - centres[labels]) ** 2))


def kmeans(X: Array, centres: Array, max_iterations: int) -> Clustering:
    """Moves each centre to the mean of its points, until none changes cluster or time is up.

    The labels and the cost are those of the final centres. No cluster may become empty.
    """
    labels = nearest_centres(X, centres)
    for _ in range(max_iterations):
        centres = cluster_means(X, labels, len(centres))
        before, labels = labels, nearest_centres(X, centres)
        if np.array_equal(labels, before):
            break
    return Clustering(centres, labels, kmeans_cost(X, centres, labels))
