from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, Number, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, latex, plot
from gradrill_graders.references import Array
from gradrill_graders.references.sne import kl_divergence, map_affinities, squared_distances

problem = Problem(
    "Scoring a map: Q and the KL loss",
    topic="sne",
    summary="Find a map's affinities and its loss under SNE or t-SNE, and say why tails matter.",
    minutes=10,
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["code-tsne-kl", "sne-affinities", "sne-nonconvex", "tsne-vs-pca"],
)

PAIRS = np.triu_indices(3, 1)  # 12, 13 and 23
SHARES = [(1, 1, 2), (1, 2, 3), (1, 1, 3), (1, 2, 2), (1, 1, 4), (1, 3, 4), (1, 2, 5)]

REASONS = [
    true(
        "It lets moderately distant pairs sit further apart, which relieves crowding.",
        "A heavy tail reaches the same small affinity at a much greater distance.",
    ),
    true(
        "It makes up for the lack of room that a plane has at middle distances.",
        "That is crowding. A heavy tail lets such neighbours move out at little cost.",
    ),
    true(
        "It weakens the pull between distant points, so gaps open between clusters.",
        r"Each force gains a factor $1/(1 + d^2)$, so many small pulls no longer crush the map.",
    ),
    false(
        "It makes the loss convex, so that every run reaches the same map.",
        "The loss has local minima with either kernel.",
        "tsne-convex",
    ),
    false(
        "It makes distances between clusters proportional to those in the data.",
        "It distorts large distances on purpose, to make room for the small ones.",
        "global-distances-kept",
    ),
    false(
        "It decays faster than a Gaussian, so that distant pairs can be ignored.",
        "It decays more slowly: as a power of the distance, not exponentially.",
        "tails-reversed",
    ),
    false(
        "It sums to 1 by itself, so the affinities do not have to be normalised.",
        "Its sum over the pairs depends on the map, so it still has to be divided out.",
        "unnormalised",
    ),
    false(
        "It draws separate clusters closer together, which keeps the map compact.",
        "That is the fault that it cures. Clusters move apart.",
        "tails-reversed",
    ),
    false(
        "It makes the divergence symmetric, so that $P$ and $Q$ can be swapped.",
        "The kernel changes $Q$, and the divergence stays as asymmetric as it was.",
        "kl-reversed",
    ),
    false(
        "It gives a formula that places new points without any more optimisation.",
        "With either kernel, the unknowns are the map points themselves.",
        "maps-new-points",
    ),
    false(
        "It removes the need to choose a perplexity for the data's neighbourhoods.",
        "Perplexity sets the widths in $P$, which is still built from Gaussians.",
        "tails-in-p",
    ),
    false(
        "It makes the cost of an exact gradient linear in the number of points.",
        "The exact gradient still visits every pair.",
        "tsne-cheap",
    ),
]


def as_matrix(entries: Array) -> Array:
    """The symmetric matrix with these entries for the three pairs."""
    upper = np.zeros((3, 3))
    upper[PAIRS] = entries
    return upper + upper.T


def affinities(Y: Array, heavy_tails: bool) -> Array:
    """SNE's map is in units of √ln 2, which makes its weights powers of 2."""
    return map_affinities(Y if heavy_tails else Y * np.sqrt(np.log(2)), heavy_tails=heavy_tails)


