"""What goes into a paper."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

WEAK_TOPICS = "weak-topics"
WEAK_MINUTES = 45


@dataclass(frozen=True)
class Paper:
    """Each question is drawn from one of the pools, which list slugs. It is worth its minutes."""

    title: str
    about: str
    pools: Sequence[str] = ()
    marks: int | None = None  # for each question, if they are worth the same


PAPERS = {
    "cs189-midterm": Paper(
        "CS189 midterm",
        "Six short conceptual questions, then eight to derive or work by hand. About 95 minutes.",
        [
            "gaussian-marginal-vs-joint likelihood-facts map-vs-mle",
            "generative-vs-discriminative backprop-order",
            "cnn-properties cnn-layer-size residual-purpose kernel-symmetry",
            "transformer-facts transformer-order",
            "pca-facts pca-svd-facts pca-limitations",
            "tsne-vs-pca sne-nonconvex",
            "matrix-gradients gaussian-density expectation-variance",
            "mle-closed-form mle-uniform",
            "map-ridge prior-from-penalty ols-from-likelihood",
            "logistic-by-hand gd-steps bayes-posterior",
            "backprop-two-layer backprop-deltas",
            "conv-shape conv-params conv-by-hand pool-equivariance",
            "attention-shapes attention-by-hand positional-encoding",
            "pca-by-hand pca-explained-variance",
        ],
    ),
    "tripos-4f10-2019": Paper(
        "Tripos 4F10, 2019",
        "All four questions, in guided steps that are marked automatically. About two hours.",
        ["tripos-q1", "tripos-q2", "tripos-q3", "tripos-q4"],
        marks=100,
    ),
    "tripos-4f10-2019-written": Paper(
        "Tripos 4F10, 2019, written",
        "The same four questions, as derivations and explanations. You mark the explanations "
        "yourself afterwards. About two hours.",
        ["tripos-q1-written", "tripos-q2-written", "tripos-q3-written", "tripos-q4-written"],
        marks=100,
    ),
    "second-written": Paper(
        "A second written paper",
        "Four new questions in the same style, on regression, deep networks, PCA and mixtures. "
        "About two hours.",
        [
            "written-noisy-sensors",
            "written-deep-network",
            "written-two-views-of-pca",
            "written-mixture-of-counts",
        ],
        marks=100,
    ),
    WEAK_TOPICS: Paper(
        "My weak topics",
        f"About {WEAK_MINUTES} minutes on the three topics that you find hardest.",
    ),
}


def from_pools(paper: Paper) -> list[str]:
    return [random.choice(pool.split()) for pool in paper.pools]
