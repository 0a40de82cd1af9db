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
    return {"x": rng.permutation(5)[:4] + 1, "t": rng.integers(1, 6, size=3)}


@problem.ask
def ask(x: list[int], t: list[int]) -> Question:
    statement = r"""
        The filter $(a, b)$ slides along the signal $x = <<signal>>$, with stride 1, no padding and
        no flip. Its outputs are $y_j = a x_j + b x_{j+1}$, for $j = 1, 2, 3$. Their targets are
        $t = <<targets>>$, and the loss is $L = \frac12 \sum_j (y_j - t_j)^2$.
    """
    outputs = [f"{x[j]} a + {x[j + 1]} b" for j in range(3)]
    errors = [f"(y_{j + 1} - {t[j]})" for j in range(3)]
    expanded = [f"({outputs[j]} - {t[j]})" for j in range(3)]
    key = f"{np.dot(x[:3], x[:3])} a + {np.dot(x[:3], x[1:])} b - {np.dot(x[:3], t)}"
    working = Working(
        find="dL/da",
        key=key,
        symbols={"a": "real", "b": "real"},
        where={f"y_{j + 1}": outputs[j] for j in range(3)}
        | {"L": f"({errors[0]}^2 + {errors[1]}^2 + {errors[2]}^2)/2"},
        in_terms_of=["a", "b"],
        model=f"""
            y_1 = {outputs[0]}, y_2 = {outputs[1]}, y_3 = {outputs[2]}
            dL/da = {errors[0]} dy_1/da + {errors[1]} dy_2/da + {errors[2]} dy_3/da
            = {x[0]} {errors[0]} + {x[1]} {errors[1]} + {x[2]} {errors[2]}
            = {x[0]} {expanded[0]} + {x[1]} {expanded[1]} + {x[2]} {expanded[2]}
            = {key}
        """,
        milestones=[Milestone("y_3", "dL/dy_3", "L", name="the filter's outputs")],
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

            **Where marks are lost.** The three terms are added, not averaged. The last entry of $x$
            never meets $a$, and enters only through the error in $y_3$.
        """,
        values={"signal": tuple(x), "targets": tuple(t)},
    )
