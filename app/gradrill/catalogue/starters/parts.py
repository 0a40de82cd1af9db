import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Mean and variance", topic="foundations", minutes=3)


@problem.draw
def draw(rng: Generator) -> Parameters:
    """What varies. It is stored with each attempt."""
    return {"x": rng.integers(1, 10, size=4)}


@problem.ask
def ask(x: list[int]) -> Question:
    """The question, from the parameters alone."""

    def spread(centre: float) -> float:
        return float(np.mean((np.array(x) - centre) ** 2))

    mean = Part("What is the mean?", Number(np.mean(x)))
    variance = Part(
        "What is the variance, dividing by $n$?",
        Number(np.var(x)),
        marks=2,
        mistakes=[Mistake("n-minus-one", np.var(x, ddof=1), "You divided by $n - 1$.")],
        # A slip in the mean costs marks only once.
        uses=[mean],
        carry=lambda own_mean: Number(spread(own_mean)),
    )
    return Question(
        "A sample is $<<sample>>$.",
        [mean, variance],
        hints=["The variance is the mean of the squared distances from the mean."],
        solution="The mean is $<<mean>>$, and the variance about it is $<<variance>>$.",
        values={"sample": tuple(x), "mean": np.mean(x), "variance": np.var(x)},
    )
