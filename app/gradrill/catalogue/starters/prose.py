from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("Too many features", topic="regression", minutes=5, kind="concept")


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"n": rng.integers(20, 60), "d": rng.integers(100, 500)}


@problem.ask
def ask(n: int, d: int) -> Question:
    explanation = Prose(
        r"""
        The rank of $X^\top X$ is at most <<n>>, but it has <<d>> rows, so it has no inverse. Many
        weights then fit the data exactly, noise included. A ridge penalty adds $\lambda I$, which
        makes the matrix invertible and prefers small weights.
        """,
        # A person ticks the points that an answer makes: the student, or staff if it is for credit.
        [
            Point(r"$X^\top X$ is singular, as its rank is at most <<n>>.", id="singular"),
            Point("Many weights fit the data exactly, so the model overfits.", id="overfits"),
            Point("A penalty, or fewer features, makes the solution unique.", id="remedy"),
        ],
    )
    return Question(
        "A linear model is fitted by least squares to <<n>> points with <<d>> features.",
        [Part("Explain what goes wrong, and give a remedy.", explanation, marks=3)],
    )
