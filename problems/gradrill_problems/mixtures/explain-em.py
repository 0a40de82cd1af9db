from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: what EM does and does not promise",
    topic="mixtures",
    summary="Describe the two steps, and choose between runs that end in different places.",
    minutes=8,
    kind="concept",
    source="Extends Cambridge 4F10 Tripos 2019, question 3",
    related=["mixture-responsibilities", "code-em-step"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "M": rng.integers(3, 7),
        "n": rng.choice([100, 200, 250]),
        "gap": rng.integers(8, 30),
    }


@problem.ask
def ask(M: int, n: int, gap: int) -> Question:
    statement = """
        A mixture of <<M>> Gaussians, each with its own mean, variance and weight, is fitted by EM
        to <<n>> distinct numbers. Runs A and B converge, to log-likelihoods of $<<A>>$ and
        $<<B>>$. In run C the log-likelihood passes both and keeps rising, while one component's
        weight settles at $1/<<n>>$.
    """
    model = r"""
        The E-step uses Bayes' rule and the current parameters to find each component's
        responsibility for each point. The M-step holds those fixed, and sets each component's mean
        and variance to the responsibility-weighted ones, and its weight to its share of the points.

        That maximises a lower bound which touches the log-likelihood at the current parameters, so
        the log-likelihood cannot fall. It is not concave, though, and A and B have started in the
        basins of different local maxima.

        In C, one component has settled on a single point. As its variance shrinks to 0, its density
        there grows without bound, while the other <<rest>> components explain the remaining points.
        That fit is useless for new data. I would keep B, at $<<B>>$, and prevent such a collapse
        with a floor or a prior on the variances.
    """
    scheme = [
        Point("The E-step finds the posterior over components for each point."),
        Point("The M-step refits the parameters, weighting the points by those posteriors."),
        Point("The likelihood never falls, since EM raises a lower bound that touches it."),
        Point("A and B are different local maxima, reached from different starts."),
        Point("In C a component has collapsed on one point, where the likelihood is unbounded."),
        Point("Keeps B, at $<<B>>$, and gives a remedy such as a floor on the variances."),
    ]
    prompt = """
        Describe an iteration of EM, and say what it guarantees and why. Account for the three runs.
        Which would you keep, and how would you prevent what happened in C?
    """
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=6)],
        hints=[
            "How many points does a component of weight $1/<<n>>$ account for?",
            "What is the maximum-likelihood variance of that many points?",
        ],
        solution=r"""
            A component centred on a point gives it the density $1 / (\sigma \sqrt{2\pi})$, which
            has no upper bound. The best fit is therefore the best *local* maximum.

            **Where marks are lost.** Reciting the two steps earns two marks of the six. The others
            are for using them. Choosing C for its likelihood is the trap.
        """,
        values={"A": -2 * n - gap, "B": -2 * n, "rest": M - 1},
    )
