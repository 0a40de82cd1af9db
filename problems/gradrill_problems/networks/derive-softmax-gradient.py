from gradrill_graders.answers import Milestone, Mistake, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the gradient of softmax cross-entropy",
    topic="networks",
    summary="Differentiate the cross-entropy through a softmax with a temperature.",
    minutes=8,
    kind="derive",
    source="Extends Cambridge 4F10 Tripos 2019, question 2",
    related=["code-softmax-ce", "derive-attention-gradient"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"T": rng.integers(2, 11), "y": rng.choice(["y", "t", "q"])}


@problem.ask
def ask(T: int, y: str) -> Question:
    statement = r"""
        A network turns its $K$ logits $z$ into probabilities $p$, at a temperature of <<T>>. The
        targets $<<y>>_k$ are not negative, and they sum to 1. The loss is $L$:

        $$S = \sum_j e^{z_j / <<T>>}, \qquad p_k = \frac{e^{z_k / <<T>>}}{S}, \qquad
        L = -\sum_k <<y>>_k \ln p_k.$$
    """
    working = Working(
        find="dL/dz",
        key=f"(p - {y})/{T}",
        symbols={"z": ["K"], y: Symbol(["K"], "distribution")},
        where={"S": f"sum_j exp(z_j/{T})", "p": f"exp(z/{T})/S", "L": f"-sum_k {y}_k ln(p_k)"},
        in_terms_of=["p", y],
        model=f"""
            L = -sum_k {y}_k (z_k/{T} - ln(S))
            = ln(S) - (sum_k {y}_k z_k)/{T}
            dS/dz_j = exp(z_j/{T})/{T}
            dL/dz_j = exp(z_j/{T})/({T} S) - {y}_j/{T}
            dL/dz = (p - {y})/{T}
        """,
        milestones=[
            Milestone(
                "dS/dz",
                "dp/dz",
                f"p/{T}",
                f"(δ_jk - p_k)/{T}",
                marks=2,
                name="differentiating the softmax or its denominator",
            )
        ],
    )
    cold = Mistake("chain-factor-lost", f"p - {y}", "The logits are divided by <<T>> first.")
    prompt = "Derive the gradient of $L$ with respect to $z$, in terms of $p$ and $<<y>>$."
    return Question(
        statement,
        [Part(prompt, working, marks=4, mistakes=[cold])],
        hints=[
            r"Expand $\ln p_k$ before you differentiate.",
            r"Every term then contains $\ln S$. What do its coefficients add up to?",
        ],
        solution=r"""
            Expanding the logarithm avoids the softmax's Jacobian, and $\ln S$ comes out of the sum
            because the targets add up to 1. The longer route finds
            $\partial p_k / \partial z_j = p_k (\delta_{jk} - p_j) / <<T>>$, multiplies it by
            $-<<y>>_k / p_k$, and sums over $k$.

            **Where marks are lost.** Each logit changes every probability, through $S$. Keeping
            only the term with $k = j$ gives a gradient whose entries do not sum to 0, as they must.
        """,
    )
