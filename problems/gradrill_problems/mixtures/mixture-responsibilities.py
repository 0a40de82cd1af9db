from fractions import Fraction
from math import lcm

import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.em import em_statistics, responsibilities

problem = Problem(
    "An E-step by hand",
    topic="mixtures",
    summary="Share three points between two exponential densities, and total their statistics.",
    minutes=10,
    kind="by-hand",
    related=["expfam-natural", "code-em-statistics", "code-em-step", "tripos-q3"],
    source="Cambridge 4F10 Tripos 2019, question 3, with prompts reconstructed from the published "
    "solutions",
)


def exact(values: Array) -> Array:
    """As fractions, for display."""
    fractions = [Fraction(value).limit_denominator(10**5) for value in values.ravel()]
    return np.reshape(np.array(fractions), values.shape)


def mixture(shares: Array, halvings: Array) -> tuple[Array, Array, Array]:
    """ln c, α and ln Z. A rate of h ln 2 makes the density halve h times for each unit of x."""
    rates = np.log(2) * halvings
    return np.log(shares / shares.sum()), -rates[:, None], -np.log(rates)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        shares, halvings = (rng.choice(np.arange(1, 5), 2, replace=False) for _ in range(2))
        x = np.sort(rng.choice(5, 3, replace=False))
        gamma = exact(responsibilities(x[:, None], *mixture(shares, halvings))[:, 0])
        denominators = [share.denominator for share in gamma]
        if max(denominators) <= 17 and lcm(*denominators) <= 160:
            return {"shares": shares, "halvings": halvings, "x": rng.permutation(x)}


@problem.ask
def ask(shares: list[int], halvings: list[int], x: list[int]) -> Question:
    F = np.array([x], dtype=float).T
    log_c, alpha, log_Z = model = mixture(np.array(shares), np.array(halvings))
    gamma, (counts, sums) = responsibilities(F, *model), em_statistics(F, *model)
    c, rates = np.exp(log_c), -alpha[:, 0]
    joint = c * rates * np.exp(-F * rates)

    posterior = Part(
        r"""
        Find the responsibilities $\gamma_{im} = P(m \mid x_i)$, as a $3 \times 2$ matrix with a row
        for each point.
        """,
        Matrix(gamma),
        marks=4,
        mistakes=[
            Mistake(
                "weights-omitted",
                responsibilities(F, 0 * log_c, alpha, log_Z),
                "The weights $c_m$ were left out. They are the prior in Bayes' rule.",
            ),
            Mistake(
                "normalisers-omitted",
                responsibilities(F, log_c, alpha, 0 * log_Z),
                "The normalisers were left out. The $Z_m$ differ, so they do not cancel.",
            ),
            Mistake(
                "weights-and-normalisers-omitted",
                responsibilities(F, 0 * log_c, alpha, 0 * log_Z),
                "Only the exponentials were compared. Both $c_m$ and $Z_m$ belong in each term.",
            ),
            Mistake(
                "unnormalised", joint, r"That is the joint $c_m p(x_i \mid m)$. Divide by $p(x_i)$."
            ),
            Mistake(
                "normalised-over-points",
                joint / joint.sum(axis=0),
                "Your columns sum to 1. It is each point's responsibilities that should.",
            ),
        ],
    )
    sizes = Part(
        r"Find the vector $(N_1, N_2)$, where $N_m$ is the expected number of points from "
        "component $m$, given the data.",
        Matrix(counts),
        uses=[posterior],
        carry=lambda own: Matrix(own.sum(axis=0)) if np.ptp(own) else None,
        mistakes=[
            Mistake("averaged", counts / 3, "Those are the new weights, $N_m / n$."),
            Mistake("prior-for-posterior", 3 * c, "That is expected before the data are seen."),
        ],
    )
    totals = Part(
        r"Find the vector $(s_1, s_2)$, where $s_m$ is the expected sum of the points from "
        "component $m$, given the data.",
        Matrix(sums[:, 0]),
        marks=2,
        uses=[posterior],
        carry=lambda own: Matrix(x @ own) if np.ptp(own) else None,
        mistakes=[
            Mistake("sums-shared", [sum(x)] * 2, "Weight each point by its responsibility."),
            Mistake("means-for-sums", sums[:, 0] / counts, "Those are the means, $s_m / N_m$."),
            Mistake(
                "hard-assignments",
                x @ np.eye(2)[gamma.argmax(axis=1)],
                "Each point was given wholly to its likelier component. EM shares it out.",
            ),
        ],
    )

    grid = np.linspace(0, 4.5, 91)
    densities = rates * np.exp(-grid[:, None] * rates)
    shared = responsibilities(grid[:, None], *model)
    return Question(
        statement=r"""
            A mixture of two exponential densities on $x \ge 0$ has the weights $c = <<c>>$ and

            $$p(x \mid m) = \frac{e^{-\lambda_m x}}{Z_m}, \qquad Z_m = \frac1{\lambda_m},$$

            with the rates $\lambda = <<rates>>$. The data are $(x_1, x_2, x_3) = <<data>>$. Carry
            out the E-step of EM. Give fractions, or decimals to three significant figures.
        """,
        parts=[posterior, sizes, totals],
        figures=[
            plot.figure(
                "The two components' densities, with the data <<data>> marked on the axis. The one "
                "with the greater rate starts higher and falls faster.",
                *(
                    plot.curve(grid, densities[:, m], f"p(x | {m + 1})", dashed=m > 0)
                    for m in (0, 1)
                ),
                plot.points(np.c_[x, np.zeros(3)], "data"),
                x="x",
                y="density",
            )
        ],
        hints=[
            r"Use Bayes' rule, with $c_m$ as the prior. Note that $e^{-x \ln 2} = 2^{-x}$.",
            r"Both terms for a point have a factor $\ln 2$, which cancels when you normalise.",
            r"Point $i$ counts as a fraction $\gamma_{im}$ of a point in component $m$.",
        ],
        solution=r"""
            By Bayes' rule, $\gamma_{im}$ is proportional to $c_m \lambda_m e^{-\lambda_m x_i}$.
            Those terms, with a row for each point, are

            $$\ln 2 \times <<joint>>, \qquad \text{so} \qquad \gamma = <<gamma>>$$

            once each row is divided by its sum. Then $N_m = \sum_i \gamma_{im}$ gives
            $N = <<counts>>$, and $s_m = \sum_i \gamma_{im} x_i$ gives $s = <<sums>>$.

            As a check, the $N_m$ add up to $n = 3$ and the $s_m$ to $\sum_i x_i = <<total>>$.
        """,
        solution_figures=[
            plot.figure(
                "The responsibilities against x. They sum to 1, and that of the component with the "
                "smaller rate rises with x.",
                *(plot.curve(grid, shared[:, m], f"P({m + 1} | x)", dashed=m > 0) for m in (0, 1)),
                plot.points(np.c_[np.repeat(x, 2), gamma.ravel()], "at the data"),
                x="x",
                y="responsibility",
            )
        ],
        values={
            "c": tuple(exact(c)),
            "rates": tuple(rf"{count} \ln 2".removeprefix("1 ") for count in halvings),
            "data": tuple(x),
            "joint": exact(c) * halvings / 2 ** np.outer(x, halvings),
            "gamma": exact(gamma),
            "counts": tuple(exact(counts)),
            "sums": tuple(exact(sums[:, 0])),
            "total": sum(x),
        },
    )
