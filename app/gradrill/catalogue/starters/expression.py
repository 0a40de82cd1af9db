from gradrill_graders.answers import Declaration, Expression, Mistake
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("The gradient of a penalised loss", topic="regression", minutes=4, kind="derive")

SYMBOLS: dict[str, Declaration] = {"X": ["n", "d"], "y": ["n"], "w": ["d"]}


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 10), "b": rng.integers(2, 10)}


@problem.ask
def ask(a: int, b: int) -> Question:
    part = Part(
        r"Find $\nabla_w L$.",
        Expression(f"{2 * a} X^T (X w - y) + {2 * b} w", SYMBOLS, gradient_of="w"),
        mistakes=[
            Mistake("lost-two", f"{a} X^T (X w - y) + {b} w", "A square brings down a factor of 2.")
        ],
    )
    return Question(
        r"Let $L(w) = <<a>>\|Xw - y\|^2 + <<b>>\|w\|^2$, where $X$ is $n \times d$.",
        [part],
        hints=[r"The gradient of $\|r\|^2$ with respect to $r$ is $2r$."],
    )
