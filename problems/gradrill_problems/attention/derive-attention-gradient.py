from gradrill_graders.answers import Milestone, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: how a query moves attention",
    topic="attention",
    summary="Differentiate an attention output with respect to its query.",
    minutes=10,
    difficulty="hard",
    kind="derive",
    source="Extends the CS189 midterm review, part B",
    related=["attention-by-hand", "explain-attention-scaling", "derive-softmax-gradient"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"c": rng.integers(2, 11), "h": rng.choice(["h", "y", "f"])}


@problem.ask
def ask(c: int, h: str) -> Question:
    statement = r"""
        A query $q$ attends to $n$ keys $k_j$, which are columns of length $d$. The matrix $K$ has
        the rows $k_j^\top$. Each key has a scalar value $v_j$, and the output is $<<h>>$:

        $$s_j = \frac{k_j^\top q}{<<c>>}, \qquad Z = \sum_j e^{s_j}, \qquad
        a_j = \frac{e^{s_j}}{Z}, \qquad <<h>> = \sum_j a_j v_j.$$
    """
    working = Working(
        find=f"d{h}/dq",
        key=f"(1/{c}) sum_j a_j (v_j - {h}) k_j",
        symbols={"K": Symbol(["n", "d"], rows="k"), "q": ["d"], "v": ["n"]},
        where={"s": f"K q/{c}", "Z": "sum_j exp(s_j)", "a": "exp(s)/Z", h: "sum_j a_j v_j"},
        show_that=True,
        model=f"""
            dZ/ds_j = exp(s_j)
            da_i/ds_j = δ_ij exp(s_i)/Z - exp(s_i) exp(s_j)/Z^2
            = a_i (δ_ij - a_j)
            d{h}/ds_j = sum_i v_i a_i (δ_ij - a_j)
            = a_j (v_j - {h})
            ds_j/dq = k_j/{c}
            d{h}/dq = (1/{c}) sum_j a_j (v_j - {h}) k_j
        """,
        milestones=[
            Milestone(
                "da/ds", "da/dq", "dZ/dq", f"d{h}/ds", marks=2, name="differentiating the softmax"
            ),
            Milestone("ds/dq", "da/dq", "dZ/dq", name="differentiating the scores"),
        ],
    )
    prompt = r"Show that $\nabla_q <<h>> = \frac{1}{<<c>>} \sum_j a_j (v_j - <<h>>) k_j$."
    return Question(
        statement,
        [Part(prompt, working, marks=5)],
        hints=[
            "Find the derivative with respect to one score first. It changes every weight.",
            r"The quotient rule gives $\partial a_i / \partial s_j$. Write $\delta_{ij}$ for the "
            "term that is there only when $i = j$.",
        ],
        solution=r"""
            Raising a score moves weight to that key from all the keys, so the output moves towards
            that key's value. The query then collects a term from each score. You can also apply the
            quotient rule once, to $<<h>> = \sum_j e^{s_j} v_j / Z$.

            **Where marks are lost.** Treating $Z$ as a constant loses the $-<<h>>$. As a check, if
            all the values are equal then the query cannot matter, and the gradient must be 0.
        """,
    )
