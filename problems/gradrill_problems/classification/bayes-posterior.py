from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Choice, Matrix, Mistake, Number, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references import Array
from gradrill_graders.references.gaussian import gaussian_logpdf
from gradrill_graders.references.generative import class_posteriors

problem = Problem(
    "Classifying with Bayes' rule",
    topic="classification",
    summary="Turn class counts and Gaussian densities into a posterior and a decision.",
    minutes=8,
    source="CS189 midterm review, part A",
    kind="by-hand",
    related=["generative-vs-discriminative", "code-gda", "gaussian-density"],
)

CLASSES = "ABC"


def densities(at: Array, means: list[int], variances: list[int]) -> Array:
    """A row for each point, and a column for each class."""
    laws = zip(np.reshape(means, (-1, 1)), np.reshape(variances, (-1, 1, 1)), strict=True)
    return np.column_stack([np.exp(gaussian_logpdf(at[:, None], *law)) for law in laws])


@problem.draw
def draw(rng: Generator) -> Parameters:
    prior_decides = rng.random() < 0.6  # so that reading the picture is not enough
    while True:
        x, deviations = rng.integers(2, 8), rng.choice([1, 2, 2, 3], 3)
        means = np.sort(x - deviations * rng.integers(-2, 3, size=3))
        deviations = rng.permutation(deviations)
        counts = np.diff([0, *np.sort(rng.choice(9, 2, replace=False) + 1), 10])
        # Whole numbers of standard deviations keep the exponents simple.
        if len(set(means)) < 3 or len(set(deviations)) < 2 or ((x - means) % deviations).any():
            continue
        heights = densities(np.array([x]), means.tolist(), (deviations**2).tolist())[0]
        posterior, asked = class_posteriors(counts / 10, np.log(heights)), rng.integers(3)
        least, second, best = np.sort(posterior)
        clear = best > 1.25 * second and least > 0.02 and 0.1 < posterior[asked] < 0.9
        if clear and prior_decides == (heights[posterior.argmax()] < 0.95 * heights.max()):
            return {
                "counts": counts * rng.choice([4, 5, 6, 20]),
                "means": means,
                "variances": deviations**2,
                "x": x,
                "asked": asked,
            }


def decision(priors: Array, heights: Array) -> Choice:
    best, options = np.argmax(priors * heights), []
    for k, name in enumerate(CLASSES):
        if k == best:
            why, slip = "Its prior times its density is the largest.", ""
        elif k == heights.argmax():
            why, slip = "Its density is the highest, but the priors count too.", "prior-ignored"
        elif k == priors.argmax():
            why, slip = "It is the most common, but the densities count too.", "density-ignored"
        else:
            why, slip = "Another class has a larger prior times density.", "not-most-probable"
        options.append((true if k == best else false)(f"Class {name}.", why, slip))
    return Choice(options)


