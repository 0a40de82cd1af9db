from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Matrix, Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.logistic import logistic_loss_and_gradient, sigmoid

problem = Problem(
    "Logistic regression by hand",
    topic="classification",
    summary="Find the probabilities, the loss and its gradient for three labelled points.",
    minutes=10,
    source="CS189 midterm review, part A",
    kind="by-hand",
    related=["sigmoid-derivative", "code-logistic-loss-grad", "gd-steps"],
)

GRID = np.array([(a, b) for a in range(-2, 4) for b in range(-2, 4)])


@problem.draw
def draw(rng: Generator) -> Parameters:
    # Every parameter is a multiple of ln(odds), so that every probability is a fraction.
    while True:
        odds, multiples = rng.choice([2, 3]), rng.choice([-1, 1, 2], 2)
        bias, labels = rng.choice([-1, 1]), rng.permutation([0, 1, int(rng.integers(2))])
        points = rng.choice(GRID[np.abs(GRID @ multiples + bias) <= 2], 3, replace=False)
        errors = sigmoid(np.log(odds) * (points @ multiples + bias)) - labels
        # An entry of the gradient that nearly cancels would punish rounded probabilities.
        if np.abs([*errors @ points, errors.sum()]).min() > 0.1:
            return {
                "odds": odds,
                "multiples": multiples,
                "bias": bias,
                "points": points,
                "labels": labels,
            }


def in_logs(multiple: int, odds: int) -> str:
    coefficient = {1: "", -1: "-"}.get(multiple, str(multiple))
    return rf"{coefficient}\ln {odds}" if multiple else "0"


def fractions(values: Array) -> tuple[Fraction, ...]:
    return tuple(Fraction(value).limit_denominator(100) for value in values)


