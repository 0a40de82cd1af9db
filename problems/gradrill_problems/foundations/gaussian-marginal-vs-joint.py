from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Figure, Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.gaussian import gaussian_logpdf

problem = Problem(
    "Marginally or jointly Gaussian?",
    topic="foundations",
    summary="Decide whether a density in the plane is Gaussian, and whether its marginals are.",
    minutes=6,
    source="CS189 midterm review, part A",
    kind="concept",
    related=["gaussian-affine", "gaussian-density"],
)

VERDICTS = {
    "joint": "The pair is jointly Gaussian, and both marginals are Gaussian.",
    "marginal": "The pair is not jointly Gaussian, but both marginals are Gaussian.",
    "one": "The pair is not jointly Gaussian, and exactly one marginal is Gaussian.",
    "neither": "The pair is not jointly Gaussian, and neither marginal is Gaussian.",
    "impossible": "The pair is jointly Gaussian, but neither marginal is Gaussian.",
}
SHAPES = ["ellipse", "quadrants", "cross", "blobs", "side-by-side", "disc"]
CLAIMS = [
    true(
        "If $(X, Y)$ is jointly Gaussian, then $X - 2Y$ is always Gaussian or constant.",
        "That holds for every linear combination, and serves as the definition.",
    ),
    true(
        "If $X$ and $Y$ are independent and each is Gaussian, the pair is jointly Gaussian.",
        "The product of their densities is a Gaussian density with a diagonal covariance.",
    ),
    true(
        "If $X$ and $Y$ are jointly Gaussian with zero covariance, they must be independent.",
        "With a diagonal covariance matrix, the density factorises.",
    ),
    true(
        "A jointly Gaussian pair has a density only if its covariance matrix is invertible.",
        "Otherwise all its mass lies on a line or at a point.",
    ),
    true(
        "For a pair with a Gaussian density, the mean of $Y$ given $X = x$ is affine in $x$.",
        r"It is $\mu_Y + \Sigma_{XY} (x - \mu_X) / \Sigma_{XX}$.",
    ),
    true(
        "A Gaussian density in the plane can take values greater than 1.",
        r"Its peak, $1 / (2\pi \sqrt{\det \Sigma})$, is high when the spread is small.",
    ),
    true(
        "Rotating a jointly Gaussian pair can always make its coordinates uncorrelated.",
        "Turn the axes onto the eigenvectors of the covariance matrix.",
    ),
    false(
        "If $X$ and $Y$ are each Gaussian, then $X + Y$ is always Gaussian or constant.",
        r"Let $Y = \pm X$ by the toss of a coin. The sum is then 0 exactly half of the time.",
        "marginal-implies-joint",
    ),
    false(
        "A joint density is determined by its two marginals and their covariance.",
        "Many joint densities share those. They determine it within the Gaussian family.",
        "marginals-determine-joint",
    ),
    false(
        "For a pair with a Gaussian density, the variance of $Y$ given $X = x$ can vary with $x$.",
        r"It is $\Sigma_{YY} - \Sigma_{XY}^2 / \Sigma_{XX}$, whatever $x$ is.",
        "variance-depends-on-value",
    ),
    false(
        "If $X$ and $Y$ are independent standard Gaussians, their product is Gaussian.",
        "A product is not linear. Its density is unbounded at 0, and has heavier tails.",
        "product-gaussian",
    ),
    false(
        "Any symmetric matrix with a positive diagonal is the covariance of some Gaussian.",
        "It must be positive semidefinite: unit variances do not allow a covariance of 2.",
        "any-covariance",
    ),
    false(
        "A density in the plane whose contours are concentric ellipses must be Gaussian.",
        "Any falling function of the Mahalanobis distance has those, as Student's $t$ does.",
        "ellipses-imply-gaussian",
    ),
    false(
        "The axes of a Gaussian's elliptical contours lie along the columns of its covariance.",
        "They lie along its eigenvectors, which in general are not its columns.",
        "columns-for-eigenvectors",
    ),
]


class Density(NamedTuple):
    definition: str
    looks: str
    verdict: str
    reason: str
    at: Callable[[Array], Array]


def gaussian(at: Array, mean: tuple[float, float] = (0, 0), correlation: float = 0) -> Array:
    covariance = np.array([[1, correlation], [correlation, 1]])
    return np.asarray(np.exp(gaussian_logpdf(at, np.array(mean), covariance)))