@problem.draw
def draw(rng: Generator) -> Parameters:
    heavy_tails = rng.random() < 0.65
    while True:
        cells = rng.choice(9, 3, replace=False)
        Y, shares = np.c_[cells // 3, cells % 3], rng.permutation(SHARES[rng.integers(len(SHARES))])
        loss = kl_divergence(as_matrix(shares / (2 * shares.sum())), affinities(Y, heavy_tails))
        # A loss near zero would be lost in the rounding of its terms.
        if loss > 0.1 and squared_distances(Y).max() <= 5:
            return {
                "heavy_tails": heavy_tails,
                "points": Y - rng.integers(2, size=2),
                "shares": shares,
            }


@problem.ask
def ask(heavy_tails: bool, points: list[list[int]], shares: list[int]) -> Question:
    Y, p = np.array(points, dtype=float), np.array(shares) / (2 * sum(shares))
    P, Q = as_matrix(p), affinities(Y, heavy_tails)
    q, squared, loss = Q[PAIRS], squared_distances(Y)[PAIRS], kl_divergence(P, Q)
    weights = [Fraction(1, int(1 + d if heavy_tails else 2**d)) for d in squared]
    kernel, total = np.array(weights, dtype=float), 2 * sum(weights)

    def normalised(unnormalised: Array) -> Array:
        return np.asarray(unnormalised / (2 * unnormalised.sum()))

    wrong_entries = [
        Mistake("unordered-pairs", 2 * q, "The sum is over ordered pairs, so each counts twice."),
        Mistake(
            "row-sums",
            (Q / Q.sum(axis=1, keepdims=True))[PAIRS],
            "Each row was normalised by itself. $Q$ has one normaliser, shared by all pairs.",
        ),
        Mistake(
            "self-included",
            kernel / float(total + 3),
            "The sum leaves out $i = j$, where the kernel is 1.",
        ),
        Mistake("unnormalised", kernel, "Those are the kernel's values. Now normalise them."),
    ]
    if heavy_tails:
        wrong_entries += [
            Mistake(
                "one-plus-lost",
                normalised(1 / squared),
                "The $1 +$ was lost. Without it, coincident points would have infinite weight.",
            ),
            Mistake(
                "distance-unsquared",
                normalised(1 / (1 + np.sqrt(squared))),
                "The kernel takes the squared distance.",
            ),
        ]
    entries = Part(
        "Find the vector $(Q_{12}, Q_{13}, Q_{23})$.", Matrix(q), marks=3, mistakes=wrong_entries
    )
    divergence = Part(
        "What is the loss of this map?",
        Number(loss, called=["KL", "loss"]),
        marks=3,
        uses=[entries],
        carry=lambda own: Number(kl_divergence(P, as_matrix(own))) if own.min() > 0 else None,
        mistakes=[
            Mistake(
                "kl-reversed",
                kl_divergence(Q, P),
                r"That is $\mathrm{KL}(Q \,\|\, P)$. The data's affinities do the weighting.",
            ),
            Mistake("unordered-pairs", loss / 2, "The loss has six terms: each pair counts twice."),
            Mistake("bits-and-nats", loss / np.log(2), "That is in bits. Use natural logs."),
            Mistake("ratio-inverted", -loss, "A divergence is never negative. Check the ratio."),
            Mistake(
                "cross-entropy",
                -2 * p @ np.log(q),
                r"That is the cross-entropy. The divergence has the term $P \ln P$ too.",
            ),
        ],
    )
    reason = Part(
        "Why does t-SNE use its kernel in the map, in place of SNE's?", Choice(REASONS, show=4), 2
    )

    exact_p = [Fraction(share, 2 * sum(shares)) for share in shares]
    exact_q = [weight / total for weight in weights]
    unit, distance = "" if heavy_tails else r"\sqrt{\ln 2}\,", np.linspace(0, 4, 81)
    return Question(
        statement=r"""
            Three data points have the joint affinities

            $$P = \frac{1}{<<denominator>>} <<numerators>>.$$

            A map places them at $<<listed>>$. With $d_{ij} = \|y_i - y_j\|$, symmetric SNE takes
            $Q_{ij} \propto \exp(-d_{ij}^2)$, and t-SNE takes $Q_{ij} \propto 1/(1 + d_{ij}^2)$.
            Like $P$, the matrix $Q$ sums to 1 over all ordered pairs $i \ne j$. The loss is
            $\mathrm{KL}(P \,\|\, Q)$, with natural logs.

            Use **<<method>>**. Give exact forms, or three significant figures.
        """,
        parts=[entries, divergence, reason],
        hints=[
            "Find the three squared distances, and the kernel at each. How many ordered pairs "
            "share the normaliser?",
            r"The divergence is the average of $\ln(P/Q)$ under its first argument.",
            "How far apart must two points be for each kernel to fall to 0.01?",
        ],
        solution=r"""
            For the pairs 12, 13 and 23, the squared distances are $<<squared>><<scale>>$, so the
            kernel's values are $<<weights>>$. Each pair counts twice, so the normaliser is
            $<<total>>$ and the entries of $Q$ are $<<q>>$. The loss is

            $$\sum_{i \ne j} P_{ij} \ln \frac{P_{ij}}{Q_{ij}} = 2\left(<<terms>>\right)
            \approx <<loss>>.$$

            A plane has less room at middle distances than the data's space has, so a Gaussian
            kernel crowds the map. The heavy tail of t-SNE gives the same affinity further out,
            which lets clusters move apart.
        """,
        values={
            "method": "t-SNE" if heavy_tails else "symmetric SNE",
            "denominator": 2 * sum(shares),
            "numerators": as_matrix(np.array(shares)),
            "listed": "$, $".join(f"y_{k} = {unit}{tuple(y)}" for k, y in enumerate(points, 1)),
            "squared": tuple(squared),
            "scale": "" if heavy_tails else r" \ln 2",
            "weights": tuple(weights),
            "total": total,
            "q": tuple(exact_q),
            "terms": " + ".join(
                rf"{latex(a)} \ln {latex(a / b)}" for a, b in zip(exact_p, exact_q, strict=True)
            ),
            "loss": loss,
        },
        figures=[
            plot.figure(
                "The three map points, at the positions given in the statement.",
                plot.points(Y, names=["y₁", "y₂", "y₃"]),
                title="The map" if heavy_tails else "The map, in units of √(ln 2)",
                equal=True,
                xlim=(-1.5, 2.5),
                ylim=(-1.5, 2.5),
            )
        ],
        solution_figures=[
            plot.figure(
                "Both kernels start at 1. The Gaussian is near zero by distance 2, where the "
                "heavy-tailed kernel is still 0.2.",
                plot.curve(distance, 1 / (1 + distance**2), "t-SNE"),
                plot.curve(distance, np.exp(-(distance**2)), "SNE", dashed=True),
                x="distance in the map",
                y="kernel",
            )
        ],
    )