@problem.ask
def ask(counts: list[int], means: list[int], variances: list[int], x: int, asked: int) -> Question:
    priors, heights = np.divide(counts, sum(counts)), densities(np.array([x]), means, variances)[0]
    posterior, joint = class_posteriors(priors, np.log(heights)), priors * heights
    deviations, exponents = np.sqrt(variances), -(np.subtract(x, means) ** 2) / variances / 2

    def probability(priors: Array, heights: Array) -> Number:
        # Wide enough for densities that were rounded to three figures on the way.
        chance = class_posteriors(priors, np.log(heights))[asked]
        return Number(chance, absolute=0.002, called=[f"P({CLASSES[asked]}|x)", "posterior"])

    prior = Part(
        "Estimate the three priors by maximum likelihood, in the order A, B, C.",
        Matrix(priors),
        mistakes=[
            Mistake("unnormalised", counts, "Those are the counts. Priors add up to 1."),
            Mistake("equal-priors", np.full(3, 1 / 3), "The classes are not equally common."),
        ],
        hints=["What share of the training points does each class have?"],
        solution="""
            The priors are the classes' shares of the <<total>> points: $<<priors>>$.

            **Where marks are lost.** Priors must add up to 1, and need not be equal.
        """,
    )
    density = Part(
        "Find the density of each class at $x = <<x>>$, in the same order.",
        Matrix(heights),
        marks=2,
        mistakes=[
            Mistake(
                "normaliser-lost",
                np.exp(exponents),
                r"Each density is divided by $\sqrt{2\pi\sigma^2}$, which varies with the class.",
            ),
            Mistake(
                "variance-for-deviation",
                densities(np.array([x]), means, np.square(variances).tolist())[0],
                r"The table gives $\sigma^2$, not $\sigma$.",
            ),
            Mistake(
                "root-lost",
                heights / deviations,
                r"The normaliser is $\sigma\sqrt{2\pi}$, with $\sigma$ and not its square.",
            ),
            Mistake(
                "half-lost", heights * np.exp(exponents), r"The exponent has a factor of $\frac12$."
            ),
        ],
        hints=["Start with how many standard deviations $x$ lies from each mean."],
        solution=r"""
            Each density is $e^{-z^2/2} / (\sigma\sqrt{2\pi})$, where $z = (x - \mu)/\sigma$. Here
            $\sigma = <<deviations>>$ and $z = <<z>>$, which gives $<<heights>>$.

            **Where marks are lost.** The table gives variances. The classes have different
            normalisers, so those cannot be dropped.
        """,
    )
    chance = Part(
        "Find the posterior probability of class <<name>> at that $x$, to three decimal places.",
        probability(priors, heights),
        marks=3,
        uses=[prior, density],
        carry=probability,
        mistakes=[
            Mistake(
                "prior-ignored",
                heights[asked] / heights.sum(),
                "That treats the classes as equally common. Weight each density by its prior.",
            ),
            Mistake(
                "unnormalised",
                joint[asked],
                "That is the numerator of Bayes' rule. Divide by its sum over the classes.",
            ),
            Mistake(
                "evidence-unweighted",
                joint[asked] / heights.sum(),
                "The priors belong in the denominator too, or the posteriors do not add up to 1.",
            ),
        ],
        hints=[r"The posterior is proportional to $p(x \mid k)\,p(k)$. What must it add up to?"],
        solution="""
            Prior times density is $<<joint>>$. These add up to $<<evidence>>$, and dividing by that
            gives the posteriors $<<posterior>>$. That of class <<name>> is $<<chance>>$.

            **Where marks are lost.** The divisor is the sum of the products, and not of the
            densities alone.
        """,
    )
    choice = Part(
        "Which prediction at that $x$ has the least chance of being wrong?",
        decision(priors, heights),
        uses=[prior, density],
        carry=lambda own, at_x: decision(own, at_x) if np.ptp(own * at_x) else None,
        hints=["If you predict a class, how probable is it that you are wrong?"],
        solution="""
            A prediction is wrong with a probability of 1 less its posterior, so predict the class
            with the largest, which is <<best>>.

            **Where marks are lost.** Neither the highest density nor the commonest class need win.
        """,
    )

    grid = np.linspace(min(means - 3 * deviations), max(means + 3 * deviations), 161)
    curves = densities(grid, means, variances)
    bells, weighted = (
        plot.figure(
            alt,
            *(plot.curve(grid, ys, name) for name, ys in zip(CLASSES, values.T, strict=True)),
            plot.curve([x, x], [0, values.max()], dashed=True),
            plot.points(np.c_[means, values.max(axis=0)], names=CLASSES),
            x="x",
            y=label,
        )
        for values, label, alt in (
            (curves, "density", "The three class densities of the table, and a line at x = <<x>>."),
            (curves * priors, "prior × density", "Weighted, class <<best>> is highest at <<x>>."),
        )
    )
    rows = zip(CLASSES, counts, means, variances, strict=True)
    return Question(
        statement=r"""
            A generative classifier models one feature $x$ in each class as a Gaussian,
            $\mathcal N(\mu, \sigma^2)$. Training gave:

            | Class | Training points | Mean $\mu$ | Variance $\sigma^2$ |
            |---|---|---|---|
            <<table>>

            A new point has $x = <<x>>$. Give exact forms, in which you may leave `exp`, `sqrt` and
            `pi`, or at least three significant figures.
        """,
        parts=[prior, density, chance, choice],
        figures=[bells],
        solution_figures=[weighted],
        hints=["Keep a table with a row for each class, and add a column in each part."],
        solution="""
            A generative classifier needs the priors as well as the densities. Bayes' rule
            multiplies the two, and then normalises.
        """,
        values={
            "table": "\n".join("| {} | ${}$ | ${}$ | ${}$ |".format(*row) for row in rows),
            "name": CLASSES[asked],
            "total": sum(counts),
            "priors": tuple(Fraction(count, sum(counts)) for count in counts),
            "deviations": tuple(deviations),
            "z": tuple(np.subtract(x, means) / deviations),
            "heights": tuple(heights.round(4)),
            "joint": tuple(joint.round(5)),
            "evidence": joint.sum().round(5),
            "posterior": tuple(posterior.round(3)),
            "chance": posterior[asked].round(3),
            "best": CLASSES[posterior.argmax()],
        },
    )
