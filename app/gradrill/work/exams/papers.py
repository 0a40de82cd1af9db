"""What goes into a paper."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gradrill.base.errors import Conflict
from gradrill.reports.planner.memory import Memory
from gradrill.reports.planner.planning import Candidate

WEAK_TOPICS = "weak-topics"
_WEAK_MINUTES = 45
_WEAKEST = 3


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
        "All four questions, reconstructed from the solutions. About two hours.",
        ["tripos-q1", "tripos-q2", "tripos-q3", "tripos-q4"],
        marks=100,
    ),
    WEAK_TOPICS: Paper(
        "My weak topics",
        f"About {_WEAK_MINUTES} minutes on the three topics that you find hardest.",
    ),
}


def from_pools(paper: Paper) -> list[str]:
    return [random.choice(pool.split()) for pool in paper.pools]


def from_weak_topics(
    candidates: Sequence[Candidate], memories: Mapping[str, Memory], strengths: Mapping[str, float]
) -> list[str]:
    tried = {candidate.topic for candidate in candidates if candidate.slug in memories}
    if not tried:
        raise Conflict("Try a few problems first, so that we can tell which topics are weak.")
    weakest = sorted(tried, key=strengths.__getitem__)[:_WEAKEST]
    slugs = []
    for topic in weakest:
        room = _WEAK_MINUTES / len(weakest)
        among = [candidate for candidate in candidates if candidate.topic == topic]
        random.shuffle(among)
        fitting = [c for c in among if c.minutes <= room] or [min(among, key=lambda c: c.minutes)]
        for place, candidate in enumerate(fitting):
            if candidate.minutes <= room or not place:
                slugs.append(candidate.slug)
                room -= candidate.minutes
    return slugs
