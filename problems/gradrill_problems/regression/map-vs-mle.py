import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "MAP against maximum likelihood",
    topic="regression",
    summary="Say what a prior changes, what it does not, and which terms can be dropped.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="concept",
    related=["likelihood-facts", "map-ridge", "prior-from-penalty", "code-ridge-map"],
)

STATEMENTS = [
    true(
        r"The MAP estimate maximises $p(D \mid \theta)\,p(\theta)$.",
        r"By Bayes' rule, that is the posterior times a number with no $\theta$ in it.",
    ),
    true(
        "To find the MAP estimate, the prior need only be known up to a constant factor.",
        "Its normaliser adds a constant to the log posterior, which does not move the peak.",
    ),
    true(
        "If the prior is flat over all the allowed values, the two estimates always agree.",
        "The posterior is then proportional to the likelihood.",
    ),
    true(
        "The MAP estimate never lies where the prior density is zero.",
        "The posterior is zero there too, whatever the data say.",
    ),
    true(
        "The likelihood at the MAP estimate is at most the likelihood at the MLE.",
        "Nothing beats the MLE on likelihood. MAP gives up some fit to please the prior.",
    ),
    true(
        "For a Gaussian mean with a Gaussian prior, more data give the prior less weight.",
        "The log-likelihood gains a term with each observation, and the log prior stays one term.",
    ),
    true(
        "A coin that has shown only heads can have a MAP chance of heads below 1.",
        r"The MLE is 1, but a prior such as $6\theta(1 - \theta)$ pulls the estimate inside.",
    ),
    true(
        r"The MAP estimate of $\ln\theta$ can differ from the log of the MAP estimate of $\theta$.",
        "A change of variable multiplies a density by a Jacobian, which can move its peak.",
    ),
    false(
        "Leaving the evidence $p(D)$ out of the posterior can change the MAP estimate.",
        r"It is the same for every $\theta$, so it scales the posterior without moving its peak.",
        "evidence-needed",
    ),
    false(
        "The MAP estimate is the mean of the posterior distribution.",
        "It is the mode. The two agree for a Gaussian posterior, but a skew can part them.",
        "map-is-posterior-mean",
    ),
    false(
        "Widening a Gaussian prior pulls the MAP estimate harder towards the prior's mean.",
        "A wider prior says less. It is a narrow one that pulls hard.",
        "ratio-inverted",
    ),
    false(
        "The MAP estimate can, by itself, tell you how uncertain the parameter is.",
        "Like the MLE it is one point. The uncertainty is in the posterior's spread.",
        "map-is-distribution",
    ),
    false(
        r"The MAP estimate is at least as close to the true $\theta$ as the MLE is.",
        "A prior that is centred in the wrong place pulls the estimate away from the truth.",
        "map-always-better",
    ),
    false(
        r"The log posterior counts $\ln p(\theta)$ once for each independent observation.",
        r"There is one $\theta$, drawn once, so its prior is counted once.",
        "prior-per-observation",
    ),
    false(
        "Whatever the prior, the MAP estimate is no further from zero than the MLE is.",
        "The pull is towards the values that the prior favours, which may be far from zero.",
        "prior-mean-lost",
    ),
    false(
        "If the MLE is unbiased, then so is the MAP estimate from the same data.",
        "Shrinking a sample mean towards a prior mean adds bias, in return for less variance.",
        "map-unbiased",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"heads": rng.integers(5, 9), "tails": rng.integers(0, 2)}  # for the illustration


@problem.ask
def ask(heads: int, tails: int) -> Question:
    theta = np.linspace(0, 1, 101)
    prior, likelihood = theta**2 * (1 - theta) ** 2, theta**heads * (1 - theta) ** tails
    curves = {"posterior": prior * likelihood, "likelihood": likelihood, "prior": prior}
    return Question(
        statement=r"""
            A model gives the data $D$ a likelihood $p(D \mid \theta)$, and its parameter has a
            prior density $p(\theta)$. Compare the maximum-likelihood estimate (MLE) with the
            maximum a posteriori (MAP) estimate. Assume that each exists and is unique.
        """,
        parts=[
            Part(
                "Which of these are true? A claim that something *can* happen needs one example. "
                "Any other claim must hold in every case that it covers.",
                Choice(STATEMENTS, many=True, show=6),
            )
        ],
        hints=[
            r"Write Bayes' rule for $p(\theta \mid D)$ and take logs. Which terms hold $\theta$?",
            "Test each claim on a coin: first with a mild prior, then with a strong, wrong one.",
        ],
        solution=r"""
            Bayes' rule gives

            $$\ln p(\theta \mid D) = \ln p(D \mid \theta) + \ln p(\theta) - \ln p(D).$$

            The MLE maximises the first term on the right, and MAP the whole. The evidence and the
            prior's normaliser are constants, so they drop out, and so does a flat prior. The first
            term grows with the data while the second does not. MAP is the posterior's mode: one
            point, pulled towards what the prior favours, for better or worse.

            In the figure, a coin shows heads in $<<heads>>$ of $<<tosses>>$ tosses, and the prior
            is proportional to $\theta^2(1 - \theta)^2$. The MLE is $<<heads>>/<<tosses>>$, and the
            MAP estimate is $(<<heads>> + 2)/(<<tosses>> + 4)$.
        """,
        values={"tosses": heads + tails},
        solution_figures=[
            plot.figure(
                "The prior peaks at one half, the likelihood at or near 1, and the posterior "
                "between them.",
                *(
                    plot.curve(theta, height / height.max(), name, dashed=name != "posterior")
                    for name, height in curves.items()
                ),
                x="θ, the chance of heads",
                y="height, relative to the peak",
            )
        ],
    )
