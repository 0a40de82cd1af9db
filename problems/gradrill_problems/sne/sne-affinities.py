from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.sne import (
    conditional_affinities,
    perplexities,
    squared_distances,
    symmetrised,
)

problem = Problem(
    "Neighbour probabilities in SNE",
    topic="sne",
    summary="Turn distances into neighbour probabilities, their perplexity and an entry of P.",
    minutes=10,
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["code-sne-p", "tsne-q-kl", "sne-nonconvex"],
)

NAMES = ["x₁", "x₂", "x₃", "x₄"]

# With 2σ² = width / ln(base), a weight is base^(−d²/width). For each base, the greatest power of it
# by which two of a row's weights may differ, and still suit a pencil.
POWERS = {1.5: 3, 2: 5, 3: 3, 5: 2}


def suits(squared: list[float], width: int, base: float) -> bool:
    """Whether a row's weights differ by small whole powers, and the greatest is not tiny."""
    _, nearest, *rest = sorted(squared)
    powers = [(distance - nearest) / width for distance in rest]
    return nearest <= 2 * width and powers[-1] > 0 and set(powers) <= set(range(POWERS[base] + 1))


@problem.draw
def draw(rng: Generator) -> Parameters:
    base = rng.choice(list(POWERS), p=[0.2, 0.5, 0.2, 0.1])
    while True:
        cells = rng.choice(25, 4, replace=False)
        points = np.c_[cells // 5, cells % 5]
        fits = [
            (row, width)
            for row, squared in enumerate(squared_distances(points).tolist())
            for width in range(1, 7)
            if suits(squared, width, base)
        ]
        if pairs := [(a, b) for a in fits for b in fits if a[0] != b[0] and a[1] != b[1]]:
            (i, own), (j, other) = pairs[rng.integers(len(pairs))]
            return {"points": points, "i": i, "j": j, "widths": [own, other], "base": base}


def exact(probabilities: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(p).limit_denominator(10_000) for p in probabilities)


def own_perplexity(row: Array) -> Number | None:
    is_distribution = row.min() > 0 and abs(row.sum() - 1) < 0.01
    return Number(perplexities(row)) if is_distribution else None


@problem.ask
def ask(points: list[list[int]], i: int, j: int, widths: list[int], base: float) -> Question:
    X, (own, other) = np.array(points, dtype=float), widths
    sigmas = np.sqrt(np.where(np.arange(4) == i, own, other) / (2 * np.log(base)))
    conditional, squared = conditional_affinities(X, sigmas), squared_distances(X)
    others = [k for k in range(4) if k != i]
    row, back = conditional[i, others], conditional[j, i]
    distances, back_distances = squared[i, others], np.delete(squared[j], j)
    weights, back_weights = base ** (-distances / own), base ** (-back_distances / other)
    perplexity, joint = float(perplexities(row)), symmetrised(conditional)[i, j]
    entropy = np.log(perplexity)

    def normalised(unnormalised: Array) -> Array:
        return np.asarray(unnormalised / unnormalised.sum())

    itself = "A point is not its own neighbour, so leave its weight of 1 out of the sum."
    neighbours = Part(
        "Find the vector $(<<entries>>)$.",
        Matrix(row),
        marks=3,
        mistakes=[
            Mistake("self-included", weights / (1 + weights.sum()), itself),
            Mistake("unnormalised", weights, "Those are the weights. Make them sum to 1."),
            Mistake(
                "distance-unsquared",
                normalised(base ** (-np.sqrt(distances) / own)),
                "The exponent has the squared distance.",
            ),
            Mistake("two-lost", normalised(weights**2), r"The exponent divides by $2\sigma_i^2$."),
            Mistake(
                "exponent-sign",
                normalised(1 / weights),
                "Nearer points should weigh more, not less.",
            ),
        ],
        hints=[
            r"List the squared distances first. Since $e^{-a \ln b} = b^{-a}$, each weight is a "
            "power of <<base>>. A factor that a row's weights share will cancel."
        ],
        solution="""
            The squared distances from $x_<<first>>$ to the others are $<<distances>>$. Each weight
            is $<<base>>^{-d^2<<over>>}$, and only their ratios matter. Relative to the greatest
            they are $<<weights>>$, and dividing by their sum gives $<<row>>$.

            **Where marks are lost.** A point is not its own neighbour, so its weight of 1 stays out
            of the sum.
        """,
    )
    spread = Part(
        "What is the perplexity of that distribution?",
        Number(perplexity, called="perplexity"),
        marks=2,
        uses=[neighbours],
        carry=own_perplexity,
        mistakes=[
            Mistake(
                "entropy-sign",
                1 / perplexity,
                "Entropy has a minus sign. A perplexity counts neighbours, so it is at least 1.",
            ),
            Mistake("entropy-for-perplexity", entropy, "That is the entropy. Exponentiate it."),
            *(
                Mistake("bits-and-nats", mixed, "The log and the power must have the same base.")
                for mixed in (2**entropy, np.exp(entropy / np.log(2)))
            ),
        ],
        hints=["A perplexity is an effective number of neighbours. Is yours between 1 and 3?"],
        solution=r"""
            The distribution is $<<row>>$.

            The entropy is $H = -\sum_j p_j \ln p_j \approx <<entropy>>$, so the perplexity is
            $e^H \approx <<perplexity>>$.

            **Where marks are lost.** The logarithm and the power must have the same base.

            **The CS189 review** leaves the minus sign out of the entropy.
        """,
    )
    reverse = Part(
        r"Find $p_{<<first>> \mid <<second>>}$.",
        Number(back),
        marks=2,
        mistakes=[
            Mistake(
                "assumed-symmetric",
                conditional[i, j],
                "Each point has its own width and its own normaliser, so the two can differ.",
            ),
            Mistake(
                "one-sigma",
                conditional_affinities(X, np.full(4, sigmas[i]))[j, i],
                r"Point $<<second>>$ is choosing now, so use $\sigma_<<second>>$.",
            ),
            Mistake("self-included", back * back_weights.sum() / (1 + back_weights.sum()), itself),
        ],
        hints=["Start again from the other point, with its own width and its own sum."],
        solution=r"""
            From $x_<<second>>$ the squared distances are $<<back_distances>>$, and its own width
            gives the relative weights $<<back_weights>>$. So
            $p_{<<first>> \mid <<second>>} = <<back>>$.

            **Where marks are lost.** The distance is symmetric, but the widths and the normalisers
            are not.
        """,
    )

    def own_joint(own_row: Array | None, own_back: float | None) -> Number:
        forward = (row if own_row is None else own_row)[others.index(j)]
        return Number((forward + (back if own_back is None else own_back)) / 8)

    entry = Part(
        "Find $P_{<<first>><<second>>}$.",
        Number(joint),
        marks=2,
        uses=[neighbours, reverse],
        carry=own_joint,
        mistakes=[
            Mistake("two-for-2n", 4 * joint, "Averaging the two leaves a total of $n$, not 1."),
            Mistake(
                "n-for-2n", 2 * joint, "$P$ sums to 1 over ordered pairs, so each counts twice."
            ),
            Mistake("unnormalised", 8 * joint, "That is the sum of the two. Now normalise it."),
        ],
        hints=[r"What does $p_{j \mid i} + p_{i \mid j}$ add up to over all ordered pairs?"],
        solution=r"""
            Each of the $n$ rows sums to 1, so the symmetrised entries sum to $2n = 8$, and

            $$P_{<<first>><<second>>} = \frac18 \left(<<forward>> + <<back>>\right) \approx
            <<joint>>.$$

            **Where marks are lost.** Dividing by 2 leaves a total of $n$, and not 1.
        """,
    )
    return Question(
        statement=r"""
            SNE is given four points: $<<listed>>$. Point $i$ picks another point $j$ as its
            neighbour with probability

            $$p_{j \mid i} \propto \exp\left(-\frac{\|x_i - x_j\|^2}{2\sigma_i^2}\right).$$

            A distribution's **perplexity** is $e^H$, where $H$ is its entropy, with natural logs.
            The joint affinity $P_{ij}$ is proportional to $p_{j \mid i} + p_{i \mid j}$, and sums
            to 1 over all ordered pairs $i \ne j$.

            Take $2\sigma_<<first>>^2 = <<own>> / \ln <<base>>$ and
            $2\sigma_<<second>>^2 = <<other>> / \ln <<base>>$. Give exact forms, or three
            significant figures.
        """,
        parts=[neighbours, spread, reverse, entry],
        hints=["Each point has its own distribution over the other three."],
        solution="""
            A point's width sets its effective number of neighbours. Symmetrising then gives every
            point a share of the joint distribution, however isolated it is.
        """,
        values={
            "listed": "$, $".join(f"x_{k} = {tuple(p)}" for k, p in enumerate(points, 1)),
            "first": i + 1,
            "second": j + 1,
            "own": own,
            "other": other,
            "over": "" if own == 1 else f" / {own}",
            "entries": ", ".join(rf"p_{{{k + 1} \mid {i + 1}}}" for k in others),
            "distances": tuple(distances),
            "weights": exact(weights / weights.max()),
            "row": exact(row),
            "entropy": entropy,
            "perplexity": perplexity,
            "back_distances": tuple(back_distances),
            "back_weights": exact(back_weights / back_weights.max()),
            "forward": exact(conditional[i])[j],
            "back": exact(conditional[j])[i],
            "joint": joint,
        },
        figures=[
            plot.figure(
                "The four points of the statement, with a circle of radius σ about each of points "
                "<<first>> and <<second>>.",
                plot.points(X, names=NAMES),
                *(
                    plot.curve(
                        X[k, 0] + sigmas[k] * np.cos(angle),
                        X[k, 1] + sigmas[k] * np.sin(angle),
                        f"radius σ{NAMES[k][1]}",
                        dashed=k == j,
                    )
                    for angle in [np.linspace(0, 2 * np.pi, 61)]
                    for k in (i, j)
                ),
                equal=True,
            )
        ],
    )
