from gradrill_graders.answers import Milestone, Mistake, Working
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Derive: the threshold between two Gaussian classes",
    topic="classification",
    summary="Find where two classes with unequal priors are equally probable.",
    minutes=8,
    kind="derive",
    source="Extends the CS189 midterm review, part A",
    related=["bayes-posterior", "explain-generative"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    v, k = rng.choice(range(2, 10), size=2, replace=False)  # or swapping them would pass
    return {"v": v, "k": k}


@problem.ask
def ask(v: int, k: int) -> Question:
    statement = r"""
        A scalar $x$ is Gaussian with mean $a$ in class 0, and with mean $b \ne a$ in class 1. Its
        variance is <<v>> in both. Class 0 is <<k>> times as common as class 1. The log odds are

        $$R = \ln \frac{P(\text{class 1} \mid x)}{P(\text{class 0} \mid x)}.$$
    """
    odds = f"((x - a)^2 - (x - b)^2)/{2 * v} - ln({k})"
    working = Working(
        find="x",
        key=f"(a + b)/2 + {v} ln({k})/(b - a)",
        symbols={"x": "real", "a": "real", "b": "real"},
        where={"R": odds},
        solve=True,
        model=f"""
            R = ln(exp(-(x - b)^2/{2 * v})/({k} exp(-(x - a)^2/{2 * v})))
            = {odds}
            = (2 x (b - a) - (b^2 - a^2))/{2 * v} - ln({k})
            set this to zero
            2 x (b - a) = (b - a) (a + b) + {2 * v} ln({k})
            x = (a + b)/2 + {v} ln({k})/(b - a)
        """,
        milestones=[
            Milestone("R", "exp(R)", f"{odds} = 0", marks=2, name="Bayes' rule for the two classes")
        ],
    )
    midpoint = Mistake("prior-ignored", "(a + b)/2", "That is the threshold for equal priors.")
    prompt = (
        "Write $R$ in terms of $x$, and derive the $x$ at which the classes are equally likely."
    )
    return Question(
        statement,
        [Part(prompt, working, marks=4, mistakes=[midpoint])],
        hints=[
            "By Bayes' rule, the posterior odds are the ratio of the densities times "
            "the prior odds.",
            "Expand both squares. What happens to the terms in $x^2$?",
        ],
        solution=r"""
            The evidence $p(x)$ cancels from the ratio. As the variances are equal, so do the
            Gaussians' normalisers and the terms in $x^2$, which leaves $R$ linear in $x$. The
            threshold is the midpoint of the means, moved towards the rarer class.

            **Where marks are lost.** The prior odds of class 1 are $1/<<k>>$, so their logarithm is
            negative. The variance is <<v>> already, and must not be squared again.
        """,
    )
