import numpy as np

from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "What a likelihood is",
    topic="regression",
    summary="Sort true from false claims about likelihoods, their logs and their maximisers.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="concept",
    related=["mle-derivation-order", "mle-closed-form", "map-vs-mle", "code-gaussian-mle"],
)

STATEMENTS = [
    true(
        r"In maximising $L$, only $\theta$ varies: the data are held fixed.",
        r"The formula is that of the data's density, but it is read as a function of $\theta$.",
    ),
    true(
        r"$L(\theta)$ is the product of the $n$ densities $p(x_i \mid \theta)$.",
        "The joint density of independent observations is the product of their own.",
    ),
    true(
        r"$\ln L$ always peaks at the same $\theta$ as $L$ does.",
        "The log is strictly increasing, so it keeps the order of any two likelihoods.",
    ),
    true(
        r"$L(\theta)$ can be greater than 1.",
        r"It is built from densities, not probabilities. A uniform on $[0, 0.1]$ has density 10.",
    ),
    true(
        r"The maximum-likelihood estimate of $e^\theta$ is $e^{\hat\theta}$.",
        "Relabelling the candidates does not change which of them fits the data best.",
    ),
    true(
        r"Shuffling the observations never changes $\hat\theta$.",
        "Every observation has the same density, and a product does not depend on order.",
    ),
    true(
        r"Counting every observation twice leaves $\hat\theta$ where it was.",
        "The likelihood is squared, which sharpens its peak but does not move it.",
    ),
    true(
        r"A single observation can make $L(\theta)$ zero, whatever the others are.",
        r"It does so when that $\theta$ gives it no density, as outside a uniform's interval.",
    ),
    false(
        r"$L$ is a probability density in $\theta$, so its integral over $\theta$ is 1.",
        r"It integrates to 1 over the data. Its area over $\theta$ can be anything, even infinite.",
        "likelihood-as-density",
    ),
    false(
        r"The greatest value of $\ln L$ equals the greatest value of $L$.",
        "The log keeps the place of the peak, but not its height.",
        "log-keeps-maximum",
    ),
    false(
        r"Averaged over repeated samples, $\hat\theta$ equals the true $\theta$.",
        "Maximum likelihood can be biased. Its estimate of a Gaussian's variance is low when the "
        "mean is fitted too.",
        "mle-unbiased",
    ),
    false(
        r"A $\theta$ at which $\ln L$ has zero slope is a maximum-likelihood estimate.",
        "It could be a minimum, or a peak that is not the highest.",
        "stationary-is-maximum",
    ),
    false(
        r"$\hat\theta$ can shift when our prior beliefs about $\theta$ change.",
        "The likelihood has no prior in it. That is what a MAP estimate adds.",
        "prior-in-mle",
    ),
    false(
        r"Minimising $-\frac1n \ln L$ can give a different estimate from minimising $-\ln L$.",
        "A positive factor changes the values of an objective, but not its minimiser.",
        "scale-moves-optimum",
    ),
    false(
        r"If $\theta$ is the distribution's mean, then $\hat\theta$ is the sample mean.",
        "That holds for a Gaussian, but a Laplace distribution's mean is estimated by the median.",
        "mle-is-sample-mean",
    ),
    false(
        r"If $L(\theta_1) = 2L(\theta_2)$, the posterior at $\theta_1$ is twice that at "
        r"$\theta_2$.",
        "The data are twice as likely. How likely each parameter is depends on the prior too.",
        "likelihood-as-posterior",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"n": rng.integers(3, 7), "mean": rng.choice([0.2, 0.25, 0.5])}  # for the illustration


@problem.ask
def ask(n: int, mean: float) -> Question:
    rate = np.linspace(0.25, 2.5, 80) / mean
    log_likelihood = n * (np.log(rate) - rate * mean)
    return Question(
        statement=r"""
            The observations $x_1, \dots, x_n$ are drawn independently from one density,
            $p(x \mid \theta)$, with a real parameter $\theta$. The likelihood is $L(\theta)$, and
            it has a single maximiser, $\hat\theta$.
        """,
        parts=[
            Part(
                "Which of these are true? A claim that something *can* happen needs one example. "
                "Any other claim must hold in every case that it covers.",
                Choice(STATEMENTS, many=True, show=6),
            )
        ],
        hints=[
            "Write out $L$ for two observations. Which symbols are known, and which are free?",
            "One counterexample sinks a general claim. Try a Gaussian, and a narrow uniform.",
        ],
        solution=r"""
            By independence, $L(\theta) = \prod_i p(x_i \mid \theta)$. It scores each $\theta$ by
            the density that it gives to the fixed data. It is not a distribution over $\theta$:
            that would take a prior and Bayes' rule.

            Any increasing function of $L$, such as its log, its square or a positive multiple,
            peaks at the same place, though at another height. A zero slope only marks a candidate
            for that peak, and nothing in the method makes $\hat\theta$ unbiased.

            The figures show $<<n>>$ exponential waiting times with mean $<<mean>>$, for which
            $L(\theta) = \theta^{<<n>>} e^{-<<total>>\theta}$.
        """,
        values={"total": "" if n * mean == 1 else n * mean},
        solution_figures=[
            plot.figure(
                f"The {name} against the rate θ, with one peak, at θ = {1 / mean:g}.",
                plot.curve(rate, height),
                x="θ",
                y=name,
            )
            for name, height in (
                ("likelihood", np.exp(log_likelihood)),
                ("log-likelihood", log_likelihood),
            )
        ],
    )
