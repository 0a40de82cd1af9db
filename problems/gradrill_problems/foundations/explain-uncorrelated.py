from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: uncorrelated but not independent",
    topic="foundations",
    summary="Say why two Gaussian variables with no covariance can still depend on each other.",
    minutes=7,
    kind="concept",
    source="Extends the CS189 midterm review, part A",
    related=["gaussian-marginal-vs-joint", "expectation-variance"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"variance": rng.integers(2, 10), "c": rng.integers(2, 7)}


@problem.ask
def ask(variance: int, c: int) -> Question:
    statement = r"""
        Let $X \sim N(0, <<variance>>)$, where <<variance>> is the variance. A fair coin, which is
        independent of $X$, sets $S$ to $1$ or $-1$, and $Y = <<c>> S X$. A colleague says: "$X$ and
        $Y$ are both Gaussian and their covariance is zero, so they are independent."
    """
    model = r"""
        Both premises hold. $X$ is symmetric about 0, so whichever way the coin falls,
        $Y \sim N(0, <<spread>>)$. Both means are 0, so the covariance is
        $E[XY] = <<c>> \, E[S] \, E[X^2] = 0$, as $E[S] = 0$.

        The conclusion is false. Since $|Y| = <<c>> |X|$, knowing $X$ leaves only two values for
        $Y$. Zero covariance implies independence when the variables are *jointly* Gaussian, which
        means that every linear combination of them is Gaussian. Here $Y - <<c>> X$ is exactly 0
        half of the time and is not 0 otherwise, which no Gaussian does.
    """
    scheme = [
        Point(r"Shows by the symmetry of $X$ that $Y \sim N(0, <<spread>>)$."),
        Point("Shows that the covariance is 0, using $E[S] = 0$ and the independence of $S$."),
        Point("Shows that they are dependent, for example because $|Y| = <<c>> |X|$."),
        Point("Says that the argument needs the pair to be jointly Gaussian."),
        Point(
            "Shows that it is not: $Y - <<c>> X$ is 0 half of the time, or the pair lies on two "
            "crossing lines."
        ),
    ]
    prompt = "Check each of the colleague's three claims, and explain where the argument fails."
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=5)],
        hints=[
            "Sketch where the points $(X, Y)$ can lie. What does $X$ tell you about $Y$?",
            "Recall the exact conditions under which zero covariance implies independence.",
        ],
        solution="""
            Covariance measures only the linear part of a relationship. Here the points lie on two
            lines, of slopes $<<c>>$ and $-<<c>>$, whose contributions cancel.

            **Where marks are lost.** A common answer is that $Y$ cannot be Gaussian, because of
            the coin. It is: Gaussian marginals do not make a joint Gaussian. Another is to say
            "uncorrelated does not mean independent" without showing the dependence in this case.
        """,
        values={"spread": c**2 * variance},
    )
