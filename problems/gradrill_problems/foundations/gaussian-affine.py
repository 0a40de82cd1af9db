from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.gaussian import (
    gaussian_affine,
    gaussian_conditional,
    gaussian_logpdf,
)

problem = Problem(
    "Transforming and conditioning a Gaussian",
    topic="foundations",
    summary="Find the law of Ax + b, and of one coordinate once the other has been seen.",
    minutes=10,
    source="Extends the CS189 midterm review, part A",
    kind="by-hand",
    related=["expectation-variance", "gaussian-density", "gaussian-marginal-vs-joint"],
)

NAMES = ["x₁", "x₂"]


@problem.draw
def draw(rng: Generator) -> Parameters:
    while abs(np.linalg.det(A := rng.integers(-2, 3, size=(2, 2)))) < 0.5 or A[0, 1] == A[1, 0]:
        pass  # a symmetric A would hide a misplaced transpose
    # A covariance of ±1 would hide a lost square.
    (first, second), shared = (
        rng.choice([3, 4, 5, 6, 8], 2, replace=False),
        rng.choice([-3, -2, 2, 3]),
    )
    mu, seen = rng.choice([-2, -1, 1, 2, 3], 2), rng.integers(2)
    return {
        "mu": mu,
        "Sigma": [[first, shared], [shared, second]],
        "A": A,
        "b": rng.choice([-3, -2, -1, 1, 2, 3], 2),
        "seen": seen,
        "value": mu[seen] + rng.choice([-3, -2, -1, 1, 2, 3]),
    }


def bell(at: Array, mean: float, variance: float) -> Array:
    log_density = gaussian_logpdf(at[:, None], np.array([mean]), np.array([[variance]]))
    return np.asarray(np.exp(log_density))


