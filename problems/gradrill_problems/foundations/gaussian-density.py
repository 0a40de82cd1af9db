from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.gaussian import gaussian_logpdf

problem = Problem(
    "A Gaussian log density by hand",
    topic="foundations",
    summary="Invert a 2×2 covariance, measure a Mahalanobis distance and find a log density.",
    minutes=8,
    source="CS189 midterm review, part A",
    kind="by-hand",
    related=["code-gaussian-logpdf", "gaussian-affine", "bayes-posterior"],
)

LOG_2PI = np.log(2 * np.pi)


@problem.draw
def draw(rng: Generator) -> Parameters:
    while True:
        (first, second), shared = rng.choice(6, 2, replace=False) + 1, rng.choice([-2, -1, 1, 2])
        Sigma, offset = [[first, shared], [shared, second]], rng.choice([-3, -2, -1, 1, 2, 3], 2)
        # A determinant of 1 would hide every slip that is made with it.
        if 2 <= first * second - shared**2 <= 16 and offset @ np.linalg.solve(Sigma, offset) < 8:
            mu = rng.choice([-2, -1, 1, 2, 3], 2)
            return {"mu": mu, "Sigma": Sigma, "x": mu + offset}


@problem.ask
def ask(mu: list[int], Sigma: list[list[int]], x: list[int]) -> Question:
    mean, S, offset = np.array(mu), np.array(Sigma), np.subtract(x, mu)
    det, inverse = round(np.linalg.det(S)), np.linalg.inv(S)
    adjugate = np.rint(det * inverse).astype(int)
    distance = offset @ inverse @ offset
    log_p = gaussian_logpdf(np.array([x]), mean, S)[0]

    precision = Part(
        r"Find the precision matrix, $\Sigma^{-1}$.",
        Matrix(inverse, called=["Σ^-1", "precision", "inverse"]),
        mistakes=[
            Mistake("determinant-lost", adjugate, "Divide by the determinant as well."),
            Mistake("entrywise-inverse", 1 / S, "A matrix is not inverted entry by entry."),
            Mistake("off-diagonal-sign", inverse * [[1, -1], [-1, 1]], "Negate the off-diagonal."),
            Mistake("diagonal-unswapped", inverse[::-1, ::-1], "The diagonal entries swap places."),
        ],
    )
    mahalanobis = Part(
        r"Find the squared Mahalanobis distance of $x$ from $\mu$.",
        Number(distance),
        marks=2,
        uses=[precision],
        carry=lambda own: Number(offset @ own @ offset) if own.all() else None,
        mistakes=[
            Mistake(
                "not-inverted",
                offset @ S @ offset,
                r"That uses $\Sigma$. A wide direction should count for less, so use its inverse.",
            ),
            Mistake("uncentred", x @ inverse @ x, r"Measure from $\mu$, not from the origin."),
            Mistake("diagonal-only", np.sum(offset**2 / np.diag(S)), "The correlation counts too."),
            Mistake("distance-unsquared", distance**0.5, "That is the distance. Give its square."),
        ],
    )
    density = Part(
        r"Find $\ln p(x)$.",
        Number(log_p, called=["ln p(x)", "ln p"]),
        marks=3,
        uses=[mahalanobis],
        carry=lambda own: Number(log_p + (distance - own) / 2) if own else None,
        mistakes=[
            Mistake("half-lost", 2 * log_p, r"All three terms carry a factor of $\frac12$."),
            Mistake("half-lost", log_p - distance / 2, r"The exponent has a factor of $\frac12$."),
            Mistake(
                "dimension-lost",
                log_p + LOG_2PI / 2,
                r"The normaliser has a $\sqrt{2\pi}$ for each dimension.",
            ),
            Mistake(
                "root-lost",
                log_p - np.log(det) / 2,
                "The normaliser has the square root of the determinant.",
            ),
            Mistake(
                "determinant-inverted",
                log_p + np.log(det),
                r"A wider Gaussian is lower: divide by $\sqrt{\det \Sigma}$.",
            ),
            Mistake("determinant-lost", log_p + np.log(det) / 2, r"$\det \Sigma$ is missing."),
            Mistake("log-lost", np.exp(log_p), "That is the density. Give its logarithm."),
        ],
    )
    across, up = ((centre - 5.0, centre + 5.0) for centre in mu)
    picture = plot.figure(
        "Tilted elliptical contours of the density around its mean, <<centre>>, and the point "
        "<<point>>.",
        plot.contours(lambda at: np.exp(gaussian_logpdf(at, mean, S)), across, up),
        plot.points([mu], names=["μ"]),
        plot.points([x], names=["x"]),
        x="x₁",
        y="x₂",
        equal=True,
    )
    return Question(
        statement=r"""
            Let $p$ be the density of the Gaussian $\mathcal N(\mu, \Sigma)$ in the plane, where
            $\Sigma$ is the covariance. It is to be evaluated at the point $x$:

            $$\mu = <<mu>>, \qquad \Sigma = <<Sigma>>, \qquad x = <<x>>.$$

            Logarithms are natural. Give exact forms, in which you may leave `ln` and `pi`, or at
            least three significant figures.
        """,
        parts=[precision, mahalanobis, density],
        figures=[picture],
        hints=[
            r"In one dimension the squared distance is $(x - \mu)^2 / \sigma^2$. What takes the "
            r"place of $1/\sigma^2$?",
            r"In $d$ dimensions the density's peak has the height "
            r"$1 / \sqrt{(2\pi)^d \det \Sigma}$.",
        ],
        solution=r"""
            **(a)** $\det \Sigma = <<det>>$, so $\Sigma^{-1} = \frac{1}{<<det>>} <<adjugate>>$.

            **(b)** With $x - \mu = <<offset>>$, the squared distance is
            $(x - \mu)^\top \Sigma^{-1} (x - \mu) = <<distance>>$.

            **(c)** The log density is $-\frac12$ times the sum of $d \ln 2\pi$, $\ln \det \Sigma$
            and that squared distance. With $d = 2$,

            $$\ln p(x) = -\frac12 \Bigl[ 2 \ln 2\pi + \ln <<det>> + <<distance>> \Bigr]
            \approx <<log_p>>.$$
        """,
        values={
            "centre": tuple(mu),
            "point": tuple(x),
            "det": det,
            "adjugate": adjugate,
            "offset": tuple(offset),
            "distance": Fraction(int(offset @ adjugate @ offset), det),
            "log_p": log_p,
        },
    )