@problem.ask
def ask(
    odds: int, multiples: list[int], bias: int, points: list[list[int]], labels: list[int]
) -> Question:
    X, y = np.array(points), np.array(labels)
    # A column of ones makes the bias one more weight.
    padded, weights = np.c_[X, np.ones(3)], np.log(odds) * np.array([*multiples, bias])
    z = padded @ weights
    p, (loss, gradient) = sigmoid(z), logistic_loss_and_gradient(padded, y, weights)
    likelihoods = np.where(y, p, 1 - p)
    slips = [
        ("loss-sign", -gradient, "That differentiates the log-likelihood, which is $-J$."),
        (
            "extra-sigmoid-slope",
            (p - y) * p * (1 - p) @ padded,
            "The sigmoid's slope cancels against the denominators that the logarithms give.",
        ),
        ("mean-for-sum", gradient / 3, "$J$ is a sum over the points, not a mean."),
    ]

    def are_probabilities(own: Array) -> bool:
        return bool(np.all((own > 0) & (own < 1)))

    probabilities = Part(
        "Find the probabilities $p_1, p_2, p_3$.",
        Matrix(p, called="p"),
        marks=2,
        mistakes=[
            Mistake("bias-lost", sigmoid(X @ weights[:2]), r"Each score includes $\theta_0$."),
            Mistake("exponent-sign", 1 - p, "Those are for class 0. The sigmoid has $e^{-z}$."),
            Mistake("sigmoid-lost", z, "Those are the scores. Pass them through the sigmoid."),
        ],
        hints=[r"Each score is a multiple of $\ln <<odds>>$, and $s(\ln r) = r/(1 + r)$."],
        solution=r"""
            The scores are $<<scores>>$. As $s(\ln r) = r/(1 + r)$, the probabilities are
            $p = <<p>>$.

            **Where marks are lost.** Each score includes the bias, and the sigmoid has $e^{-z}$.
        """,
    )
    total = Part(
        "Find the loss $J$.",
        Number(loss, called=["J", "loss"]),
        marks=2,
        uses=[probabilities],
        carry=lambda own: (
            Number(-np.log(np.where(y, own, 1 - own)).sum()) if are_probabilities(own) else None
        ),
        mistakes=[
            Mistake("loss-sign", -loss, "That is the log-likelihood. The loss is its negative."),
            Mistake("mean-for-sum", loss / 3, slips[2][2]),
            Mistake("class-zero-lost", -y @ np.log(p), "The points of class 0 have a loss too."),
            Mistake("log-base", loss / np.log(10), "Use natural logarithms, not those to base 10."),
        ],
        hints=["Each point costs minus the logarithm of the probability given to its own label."],
        solution=r"""
            The labels that were seen have the probabilities $<<likelihoods>>$. Their product is
            $<<product>>$, so $J = -\ln <<product>> \approx <<loss>>$.

            **Where marks are lost.** A point of class 0 contributes $-\ln(1 - p_i)$. The loss is a
            sum, and is positive.
        """,
    )
    slope = Part(
        r"Find the gradient $\nabla_\theta J$, a vector with two entries.",
        Matrix(gradient[:2], called=["∇J", "∇_θ J", "gradient"]),
        marks=3,
        uses=[probabilities],
        carry=lambda own: Matrix((own - y) @ X) if are_probabilities(own) else None,
        mistakes=[Mistake(id, wrong[:2], message) for id, wrong, message in slips],
        hints=["Differentiate one point's loss with respect to its score. Most of it cancels."],
        solution=r"""
            One point's loss has the derivative $-y_i / p_i + (1 - y_i)/(1 - p_i)$ with respect to
            $p_i$. The sigmoid's slope, $p_i(1 - p_i)$, clears both denominators.

            The derivative of $J$ with respect to score $i$ is $p_i - y_i$, and
            $p - y = <<errors>>$. So $\nabla_\theta J = X^\top (p - y) = <<gradient>>$.

            **Where marks are lost.** That slope has cancelled, so it must not be applied again.
        """,
    )
    offset = Part(
        r"Find $\partial J / \partial \theta_0$.",
        Number(gradient[2], called="∂J/∂θ_0"),
        uses=[probabilities],
        carry=lambda own: Number(np.sum(own - y)) if are_probabilities(own) else None,
        mistakes=[Mistake(id, wrong[2], message) for id, wrong, message in slips],
        hints=["How does each score change with the bias?"],
        solution=r"""
            The bias is the weight of a feature that is always 1, so its derivative is
            $\sum_i (p_i - y_i) = <<offset>>$.

            **Where marks are lost.** The sign is that of $p - y$, because $J$ is a loss.
        """,
    )

    names = np.array(["1", "2", "3"])
    classes = [plot.points(X[y == k], f"class {k}", names[y == k].tolist()) for k in (0, 1)]
    span = np.array([-3, 4])
    boundary = plot.curve(span, -(bias + multiples[0] * span) / multiples[1], "p = ½", dashed=True)
    data, fitted = (
        plot.figure(
            alt, *layers, x="feature 1", y="feature 2", equal=True, xlim=(-3, 4), ylim=(-3, 4)
        )
        for alt, layers in (
            ("The three rows of X as points in the plane, marked by their labels.", classes),
            ("The same points, and the straight line on which p is a half.", [*classes, boundary]),
        )
    )
    return Question(
        statement=r"""
            Logistic regression gives the point $x_i$ the probability
            $p_i = s(\theta^\top x_i + \theta_0)$ of being in class 1, where
            $s(z) = 1/(1 + e^{-z})$. The loss $J$ is the negative log-likelihood of the labels,
            **summed** over the points, in natural logarithms. The points are the rows of $X$:

            $$X = <<X>>, \quad y = <<labels>>, \quad \theta = <<theta>>, \quad
            \theta_0 = <<theta_0>>.$$

            Give exact forms, in which you may leave `ln`, or at least three significant figures.
        """,
        parts=[probabilities, total, slope, offset],
        figures=[data],
        solution_figures=[fitted],
        hints=["Work with fractions throughout. No part needs a calculator until its last step."],
        solution="""
            The errors $p - y$ drive everything: each weight's derivative is their sum, weighted by
            its feature.
        """,
        values={
            "X": X,
            "theta": [in_logs(multiple, odds) for multiple in multiples],
            "theta_0": in_logs(bias, odds),
            "scores": tuple(in_logs(multiple, odds) for multiple in X @ multiples + bias),
            "p": fractions(p),
            "likelihoods": fractions(likelihoods),
            "product": Fraction(likelihoods.prod()).limit_denominator(1000),
            "loss": loss,
            "errors": fractions(p - y),
            "gradient": fractions(gradient[:2]),
            "offset": fractions(gradient)[2],
        },
    )
