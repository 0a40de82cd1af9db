import numpy as np

from gradrill_graders.answers import Milestone, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the gradient of a shared weight",
    topic="cnn",
    summary="Differentiate a loss by a filter's weight, which is used at every position.",
    minutes=6,
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["conv-by-hand", "explain-weight-sharing"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"x": rng.permutation(5)[:3] + 1, "t": rng.integers(1, 6, size=3)}


def column(entries: list[int]) -> str:
    return f"[{'; '.join(map(str, entries))}]"


def times(number: int, factor: str) -> str:
    return factor if number == 1 else f"{number} {factor}"


@problem.ask
def ask(x: list[int], t: list[int]) -> Question:
    statement = r"""
        The filter $(a, b)$ slides along the signal $x = <<signal>>$ with stride 1 and no flip. The
        signal is padded with one zero at its end, so the outputs are $y_1 = a x_1 + b x_2$,
        $y_2 = a x_2 + b x_3$ and $y_3 = a x_3$. Their targets are $t = <<targets>>$, and the loss
        is $L = \frac12 \sum_j (y_j - t_j)^2$.
    """
    following = [*x[1:], 0]
    outputs = [f"{times(x[j], 'a')} + {times(x[j + 1], 'b')}" for j in range(2)]
    outputs.append(times(x[2], "a"))
    terms = [times(x[j], f"({outputs[j]} - {t[j]})") for j in range(3)]
    key = f"{np.dot(x, x)} a + {np.dot(x, following)} b - {np.dot(x, t)}"
    working = Working(
        find="dL/da",
        key=key,
        symbols={"a": "real", "b": "real"},
        where={
            "x": column(x),
            "t": column(t),
            "y": f"a x + b {column(following)}",
            "L": "(1/2) sum_j (y_j - t_j)^2",
        },
        in_terms_of=["a", "b"],
        model=f"""
            dL/dy_j = y_j - t_j
            dy_j/da = x_j
            dL/da = sum_j (y_j - t_j) x_j
            = {" + ".join(terms)}
            = {key}
        """,
        milestones=[Milestone("dL/dy", "dy/da", "y", "y_1", "L", name="the filter's outputs")],
    )
    prompt = "Derive the derivative of $L$ with respect to $a$, in terms of $a$ and $b$ alone."
    return Question(
        statement,
        [Part(prompt, working, marks=3)],
        hints=[
            "Write out the three outputs. How many of them does $a$ affect?",
            "The chain rule adds a term for each output: its error times the input that $a$ met.",
        ],
        solution=r"""
            A shared weight gets the sum of the gradients from every place where it is used:
            $\partial L / \partial a = \sum_j (y_j - t_j) x_j$. For $b$ the inputs are $x_{j+1}$, so
            the filter's gradient is itself a convolution, of the signal with the errors.

            **Where marks are lost.** The three terms are added, not averaged. Each error is
            multiplied by the input that $a$ met, and not by the one that $b$ met.
        """,
        values={"signal": tuple(x), "targets": tuple(t)},
    )
