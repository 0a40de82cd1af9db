import numpy as np

from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question, plot
from gradrill_graders.references.pca import directions_needed

problem = Problem(
    "Explained variance",
    topic="pca",
    summary="Turn eigenvalues or singular values into shares, and decide how many to keep.",
    minutes=6,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="by-hand",
    related=["pca-svd-facts", "pca-by-hand", "code-pca"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    singular = rng.random() < 0.5
    while True:
        sample = 1 + rng.permutation(12 if singular else 30)[: rng.integers(5, 7)]
        given = np.sort(sample)[::-1]
        scatter = given**2 if singular else given
        percent = rng.choice([70, 75, 80, 85, 90, 95])
        k = directions_needed(scatter, percent / 100)
        # The total is round, no running share is near the target, and not squaring matters.
        clear = np.abs(100 * scatter.cumsum() / scatter.sum() - percent).min() > 1
        telling = not singular or directions_needed(given, percent / 100) != k
        if scatter.sum() % 10 == 0 and clear and telling and 1 < k < len(given):
            break
    alone, together = rng.permutation([2, 3])
    return {
        "singular": singular,
        "given": given,
        "n": rng.choice([10, 20, 50]),
        "alone": alone,
        "together": together,
        "percent": percent,
    }


@problem.ask
def ask(
    singular: bool, given: list[int], n: int, alone: int, together: int, percent: int
) -> Question:
    listed = np.array(given)
    variances = listed**2 / n if singular else listed
    total = variances.sum()
    shares = variances / total
    running, k = shares.cumsum(), directions_needed(variances, percent / 100)

    # Each form has its own slip: singular values are left unsquared, or eigenvalues are squared.
    if singular:
        slip, why = "singular-values-unsquared", "Variance goes with the squared singular values."
        wrong = listed
        totals = [
            Mistake(slip, listed.sum() / n, why),
            Mistake(slip, listed.sum(), why),
            Mistake("not-averaged", total * n, "That is the total scatter. Divide it by $n$."),
            Mistake("n-minus-one", total * n / (n - 1), "Here $C$ divides by $n$, not $n - 1$."),
        ]
    else:
        slip, why = "eigenvalues-squared", "The eigenvalues of $C$ are variances already."
        wrong = listed**2
        totals = [
            Mistake(slip, wrong.sum(), why),
            Mistake("averaged-twice", total / n, "$C$ has been divided by $n$ already."),
        ]
    wrong_shares = wrong / wrong.sum()

    whole = Part(
        "What is the total variance, summed over all the features?",
        Number(total, called=["total", "total variance"]),
        mistakes=totals,
        hints=["First write down the variance along each direction. Is that what you were given?"],
        solution="""
            The variance along a direction is its eigenvalue<<conversion>>. These are
            $<<variances>>$, and their sum, the trace of $C$, is $<<total>>$.

            **Where marks are lost.** Eigenvalues of $C$ are variances already. Singular values must
            be squared, and divided by $n$.
        """,
    )
    single = Part(
        "What share of it lies along direction $<<alone>>$ alone?",
        Number(shares[alone - 1], called=["share", "fraction"]),
        mistakes=[
            Mistake(slip, wrong_shares[alone - 1], why),
            Mistake("cumulative-shares", running[alone - 1], "That includes earlier directions."),
        ],
        uses=[whole],
        carry=lambda own: Number(variances[alone - 1] / own) if own > variances[0] else None,
        hints=["Divide that direction's variance by the total."],
        solution="""
            The variances are $<<variances>>$. Direction $<<alone>>$ has a share of
            $<<one>> / <<total>> = <<share>>$.

            **Where marks are lost.** Leave out the earlier directions.
        """,
    )
    kept = Part(
        "What share is explained by the first $<<together>>$ directions together?",
        Number(running[together - 1], called=["share", "fraction"]),
        mistakes=[
            Mistake(slip, wrong_shares[:together].sum(), why),
            Mistake(
                "not-cumulative",
                shares[together - 1],
                "That is the share of the last of them. Add those of the directions before it.",
            ),
            Mistake("share-lost", 1 - running[together - 1], "That is the share left out."),
        ],
        uses=[whole],
        carry=lambda own: Number(variances[:together].sum() / own) if own > variances[0] else None,
        hints=[
            "The directions are perpendicular, so their variances add, as in Pythagoras' theorem."
        ],
        solution="""
            Adding the first $<<together>>$ of the variances $<<variances>>$, and dividing by
            $<<total>>$, gives $<<kept>>$.

            **Where marks are lost.** The divisor is the sum of all the variances, and not only of
            those that are kept.
        """,
    )
    least = Part(
        "What is the least number of directions that explain at least <<percent>>% of it?",
        Number(k, count=True, called="k"),
        mistakes=[
            Mistake("one-short", k - 1, "Their running total falls short of the target."),
            *[Mistake(slip, directions_needed(wrong, percent / 100), why)] * singular,
        ],
        hints=["Keep a running total of the shares."],
        solution="""
            The running shares are $<<running>>$. The first to reach <<percent>>% is number $<<k>>$.

            **Where marks are lost.** A total that is just short of the target is not enough.
        """,
    )
    lost = variances[together:].sum()
    error = Part(
        "Each centred point is projected onto the span of the first $<<together>>$ directions. "
        "What is the mean, over the points, of the squared distance that it moves?",
        Number(lost),
        mistakes=[
            Mistake("kept-for-lost", total - lost, "That is the variance that survives."),
            Mistake("not-averaged", lost * n, "That is the sum over the points, not the mean."),
            Mistake("share-for-variance", lost / total, "That is a share, not a squared distance."),
        ],
        uses=[whole, kept],
        carry=lambda own, share: Number(own * (1 - share)) if 0 < share < 1 else None,
        hints=["Which of a point's coordinates does the projection remove?"],
        solution="""
            A projection removes the coordinates along the other directions. The mean squared
            distance moved is the sum of their variances, $<<lost>>$.

            **Where marks are lost.** The answer is a variance and not a share. It is a mean
            already.
        """,
    )

    name = "singular values" if singular else "eigenvalues"
    return Question(
        statement=r"""
            The rows of $\bar X$ are $n = <<n>>$ centred points with $<<d>>$ features, and their
            covariance is $C = \frac1n \bar X^\top \bar X$. The <<name>> of $<<matrix>>$ are

            $$<<listed>>.$$

            The principal directions are numbered from 1, in order of falling variance. Give a
            share as a fraction, a decimal, or a percentage with its % sign.
        """,
        parts=[whole, single, kept, least, error],
        figures=[
            plot.figure(
                f"A bar chart of the {name}, which are <<listed>>.",
                plot.bars(listed),
                x="direction",
                y=name.removesuffix("s"),
            )
        ],
        solution_figures=[
            plot.figure(
                "The running share first passes the target at <<k>> directions.",
                plot.bars(100 * running, label="running share"),
                plot.curve([-0.5, len(given) - 0.5], [percent] * 2, "target", dashed=True),
                x="directions kept",
                y="variance explained (%)",
            )
        ],
        hints=["Work with the variance along each direction throughout."],
        solution="""
            The total variance splits among perpendicular directions. What a projection does not
            keep is its mean squared error.
        """,
        values={
            "d": len(given),
            "name": name,
            "matrix": r"\bar X" if singular else "C",
            "listed": ", ".join(map(str, given)),
            "conversion": r", $\lambda_i = \sigma_i^2 / n$" if singular else "",
            "variances": tuple(variances),
            "total": total,
            "one": variances[alone - 1],
            "share": shares[alone - 1],
            "running": tuple(running.round(3)),
            "kept": running[together - 1],
            "k": k,
            "lost": lost,
        },
    )
