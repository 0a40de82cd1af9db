from gradrill_graders.answers import Milestone, Symbol, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: a maximum-likelihood estimate",
    topic="regression",
    summary="Go from a density to its log-likelihood, and on to the estimate.",
    minutes=7,
    kind="derive",
    source="Extends the CS189 midterm review, part A",
    related=["mle-closed-form", "mle-derivation-order"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "family": rng.choice(["Weibull", "Lomax"]),
        "k": rng.integers(2, 6),
        "r": rng.choice(["theta", "lambda", "beta"]),
    }


@problem.ask
def ask(family: str, k: int, r: str) -> Question:
    statement = r"""
        The lifetimes $x_1, \dots, x_n$ are independent. Each has the <<family>> density

        $$p(x) = <<density>>, \qquad x > 0,$$

        where $<<rate>> > 0$ is unknown. Let $L$ be the log-likelihood of the whole sample.
    """
    # In both families, ln p(x_i) is ln r - r * statistic + rest.
    if family == "Weibull":
        density = rf"\frac{{{k} \{r}}}{{x}} \, x^{k} \exp(-\{r} x^{k})"
        statistic, rest = f"x_i^{k}", f"ln({k} x_i^{k}/x_i)"
    else:
        density = rf"\frac{{\{r}}}{{x + {k}}} \Bigl( 1 + \frac{{x}}{{{k}}} \Bigr)^{{-\{r}}}"
        statistic, rest = f"ln(1 + x_i/{k})", f"ln(1/(x_i + {k}))"
    likelihood = f"sum_i (ln({r}) - {r} {statistic} + {rest})"
    working = Working(
        find=r,
        key=f"n/(sum_i {statistic})",
        symbols={"x": Symbol(["n"], "positive"), r: "positive"},
        where={"L": likelihood},
        solve=True,
        model=f"""
            L = {likelihood}
            = n ln({r}) - {r} (sum_i {statistic}) + sum_i {rest}
            dL/d{r} = n/{r} - sum_i {statistic}
            set this to zero
            n/{r} = sum_i {statistic}
            {r} = n/(sum_i {statistic})
        """,
        milestones=[
            Milestone("L", "exp(L)", name="the likelihood"),
            Milestone(f"dL/d{r}", f"n/{r} = sum_i {statistic}", name="the condition for a maximum"),
        ],
    )
    prompt = "Write down $L$, and derive the maximum-likelihood estimate of $<<rate>>$."
    return Question(
        statement,
        [Part(prompt, working, marks=4)],
        hints=[
            "Independent densities multiply, so their logarithms add.",
            "Sort the terms of $L$ by how they depend on $<<rate>>$. Some do not at all.",
        ],
        solution=r"""
            The logarithm is increasing, so $L$ has its maximum where the likelihood does. Its
            second derivative is $-n / <<rate>>^2$, which is negative, so the stationary point is
            that maximum.

            **Where marks are lost.** The term $\ln <<rate>>$ appears once for each point, which
            makes $n \ln <<rate>>$. A sum of powers or logarithms is not the power or logarithm of
            the sum, so the answer cannot be written with the sample mean.
        """,
        values={"density": density, "rate": f"\\{r}"},
    )
