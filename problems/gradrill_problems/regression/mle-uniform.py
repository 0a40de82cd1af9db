from fractions import Fraction

import numpy as np

from gradrill_graders.answers import Choice, Mistake, Number, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot

problem = Problem(
    "Maximum likelihood for a uniform distribution",
    topic="regression",
    summary="Estimate the ends of an interval where calculus is no help, and find the bias.",
    minutes=8,
    source="CS189 midterm review, part A",
    kind="by-hand",
    related=["mle-closed-form", "likelihood-facts", "mle-derivation-order"],
)

STATEMENTS = [
    true(
        r"$\hat b$ is biased: on average it is below $b$.",
        "No observation can exceed $b$, and the largest almost surely falls short of it.",
    ),
    true(
        "Removing any point but the two outermost leaves both estimates as they were.",
        "The inner points change the height of the likelihood, but not the place of its peak.",
    ),
    true(
        r"Adding 5 to every observation adds 5 to both $\hat a$ and $\hat b$.",
        "The likelihood of each interval passes to the same interval, moved along by 5.",
    ),
    true(
        r"The fitted midpoint, $(\hat a + \hat b)/2$, is unbiased.",
        "By symmetry, the two ends' biases are equal and opposite.",
    ),
    false(
        r"The fitted uniform has the same variance as the sample, dividing by $n$.",
        "That is how a Gaussian is fitted. Here the likelihood does not depend on the variance.",
        "moments-matched",
    ),
    false(
        r"$\hat a$ is unbiased: on average it equals $a$.",
        "It can miss on one side only, so its errors cannot cancel.",
        "mle-unbiased",
    ),
    false(
        "A new point from the same distribution lies in the fitted interval with probability 1.",
        "It falls outside whenever it is the smallest or the largest point so far.",
        "interval-covers-all",
    ),
    false(
        r"The fitted width, $\hat b - \hat a$, is on average too large.",
        "The fitted interval goes no further than the data, which all lie in the true one.",
        "bias-sign",
    ),
    false(
        r"The bias of $\hat b$ stays the same as the sample grows.",
        "More points leave smaller gaps, including the gap at each end.",
        "bias-is-permanent",
    ),
    false(
        r"The likelihood has zero slope in $b$ at $\hat b$.",
        "It jumps up from zero there, and then falls. Its peak is not a stationary point.",
        "maximum-is-stationary",
    ),
    false(
        r"The fitted midpoint, $(\hat a + \hat b)/2$, is the sample mean.",
        "The fit ignores where the inner points lie, and the mean does not.",
        "mle-is-sample-mean",
    ),
    false(
        r"One more observation can make $\hat b$ smaller.",
        "The interval must still hold all the earlier points, so it can only grow.",
        "interval-shrinks",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    start = rng.integers(-6, 7)
    sample = start + rng.choice(14, rng.integers(4, 7), replace=False)
    # The bias is asked of another interval, so that its ends say nothing of the sample's.
    a = rng.integers(1, 10)
    return {
        "sample": sample,
        "a": a,
        "b": a + rng.choice([4, 6, 8, 10, 12, 15]),
        "size": rng.choice([3, 4, 5, 7, 9]),
        "end": rng.choice(["a", "b"]),
    }


@problem.ask
def ask(sample: list[int], a: int, b: int, size: int, end: str) -> Question:
    n, low, high, mean = len(sample), min(sample), max(sample), float(np.mean(sample))
    inwards = 1 if end == "a" else -1
    bias = Fraction(inwards * (b - a), size + 1)

    def slips(outwards: int, extreme: int) -> list[Mistake]:
        return [
            Mistake(
                "moments-matched",
                mean + outwards * np.sqrt(3 * np.var(sample)),
                "That matches the mean and the variance, which is not maximum likelihood.",
            ),
            Mistake(
                "bias-corrected",
                extreme + outwards * (high - low) / (n - 1),
                "That is the unbiased estimate. A wider interval has a lower likelihood.",
            ),
        ]

    lower = Part(
        r"What is $\hat a$?",
        Number(low, called="a"),
        mistakes=slips(-1, low),
        hints=["Do not differentiate. What happens to the likelihood as $a$ rises?"],
        solution=r"""
            The likelihood is $(b - a)^{-<<n>>}$ if $[a, b]$ holds every point, and 0 otherwise. It
            rises with $a$ until $a$ passes a point. So $\hat a = <<low>>$, the minimum.

            **Where marks are lost.** The maximum is at an edge, where the derivative is not zero.
        """,
    )
    upper = Part(
        r"What is $\hat b$?",
        Number(high, called="b"),
        mistakes=[
            *slips(1, high),
            Mistake(
                "twice-the-mean",
                2 * mean,
                "Twice the mean matches the mean of a uniform that starts at 0. It does not "
                "maximise the likelihood.",
            ),
        ],
        hints=["How far can $b$ fall before the likelihood becomes 0?"],
        solution=r"""
            The likelihood rises as $b$ falls, until a point is left outside. So
            $\hat b = <<high>>$, the maximum.

            **Where marks are lost.** Leaving room beyond the largest point may be sensible, but it
            lowers the likelihood.
        """,
    )
    height = Part(
        "What is the natural log of the sample's likelihood at those estimates?",
        Number(-n * np.log(high - low), called=["ln L", "log-likelihood"]),
        uses=[lower, upper],
        carry=lambda start, stop: Number(-n * np.log(stop - start)) if stop > start else None,
        mistakes=[
            Mistake("n-lost", -np.log(high - low), "Each observation brings a factor."),
            Mistake(
                "densities-summed",
                np.log(n / (high - low)),
                "The densities of independent observations are multiplied, not added.",
            ),
        ],
        hints=["Each point has the same density."],
        solution=r"""
            Each of the <<n>> points has the density $1/<<width>>$. These multiply, so the
            log-likelihood is $-<<n>> \ln <<width>>$.

            **Where marks are lost.** There is one factor for each point.
        """,
    )
    claim = Part(
        "Which is true of these estimators in general?",
        Choice(STATEMENTS, show=4),
        hints=["Can an estimate ever lie outside the true interval?"],
        solution="""
            The estimates depend only on the two outermost points. Both lie inside the true
            interval, so both are biased inwards, by equal amounts that shrink as the sample grows.

            **Where marks are lost.** A maximum-likelihood estimate need not be unbiased.
        """,
    )
    amount = Part(
        r"""
        Other samples, each of $<<size>>$ points, are drawn with $[a, b] = [<<a>>, <<b>>]$.
        What is $\mathbb E[\hat <<end>>] - <<end>>$ over those samples?
        """,
        Number(float(bias), called="bias"),
        marks=2,
        mistakes=[
            Mistake("mle-unbiased", 0, "The estimate can miss on one side only."),
            Mistake(
                "bias-sign", float(-bias), "Does the estimate lie inside the interval, or outside?"
            ),
            Mistake(
                "gaps-miscounted",
                inwards * (b - a) / size,
                "Count the gaps that the points leave in the interval, with those at both ends.",
            ),
            Mistake(
                "mean-for-bias",
                float((a if end == "a" else b) + bias),
                "That is the estimate's mean. Subtract the true value.",
            ),
        ],
        hints=[
            "Uniform points cut their interval into gaps, which all have the same expected length."
        ],
        solution=r"""
            A sample of $<<size>>$ points cuts $[<<a>>, <<b>>]$ into $<<gaps>>$ gaps with the same
            expected length. The error in $\hat <<end>>$ is the gap at that end, and it points
            inwards. So $\mathbb E[\hat <<end>>] - <<end>> = <<bias>>$.

            **Where marks are lost.** There is one more gap than there are points, and the bias has
            a sign.
        """,
    )

    ends = np.linspace(high, high + 0.6 * (high - low), 40)
    relative = ((high - low) / (ends - low)) ** n
    return Question(
        statement=r"""
            The sample $<<listed>>$ is drawn independently from the uniform distribution on
            $[a, b]$, whose density is $1/(b - a)$ for $a \le x \le b$, and 0 elsewhere. Both ends
            are unknown, and their maximum-likelihood estimates are $\hat a$ and $\hat b$.
        """,
        parts=[lower, upper, height, claim, amount],
        hints=["Write down the likelihood. What is it if some point lies outside $[a, b]$?"],
        solution="""
            The best interval is the narrowest that holds every point, so it is always a little too
            narrow.
        """,
        values={
            "listed": tuple(sample),
            "n": n,
            "low": low,
            "high": high,
            "width": high - low,
            "gaps": size + 1,
            "bias": bias,
        },
        solution_figures=[
            plot.figure(
                "With a at its estimate, the likelihood is zero until b reaches the largest point, "
                "<<high>>. There it jumps to its peak, and then it decays.",
                plot.curve([low, high, *ends], [0, 0, *relative], "likelihood"),
                plot.points(np.c_[sample, np.zeros(n)], "sample"),
                x="b, with a at its estimate",
                y="likelihood, relative to its peak",
            )
        ],
    )
