from gradrill_graders.answers import Mistake, Shape
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("The shape of a batch", topic="networks", minutes=1)


@problem.draw
def draw(rng: Generator) -> Parameters:
    n, inputs, outputs = rng.choice([8, 10, 16, 32, 64, 100, 128], size=3, replace=False)
    return {"n": n, "inputs": inputs, "outputs": outputs}


@problem.ask
def ask(n: int, inputs: int, outputs: int) -> Question:
    part = Part(
        r"What is the shape of $XW^\top$?",
        Shape([n, outputs]),
        mistakes=[Mistake("input-width", [n, inputs], "The layer changes the width of each row.")],
    )
    return Question(
        "The rows of $X$ are <<n>> samples. $W$ maps <<inputs>> features to <<outputs>>.",
        [part],
        solution="There is a row for each sample and a column for each output.",
    )
