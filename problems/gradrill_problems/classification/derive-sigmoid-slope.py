from gradrill_graders.answers import Milestone, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the slope of a sigmoid",
    topic="classification",
    summary="Show that a logistic model's slope can be written with its own output.",
    minutes=5,
    difficulty="easy",
    kind="derive",
    source="CS189 midterm review, part A",
    related=["sigmoid-derivative", "tripos-q1-written"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 8), "b": rng.integers(1, 8)}


@problem.ask
def ask(a: int, b: int) -> Question:
    statement = r"""
        A logistic model gives the input $x$ the probability $p = 1 / (1 + e^{-z})$ of being in
        class 1, where $z = <<a>> x - <<b>>$.
    """
    working = Working(
        find="dp/dx",
        key=f"{a} p (1 - p)",
        symbols={"x": "real"},
        where={"z": f"{a} x - {b}", "p": "1/(1 + exp(-z))"},
        show_that=True,
        in_terms_of=["p"],
        model=f"""
            dp/dz = -(1 + exp(-z))^(-2) (-exp(-z))
            = exp(-z)/(1 + exp(-z))^2
            1 - p = exp(-z)/(1 + exp(-z))
            dp/dx = {a} exp(-z)/(1 + exp(-z))^2
            = {a} (1/(1 + exp(-z))) (exp(-z)/(1 + exp(-z)))
            = {a} p (1 - p)
        """,
        milestones=[
            Milestone(
                "dp/dz",
                f"{a} (1 - p)",
                f"-{a} exp(-z)",
                name="differentiating the sigmoid, its logarithm or its denominator",
            )
        ],
    )
    prompt = r"From that definition, show that $\dfrac{dp}{dx} = <<a>> \, p (1 - p)$."
    return Question(
        statement,
        [Part(prompt, working, marks=3)],
        hints=[
            "Write $p$ as $(1 + e^{-z})^{-1}$, and use the chain rule.",
            "Work out $1 - p$ as one fraction, and look for it in your derivative.",
        ],
        solution=r"""
            The chain rule has three factors: $-(1 + e^{-z})^{-2}$ from the power, $-e^{-z}$ from
            the exponential, and <<a>> from $z$. Another route is to differentiate
            $\ln p = -\ln(1 + e^{-z})$, which gives $p'/p = <<a>> (1 - p)$.

            **Where marks are lost.** There are two minus signs, and they cancel. When the result is
            printed, the marks are for the steps, so show where $1 - p$ comes from.
        """,
    )
