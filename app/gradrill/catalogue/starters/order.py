from gradrill_graders.answers import Order, Step
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Finding an MLE", topic="regression", minutes=2, kind="derive")

FAMILIES = ["Bernoulli", "Poisson", "geometric", "exponential"]
STEPS = [
    Step("Multiply the probabilities of the points.", "The likelihood comes first."),
    Step("Take the logarithm.", "The logarithm turns the product into a sum."),
    Step("Differentiate with respect to the parameter.", "A maximum is found from the derivative."),
    Step("Set the result to zero, and solve."),
]
DISTRACTORS = [
    Step("Add the probabilities of the points.", "Independent probabilities multiply."),
    Step("Differentiate with respect to the data.", "The data are fixed."),
    Step("Multiply by the prior.", "That leads to the MAP estimate."),
    Step("Integrate over the parameter.", "That removes what we want to estimate."),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"family": rng.choice(FAMILIES), "logs": rng.choice([True, False])}


@problem.ask
def ask(family: str, logs: bool) -> Question:
    start = "the model" if logs else "the log-likelihood"
    steps = Order(STEPS if logs else STEPS[2:], DISTRACTORS, show=2)
    part = Part(f"Starting from {start}, put the steps to the MLE in order.", steps)
    return Question("Points are drawn independently from one <<family>> distribution.", [part])
