from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: what a prior does for regression",
    topic="regression",
    summary="Say why least squares fails with too few points, and how a Gaussian prior mends it.",
    minutes=8,
    kind="concept",
    source="Extends the CS189 midterm review, part A",
    related=["map-ridge", "map-vs-mle"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "n": rng.choice([20, 30, 40, 50]),
        "d": rng.choice([100, 200, 500]),
        "sigma": rng.choice([2, 3, 4]),
        "tau": rng.choice([0.1, 0.5]),
    }


@problem.ask
def ask(n: int, d: int, sigma: int, tau: float) -> Question:
    statement = r"""
        A linear model $y = Xw + \varepsilon$ has $<<d>>$ weights, and is fitted to $<<n>>$ points
        whose inputs are linearly independent. The noise is independent and Gaussian, with standard
        deviation $<<sigma>>$. You may give the weights independent Gaussian priors, with mean 0
        and standard deviation $<<tau>>$.
    """
    model = r"""
        Maximum likelihood is least squares. $X$ has rank <<n>>, so the
        $<<d>> \times <<d>>$ matrix $X^\top X$ is singular, and a whole family of weights, of
        dimension <<free>>, is equally likely. All of them fit the training points exactly, noise
        included, and they disagree about new points.

        MAP maximises the likelihood times the prior. Taking logarithms, it minimises
        $\|y - Xw\|^2 + \lambda \|w\|^2$, with $\lambda = \sigma^2 / \tau^2 = <<ratio>>$. The matrix
        $X^\top X + \lambda I$ is positive definite, so there is one solution. It is pulled towards
        0, which adds bias but lowers the variance. With more data, the squared error gains terms
        while the penalty does not, so the MAP estimate approaches the maximum-likelihood one.
    """
    scheme = [
        Point(r"With <<n>> points and <<d>> weights, $X^\top X$ is singular: there is no one MLE."),
        Point("The MLEs fit the noise exactly, and so predict badly."),
        Point("MAP maximises likelihood times prior, which adds a squared penalty on the weights."),
        Point(
            r"The penalty is $<<ratio>> \|w\|^2$ beside $\|y - Xw\|^2$, or an equivalent, such as "
            r"$<<alone>> \|w\|^2$ beside minus the log-likelihood."
        ),
        Point("The solution is then unique and is shrunk to 0, trading variance for bias."),
        Point("The prior's effect fades as data are added, because the likelihood outweighs it."),
    ]
    prompt = """
        Explain what goes wrong with maximum likelihood here, and how the MAP estimate differs.
        Give the strength of the penalty, and say what happens as many more points are collected.
    """
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=6)],
        hints=[
            "Count the equations and the unknowns in $Xw = y$.",
            "Write down minus the logarithm of the likelihood times the prior.",
        ],
        solution=r"""
            Minus the log posterior is $\|y - Xw\|^2 / (2\sigma^2) + \|w\|^2 / (2\tau^2)$ and a
            constant. Multiplying by $2\sigma^2$ gives $\lambda = <<sigma>>^2 / <<tau>>^2$.

            **Where marks are lost.** "It overfits" earns one mark at most, without the reason. The
            ratio is often inverted or left unsquared: a narrower prior must mean a larger penalty.
        """,
        values={"free": d - n, "ratio": sigma**2 / tau**2, "alone": 1 / (2 * tau**2)},
    )
