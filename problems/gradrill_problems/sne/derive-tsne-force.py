from gradrill_graders.answers import Milestone, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the force on a point in t-SNE",
    topic="sne",
    summary="Differentiate one point's loss, and find attraction and repulsion in it.",
    minutes=10,
    difficulty="hard",
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["tsne-q-kl", "code-tsne-kl", "explain-tsne-plot"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(1, 10), "C": rng.choice(["C", "L", "J"])}


@problem.ask
def ask(c: int, C: str) -> Question:
    statement = r"""
        A new point $y$ is added to a t-SNE plot whose $n$ points $x_j$ stay fixed. All are columns,
        and $X$ has the rows $x_j^\top$. The new point's neighbour probabilities $p_j$ in the data
        are given, and sum to 1. In the plot they are $q_j$, and the loss is $<<C>>$:

        $$w_j = \frac{1}{<<c>> + \|y - x_j\|^2}, \qquad Z = \sum_j w_j, \qquad
        q_j = \frac{w_j}{Z}, \qquad <<C>> = \sum_j p_j \ln \frac{p_j}{q_j}.$$
    """
    working = Working(
        find=f"d{C}/dy",
        key="2 sum_j (p_j - q_j) w_j (y - x_j)",
        symbols={"X": ["n", "d"], "y": ["d"], "p": Symbol(["n"], "distribution")},
        where={
            "w": f"1/({c} + norm(y - x_j)^2)",
            "Z": "sum_j w_j",
            "q": "w/Z",
            C: "sum_j p_j ln(p_j/q_j)",
        },
        show_that=True,
        model=f"""
            {C} = sum_j p_j ln(p_j) - sum_j p_j ln(w_j) + ln(Z)
            d{C}/dw_j = -p_j/w_j + 1/Z
            = -(p_j - q_j)/w_j
            dw_j/dy = -2 (y - x_j)/({c} + norm(y - x_j)^2)^2
            = -2 w_j^2 (y - x_j)
            d{C}/dy = sum_j ((p_j - q_j)/w_j) 2 w_j^2 (y - x_j)
            = 2 sum_j (p_j - q_j) w_j (y - x_j)
        """,
        milestones=[
            Milestone(
                "dw/dy", "dZ/dy", "dq/dy", "-2 w_j (y - x_j)", marks=2, name="the kernel's gradient"
            ),
            Milestone(
                f"d{C}/dw", "dZ/dy", "dq/dy", "-2 sum_j q_j w_j (y - x_j)", name="the part of $Z$"
            ),
        ],
    )
    prompt = r"Show that $\nabla_y <<C>> = 2 \sum_j (p_j - q_j) \, w_j \, (y - x_j)$."
    return Question(
        statement,
        [Part(prompt, working, marks=5)],
        hints=[
            r"Write $\ln q_j = \ln w_j - \ln Z$, and use the fact that the $p_j$ sum to 1.",
            "Find the gradient of $w_j$, and write it with $w_j$ itself.",
        ],
        solution=r"""
            Descending this gradient pulls $y$ towards each $x_j$ for which $p_j > q_j$, and pushes
            it away from the rest. The factor $w_j$ makes distant points' forces weak. Full t-SNE
            has 4 in place of 2, because each pair appears twice in its loss.

            **Where marks are lost.** $Z$ depends on $y$, and all the repulsion comes from it.
            There are two minus signs, one from $-\ln w_j$ and one from the reciprocal.
        """,
    )