def density(shape: str, sign: int, rho: float, gap: int) -> Density:
    plus, minus = ["+", "-"][::sign]
    slope = "rising" if sign > 0 else "falling"
    match shape:
        case "ellipse":
            return Density(
                rf"proportional to $\exp(-x^2 {plus} {2 * rho:g}xy - y^2)$",
                f"one oval hill at the origin, along the {slope} diagonal",
                "joint",
                "The exponent is a negative definite quadratic, so this is a Gaussian density, and "
                "the marginals of a Gaussian are Gaussian.",
                lambda at: np.exp(2 * sign * rho * at.prod(axis=1) - np.sum(at**2, axis=1)),
            )
        case "quadrants":
            return Density(
                rf"$2\phi(x)\phi(y)$ where $xy {'>' if sign > 0 else '<'} 0$, and 0 elsewhere",
                "a round hill at the origin, with two opposite quadrants cut away",
                "marginal",
                r"At each $x$, half of $\phi(y)$ is kept and doubled, so $X$ has the density "
                r"$\phi$, and likewise $Y$. But a Gaussian density is positive everywhere.",
                lambda at: gaussian(at) * (1 + sign * np.sign(at.prod(axis=1))),
            )
        case "cross":
            return Density(
                "an equal mixture of two Gaussians with zero means and unit variances, whose "
                f"correlations are ${rho}$ and $-{rho}$",
                "a hill at the origin, with ridges along both diagonals",
                "marginal",
                "Both components have standard Gaussian marginals, so the mixture has too. But "
                "$X + Y$ is a mixture of two different widths, which is not Gaussian.",
                lambda at: (gaussian(at, correlation=rho) + gaussian(at, correlation=-rho)) / 2,
            )
        case "blobs":
            corner = (gap, sign * gap)
            return Density(
                rf"$\frac12 \phi(x - {gap})\phi(y {minus} {gap}) "
                rf"+ \frac12 \phi(x + {gap})\phi(y {plus} {gap})$",
                f"two separate round hills on the {slope} diagonal",
                "neither",
                f"Each marginal has two peaks, near ${gap}$ and $-{gap}$, and so has the joint "
                "density. A Gaussian has one.",
                lambda at: (gaussian(at, corner) + gaussian(-at, corner)) / 2,
            )
        case "side-by-side":
            split, whole = ["x", "y"][::sign]
            centre = (gap, 0) if sign > 0 else (0, gap)
            return Density(
                rf"$\frac12 [\phi({split} - {gap}) + \phi({split} + {gap})] \, \phi({whole})$",
                f"two separate round hills on the {split} axis",
                "one",
                rf"The density factorises. ${whole.upper()}$ has the density $\phi$, but that of "
                f"${split.upper()}$ has two peaks, so the pair cannot be Gaussian.",
                lambda at: (gaussian(at, centre) + gaussian(-at, centre)) / 2,
            )
    radius = gap / 2
    return Density(
        rf"proportional to $\phi(x)\phi(y)$ where $x^2 + y^2 < {radius**2:g}$, and 0 elsewhere",
        f"a round hill at the origin, cut off at the radius {radius:g}",
        "neither",
        rf"Neither variable ever exceeds ${radius:g}$, whereas a Gaussian's tails go on for ever.",
        # The edge is softened a little, or the picture's grid would make it jagged.
        lambda at: gaussian(at) * np.clip(0.5 + (radius - np.hypot(*at.T)) / 0.2, 0, 1),
    )


def classify(name: str, drawn: Density) -> Part:
    options = []
    for verdict, text in VERDICTS.items():
        if verdict == drawn.verdict:
            options.append(true(text, drawn.reason))
        elif verdict == "impossible":
            why = "No density is like that: the marginals of a Gaussian are Gaussian."
            options.append(false(text, why, "joint-without-marginal"))
        elif (verdict, drawn.verdict) == ("joint", "marginal"):
            why = "Gaussian marginals would not be enough. Is the log density a quadratic?"
            options.append(false(text, why, "marginal-implies-joint"))
        elif "joint" in (verdict, drawn.verdict):
            why = "A density is Gaussian exactly when its logarithm is a quadratic everywhere."
            options.append(false(text, why, "joint-misjudged"))
        else:
            why = "Find each marginal in turn, by integrating the other variable out."
            options.append(false(text, why, "marginal-misjudged"))
    return Part(f"Density {name} is {drawn.definition}. Which is true of it?", Choice(options), 2)


def picture(name: str, drawn: Density, reach: float) -> Figure:
    shading = plot.contours(drawn.at, (-reach, reach), (-reach, reach), filled=True)
    alt = f"Density {name} seen from above: {drawn.looks}."
    return plot.figure(alt, shading, title=f"Density {name}", x="x", y="y", equal=True)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        # The three classic pictures come up more often than their variations.
        "shapes": rng.choice(SHAPES, 2, replace=False, p=[0.25, 0.25, 0.1, 0.2, 0.1, 0.1]),
        "signs": rng.choice([-1, 1], 2),
        "rho": rng.choice([0.7, 0.8, 0.9]),
        "gap": rng.choice([2, 3]),
    }


@problem.ask
def ask(shapes: list[str], signs: list[int], rho: float, gap: int) -> Question:
    A, B = (density(shape, sign, rho, gap) for shape, sign in zip(shapes, signs, strict=True))
    reaches = {"blobs": gap + 3, "side-by-side": gap + 3, "disc": 2}
    reach_a, reach_b = (reaches.get(shape, 3) for shape in shapes)
    return Question(
        statement=r"""
            Each picture shows a joint density of a pair $(X, Y)$, darker where it is higher. Its
            **marginals** are the densities of $X$ alone and of $Y$ alone. Write $\phi$ for the
            density of the standard Gaussian, $\mathcal N(0, 1)$.
        """,
        parts=[
            classify("A", A),
            classify("B", B),
            Part("Which of these are true in general?", Choice(CLAIMS, many=True, show=4), 2),
        ],
        figures=[picture("A", A, reach_a), picture("B", B, reach_b)],
        hints=[
            "For the marginal of $X$, fix $x$ and add up the density along that vertical line.",
            "Can a Gaussian density have two peaks, or a region in which it is zero?",
        ],
        solution=r"""
            **(a)** <<verdict_a>> <<reason_a>>

            **(b)** <<verdict_b>> <<reason_b>>

            **(c)** A pair is jointly Gaussian when **every** linear combination of it is Gaussian
            or constant. The marginals are just two of those combinations, so they can be Gaussian
            when the pair is not, unless the two are independent. A joint Gaussian is fixed by its
            mean and a positive semidefinite covariance, whose eigenvectors are the axes of its
            contours. Conditioning on one coordinate moves the other's mean along a line, and
            lowers its variance by an amount that does not depend on the value seen.
        """,
        values={
            "verdict_a": VERDICTS[A.verdict],
            "reason_a": A.reason,
            "verdict_b": VERDICTS[B.verdict],
            "reason_b": B.reason,
        },
    )
