import numpy as np

from gradrill_graders.answers import Matrix, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem("A linear layer", topic="networks", minutes=2)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"W": rng.integers(-3, 4, size=(2, 2)), "x": rng.integers(1, 4, size=2)}


@problem.ask
def ask(W: list[list[int]], x: list[int]) -> Question:
    output = np.array(W) @ x
    part = Part(
        "Find $Wx$.",
        Matrix(output),
        mistakes=[Mistake("transposed", np.array(W).T @ x, r"That is $W^\top x$.")],
    )
    arrow = plot.arrows([0, 0], x, names=["x"])
    return Question(
        "A layer has the weights $W = <<W>>$, and its input is $x = <<x>>$.",
        [part],
        solution="Each entry is a row of $W$ times $x$, so $Wx = <<output>>$.",
        values={"output": output},
        figures=[plot.figure("The input x, as an arrow from the origin.", arrow, equal=True)],
    )