@problem.ask
def ask(
    mu: list[int], Sigma: list[list[int]], A: list[list[int]], b: list[int], seen: int, value: int
) -> Question:
    m, S, M, other = np.array(mu), np.array(Sigma), np.array(A), 1 - seen
    mapped = gaussian_affine(m, S, M, np.array(b))
    mean, variance = (x.item() for x in gaussian_conditional(m, S, [seen], np.array([value])))
    shared, var_seen, var_other = Sigma[0][1], Sigma[seen][seen], Sigma[other][other]
    surprise, gain = value - mu[seen], Fraction(shared, var_seen)
    wrong_divisor = "Divide by the variance of the coordinate that was observed."

    parts = [
        Part(
            "Find the mean of $y = Ax + b$, where $A = <<A>>$ and $b = <<b>>$.",
            Matrix(mapped.mean),
            mistakes=[
                Mistake("constant-lost", M @ m, "The shift $b$ moves the mean too."),
                Mistake(
                    "transposed", M.T @ m + b, r"That uses $A^\top$. Each row of $A$ meets $\mu$."
                ),
            ],
            hints=["Expectation is linear."],
            solution=r"""
                Expectation is linear, so the mean is $A\mu + b = <<mapped_mean>>$.

                **Where marks are lost.** Each row of $A$ meets $\mu$, and the shift is then added.
            """,
        ),
        Part(
            "Find the covariance matrix of $y$.",
            Matrix(mapped.covariance),
            marks=3,
            mistakes=[
                Mistake(
                    "transpose-misplaced",
                    M.T @ S @ M,
                    r"That is $A^\top \Sigma A$. In $(Av)(Av)^\top$, which side has the transpose?",
                ),
                Mistake(
                    "transpose-lost", M @ S @ M, "A covariance is symmetric: transpose one $A$."
                ),
                Mistake(
                    "coefficient-unsquared",
                    M @ S,
                    "A covariance is a mean of products, so $A$ enters twice.",
                ),
                Mistake(
                    "constant-in-variance",
                    mapped.covariance + np.outer(b, b),
                    "A shift changes no spread.",
                ),
            ],
            hints=[
                r"Write $y - \mathbb E[y]$ in terms of $x - \mu$, then take the mean outer "
                "product."
            ],
            solution=r"""
                $y - \mathbb E[y] = A(x - \mu)$, so the covariance is

                $$A \Sigma A^\top = <<half>> <<transpose>> = <<mapped_covariance>>.$$

                **Where marks are lost.** The transpose is on the right, and $b$ plays no part. As a
                check, the result is symmetric.
            """,
        ),
        Part(
            "You observe $x_<<j>> = <<value>>$. Find the conditional mean of $x_<<i>>$.",
            Number(mean, called="mean"),
            marks=2,
            mistakes=[
                Mistake(
                    "marginal-kept",
                    mu[other],
                    "That is the marginal mean. Observing a correlated variable moves it.",
                ),
                Mistake(
                    "uncentred",
                    float(mu[other] + gain * value),
                    "What counts is how far the observation lies from its own mean.",
                ),
                Mistake("wrong-variance", mu[other] + shared * surprise / var_other, wrong_divisor),
                Mistake(
                    "constant-lost", mean - mu[other], "That is the shift. Add it to the mean."
                ),
            ],
            hints=[
                "Find the $k$ for which $x_<<i>> - k x_<<j>>$ is uncorrelated with $x_<<j>>$. "
                "The observation then tells you nothing about it."
            ],
            solution=r"""
                Regressing $x_<<i>>$ on $x_<<j>>$ gives the slope $k = \Sigma_{12} /
                \Sigma_{<<j>><<j>>} = <<gain>>$. The observation differs from its mean by
                $<<surprise>>$, so the conditional mean is $\mu_<<i>> + k (x_<<j>> - \mu_<<j>>) =
                <<mean>>$.

                **Where marks are lost.** Divide by the variance of what was observed, and subtract
                its mean first.
            """,
        ),
        Part(
            "Find the conditional variance of $x_<<i>>$, given the same observation.",
            Number(variance, called=["σ^2", "var", "variance"]),
            marks=2,
            mistakes=[
                Mistake(
                    "marginal-kept",
                    var_other,
                    "That is the marginal variance. The observation removes some uncertainty.",
                ),
                Mistake(
                    "covariance-unsquared",
                    float(var_other - gain),
                    "The covariance enters twice, so that its sign makes no difference.",
                ),
                Mistake(
                    "variance-grows", 2 * var_other - variance, "Observing reduces the variance."
                ),
                Mistake("wrong-variance", var_other - shared**2 / var_other, wrong_divisor),
            ],
            hints=[
                "Once $x_<<j>>$ is known, only $x_<<i>> - k x_<<j>>$ still varies, for the $k$ "
                "of the last part."
            ],
            solution=r"""
                With $k = \Sigma_{12} / \Sigma_{<<j>><<j>>}$, the remainder $x_<<i>> - k x_<<j>>$ is
                independent of $x_<<j>>$. Its variance is $\Sigma_{<<i>><<i>>} - 2k \Sigma_{12} +
                k^2 \Sigma_{<<j>><<j>>}$, and the last two terms combine.

                The variance that is left is $\Sigma_{<<i>><<i>>} - \Sigma_{12}^2 /
                \Sigma_{<<j>><<j>>} = <<variance>>$, whatever value was observed.

                **Where marks are lost.** The covariance is squared, and observing can only lower
                the variance.
            """,
        ),
    ]

    across, up = ((centre - 6.0, centre + 6.0) for centre in mu)
    ends = np.array([across, up])
    ends[seen] = value
    joint = plot.figure(
        "Tilted elliptical contours of the density of x, cut by the line on which "
        f"{NAMES[seen]} = {value}.",
        plot.contours(lambda at: np.exp(gaussian_logpdf(at, m, S)), across, up),
        plot.curve(ends[0], ends[1], f"{NAMES[seen]} = {value}".replace("-", "−"), dashed=True),
        x=NAMES[0],
        y=NAMES[1],
        equal=True,
    )
    grid = mu[other] + np.linspace(-8, 8, 121)
    sliced = plot.figure(
        "The conditional density is narrower than the marginal one, and is shifted from it.",
        plot.curve(grid, bell(grid, mean, variance), "conditional"),
        plot.curve(grid, bell(grid, mu[other], var_other), "marginal", dashed=True),
        x=NAMES[other],
        y="density",
    )
    return Question(
        statement=r"""
            The column $x = (x_1, x_2)$ is Gaussian, with mean and covariance

            $$\mu = <<mu>>, \qquad \Sigma = <<Sigma>>.$$

            An affine map of $x$ is Gaussian too, and so is either coordinate given the other.
            Give exact answers, or at least three significant figures.
        """,
        parts=parts,
        figures=[joint],
        solution_figures=[sliced],
        hints=["For jointly Gaussian variables, uncorrelated means independent."],
        solution="""
            Mapping and conditioning both keep a distribution Gaussian, so a mean and a covariance
            are all that need to be found.
        """,
        values={
            "i": other + 1,
            "j": seen + 1,
            "mapped_mean": tuple(mapped.mean),
            "half": M @ S,
            "transpose": M.T,
            "mapped_covariance": mapped.covariance,
            "gain": gain,
            "surprise": surprise,
            "mean": Fraction(mean).limit_denominator(var_seen),
            "variance": Fraction(variance).limit_denominator(var_seen),
        },
    )
