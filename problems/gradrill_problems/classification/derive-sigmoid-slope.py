from gradrill_graders.answers import Expression, Milestone, Mistake, Working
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
    statement = "A logistic model turns the score $z$ into the probability $p = 1 / (1 + e^{-z})$."
    working = Working(
        find="dp/dz",
        key="p (1 - p)",
        symbols={"z": "real"},
        where={"p": "1/(1 + exp(-z))"},
        show_that=True,
        in_terms_of=["p"],
        model="""
            let u = 1 + exp(-z)
            du/dz = -exp(-z)
            dp/dz = -u^(-2) du/dz
            = exp(-z)/(1 + exp(-z))^2
            1 - p = exp(-z)/(1 + exp(-z))
            dp/dz = (1/(1 + exp(-z))) (exp(-z)/(1 + exp(-z)))
            = p (1 - p)
        """,
        milestones=[
            Milestone("1 - p", "-exp(-z)", name="$1 - p$, or the slope of the denominator")
        ],
    )
    parts = [
        Part(r"From that definition, show that $\dfrac{dp}{dz} = p (1 - p)$.", working, marks=3),
        Part(
            r"The input $x$ has the score $z = <<a>> x - <<b>>$. Write $dp/dx$ in terms of $p$.",
            Expression(f"{a} p (1 - p)", {"p": "probability"}, called="dp/dx"),
            mistakes=[Mistake("inner-slope-lost", "p (1 - p)", "Multiply by $dz/dx$.")],
        ),
    ]
    return Question(
        statement,
        parts,
        hints=[
            "Write $p$ as $(1 + e^{-z})^{-1}$, and use the chain rule.",
            "Work out $1 - p$ as one fraction, and look for it in your derivative.",
        ],
        solution=r"""
            The chain rule has two factors: $-(1 + e^{-z})^{-2}$ from the power, and $-e^{-z}$ from
            the exponential. Another route is to differentiate $\ln p = -\ln(1 + e^{-z})$, which
            gives $(dp/dz)/p = 1 - p$. For $dp/dx$ there is a third factor, $dz/dx = <<a>>$.

            **Where marks are lost.** There are two minus signs, and they cancel. When the result is
            printed, the marks are for the steps, so show where $1 - p$ comes from.
        """,
    )
