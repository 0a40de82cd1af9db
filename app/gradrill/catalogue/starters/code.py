from collections.abc import Iterator

import numpy as np

from gradrill_graders.authoring import Call, Code, Generator, Parameters, Part, Problem, Question

problem = Problem("Sample variance", topic="foundations", minutes=3, kind="code")


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"sample": rng.permutation(10)[:4]}


@problem.ask
def ask(sample: list[int]) -> Question:
    example = Call(variance, np.array(sample, dtype=float))
    part = Part("Write `variance(x)`, for a 1-D array of floats.", code.with_examples(example))
    return Question(r"The variance of $x$ is $\frac1n \sum_i (x_i - \bar x)^2$.", [part])


def variance(x: np.ndarray) -> float:
    """The reference, which gives the expected results."""
    return float(np.var(x))


code = Code(
    functions=[variance],
    libraries=["numpy", "scipy"],
    starter="""
        def variance(x):
            ...
    """,
    solution="""
        def variance(x):
            mean = sum(x) / len(x)
            squares = (x - mean) ** 2
            return sum(squares) / len(x)
    """,
)


@code.cases("Short samples")
def short(rng: Generator) -> Iterator[Call]:
    for n in (2, 3, 5):
        yield Call(variance, rng.permutation(20)[:n] / 2)


@code.cases("Long samples")
def long(rng: Generator) -> Iterator[Call]:
    for n in (20, 100):
        yield Call(variance, rng.normal(5, 2, size=n))


# Slips such as a wrong sign are explained for you, so list only misunderstandings.
# Each mistake is an edit that turns the solution into a wrong one.
code.mistake("n-minus-one", "You divided by $n - 1$.", {"s) / len(x)": "s) / (len(x) - 1)"})
code.mistake("uncentred", "The mean was not subtracted.", {"(x - mean) ** 2": "x**2"})

code.alternative(
    "A dot product", "def variance(x): return (x - x.mean()) @ (x - x.mean()) / x.size"
)
