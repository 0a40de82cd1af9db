from functools import partial

import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question
from gradrill_graders.references.gaussian import gaussian_affine

problem = Problem(
    "Mean and variance of a linear combination",
    topic="foundations",
    summary="Find the moments of aX + bY + c when X and Y are correlated.",
    minutes=6,
    difficulty="easy",
    source="Extends the CS189 midterm review, part B",
    kind="by-hand",
    related=["gaussian-affine", "mle-closed-form"],
)

exactly = partial(Number, exact=True)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "a": rng.choice([-3, -2, 2, 3]),
        "b": rng.choice([-3, -2, 2, 3, 4]),
        "c": rng.choice([-5, -4, -3, -2, 2, 3, 4, 5]),
        "means": rng.choice([-2, -1, 1, 2, 3], 2, replace=False),
        # The covariance's square is below the variances' product, so such variables exist.
        "variances": rng.choice([2, 3, 4, 5, 6], 2, replace=False),
        "covariance": rng.choice([-2, -1, 1, 2]),
        "by_product": rng.random() < 0.5,
    }


@problem.ask
def ask(
    a: int,
    b: int,
    c: int,
    means: list[int],
    variances: list[int],
    covariance: int,
    by_product: bool,
) -> Question:
    (mean_x, mean_y), (var_x, var_y) = means, variances
    product = covariance + mean_x * mean_y
    # The pair (Z, X) is an affine map of (X, Y), so one calculation gives every moment.
    Sigma = np.array([[var_x, covariance], [covariance, var_y]])
    law = gaussian_affine(np.array(means), Sigma, np.array([[a, b], [1, 0]]), np.array([c, 0]))
    mean, (variance, with_x) = law.mean[0], law.covariance[0]
    cross = 2 * a * b * covariance

    slips = [
        Mistake(
            "coefficient-unsquared",
            a * var_x + b * var_y + cross,
            "Variance is in squared units, so each coefficient is squared.",
        ),
        Mistake("constant-in-variance", variance + c, "A shift changes no spread."),
        Mistake("constant-in-variance", variance + c**2, "A shift changes no spread."),
        Mistake(
            "covariance-lost",
            variance - cross,
            "That treats $X$ and $Y$ as uncorrelated. The square has a cross term.",
        ),
        Mistake("two-lost", variance - cross // 2, "The cross term of a square appears twice."),
        Mistake(
            "cross-term-sign",
            variance - 2 * cross,
            "The cross term takes its sign from both coefficients and the covariance.",
        ),
    ]
    if by_product:
        message = r"$\mathbb E[XY]$ is not the covariance. Subtract the product of the means."
        slips.append(Mistake("uncentred", variance - cross + 2 * a * b * product, message))

    first = Part(
        r"Find $\mathbb E[Z]$.",
        exactly(mean, called="E[Z]"),
        mistakes=[Mistake("constant-lost", mean - c, "A constant shifts the mean.")],
        hints=["Expectation is linear, whether or not the variables are independent."],
        solution=r"""
            Write $Z = aX + bY + c$. Expectation is linear, so
            $\mathbb E[Z] = a\,\mathbb E[X] + b\,\mathbb E[Y] + c = <<ax>> <<+by>> <<+c>> =
            <<mean>>$.

            **Where marks are lost.** The constant moves the mean.
        """,
    )
    second = Part(
        r"Find $\operatorname{Var}(Z)$.",
        exactly(variance, called="Var(Z)"),
        marks=3,
        mistakes=slips,
        hints=[r"Write out $Z - \mathbb E[Z]$, square it, and take the expectation term by term."],
        solution=r"""
            The covariance, $\mathbb E[XY] - \mathbb E[X]\,\mathbb E[Y]$, is $<<covariance>>$. Write
            $Z = aX + bY + c$.

            The constant cancels in $Z - \mathbb E[Z]$, which leaves

            $$a^2 \operatorname{Var}(X) + b^2 \operatorname{Var}(Y) + 2ab \operatorname{Cov}(X, Y) =
            <<aax>> + <<bby>> <<+cross>> = <<variance>>.$$

            **Where marks are lost.** The coefficients are squared, and the cross term keeps their
            signs and has a 2.
        """,
    )
    square = Part(
        r"Find $\mathbb E[Z^2]$.",
        exactly(variance + mean**2, called="E[Z^2]"),
        uses=[first, second],
        carry=lambda own_mean, own: exactly(own + own_mean**2) if own_mean and own else None,
        mistakes=[
            Mistake("square-of-mean", mean**2, "The mean of a square is not the mean's square."),
            Mistake(
                "mean-subtracted",
                variance - mean**2,
                r"Rearrange $\operatorname{Var}(Z) = \mathbb E[Z^2] - \mathbb E[Z]^2$ again.",
            ),
        ],
        hints=[r"Write the variance in terms of $\mathbb E[Z^2]$, and rearrange."],
        solution=r"""
            $\mathbb E[Z^2] = \operatorname{Var}(Z) + \mathbb E[Z]^2 = <<variance>> +
            <<mean_squared>> = <<square>>$.

            **Where marks are lost.** The mean of a square is not the square of the mean.
        """,
    )
    joint = Part(
        r"Find $\operatorname{Cov}(Z, X)$.",
        exactly(with_x, called="Cov(Z, X)"),
        marks=2,
        mistakes=[
            Mistake("covariance-lost", a * var_x, "The term in $Y$ also varies with $X$."),
            Mistake(
                "coefficient-squared",
                a**2 * var_x + b * covariance,
                "Covariance is linear in each argument, and only one of them is scaled.",
            ),
        ],
        hints=[
            r"Covariance is linear in each argument, and $\operatorname{Cov}(X, X)$ is the "
            "variance."
        ],
        solution=r"""
            With $Z = aX + bY + c$, the constant varies with nothing, so
            $\operatorname{Cov}(Z, X) = a \operatorname{Var}(X) + b \operatorname{Cov}(X, Y) =
            <<own>> <<+shared>> = <<with_x>>$.

            **Where marks are lost.** $Z$ appears only once here, so its coefficients are not
            squared.
        """,
    )
    return Question(
        statement=r"""
            The random variables $X$ and $Y$ have

            $$\mathbb E[X] = <<mean_x>>, \quad \mathbb E[Y] = <<mean_y>>, \quad
            \operatorname{Var}(X) = <<var_x>>, \quad \operatorname{Var}(Y) = <<var_y>>,$$

            and $<<link>>$. Let $Z = <<a>>X <<+b>>Y <<+c>>$. Give each answer exactly.
        """,
        parts=[first, second, square, joint],
        hints=[
            "$X$ and $Y$ are not independent. Work out their covariance first, if it is not given."
        ],
        solution="""
            A mean is linear in the coefficients, and a variance is quadratic in them. A shift
            changes only the mean.
        """,
        values={
            "mean_x": mean_x,
            "mean_y": mean_y,
            "var_x": var_x,
            "var_y": var_y,
            "link": rf"\mathbb E[XY] = {product}"
            if by_product
            else rf"\operatorname{{Cov}}(X, Y) = {covariance}",
            "ax": a * mean_x,
            "by": b * mean_y,
            "mean": mean,
            "aax": a**2 * var_x,
            "bby": b**2 * var_y,
            "cross": cross,
            "variance": variance,
            "mean_squared": mean**2,
            "square": variance + mean**2,
            "own": a * var_x,
            "shared": b * covariance,
            "with_x": with_x,
        },
    )
