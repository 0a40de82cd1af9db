import numpy as np

from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the gradient of a quadratic form",
    topic="foundations",
    summary="Differentiate a quadratic form whose matrix need not be symmetric.",
    minutes=6,
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["matrix-gradients", "derive-ridge"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    a, b = rng.choice(np.arange(2, 8), 2, replace=False)
    return {"a": a, "b": b}


@problem.ask
def ask(a: int, b: int) -> Question:
    statement = r"""
        Let $f = <<a>> \, x^\top A x - <<b>> \, u^\top A x$, where $x$ and $u$ are columns of length
        $d$, and the $d \times d$ matrix $A$ need **not** be symmetric.
    """
    working = Working(
        find="df/dx",
        key=f"{a} (A + A^T) x - {b} A^T u",
        symbols={"A": ["d", "d"], "x": ["d"], "u": ["d"]},
        where={"f": f"{a} x^T A x - {b} u^T A x"},
        model=f"""
            let q = x^T A x = sum_i sum_j x_i A_ij x_j
            dq/dx_k = sum_j A_kj x_j + sum_i x_i A_ik
            dq/dx = A x + A^T x
            let r = u^T A x = (A^T u)^T x
            dr/dx = A^T u
            df/dx = {a} dq/dx - {b} dr/dx
            = {a} (A + A^T) x - {b} A^T u
        """,
        milestones=[
            Milestone("(A + A^T) x", f"{a} (A + A^T) x", name="the quadratic term's gradient"),
            Milestone("A^T u", f"{b} A^T u", f"-{b} A^T u", name="the linear term's gradient"),
        ],
    )
    symmetric = Mistake(
        "taken-as-symmetric", f"{2 * a} A x - {b} A u", "That holds only if $A$ is symmetric."
    )
    prompt = "Derive the gradient of $f$ with respect to $x$, as a column."
    return Question(
        statement,
        [Part(prompt, working, marks=4, mistakes=[symmetric])],
        hints=[
            "Take the two terms one at a time, and write each as a sum over entries.",
            r"In $\sum_i \sum_j x_i A_{ij} x_j$, the entry $x_k$ appears when $i = k$ and when "
            "$j = k$.",
        ],
        solution=r"""
            The product rule gives two terms, one for each appearance of $x$. The terms with $i = k$
            give row $k$ of $A$ times $x$, and those with $j = k$ give column $k$. The linear term
            is an inner product of $x$ with $A^\top u$, and that vector is its gradient.

            **Where marks are lost.** $2Ax$ is right only for a symmetric $A$. The row $u^\top A$
            must be transposed before it is added to a column, and its transpose is not $Au$.
        """,
    )
